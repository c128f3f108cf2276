#include "pool.hpp"

#include <algorithm>

#include <tickwork/platform/machine.hpp>

namespace tw::script {
namespace {

using namespace std::chrono_literals;

/// A thread stays with one batch for this long, since a change of batch may cost a new process.
constexpr auto longest_turn = 500ms;
constexpr auto stack_period = 250ms;

}  // namespace

void Pool::submit(const AnyJob& job, const std::shared_ptr<Call>& call) {
    call->root = job.root_id();
    live_.push_back({job, call});
    const std::scoped_lock lock(mutex_);
    if (is_shut_down_) return call->end({}, std::make_exception_ptr(Stopped()));
    waiting_.push_back(call);
    wake_a_thread();
}

void Pool::cancel(Call& call) {
    if (call.ended.is_set()) return;
    call.cancel();
    const std::scoped_lock lock(mutex_);
    const auto place = std::ranges::find(waiting_, &call, &std::shared_ptr<Call>::get);
    if (place == waiting_.end()) return;
    call.end({}, std::make_exception_ptr(Stopped()));
    waiting_.erase(place);
}

void Pool::leave(Call& call) {
    cancel(call);
    call.detach();
    std::erase_if(live_, [&](const Live& live) { return live.call.get() == &call; });
}

void Pool::set_core_lent(Call& call, bool is_lent) {
    const std::scoped_lock lock(mutex_);
    call.has_lent_core = is_lent;
    count_core(call);
    wake_a_thread();
}

std::set<JobId> Pool::jobs_in(const std::filesystem::path& root) const {
    std::set<JobId> jobs;
    for (const auto& [job, call] : live_) {
        if (call->lane->code && call->lane->code->root == root) jobs.insert(job.root_id());
    }
    return jobs;
}

std::vector<StackFrame> Pool::stack_of(const JobView& job) {
    const bool is_due = Clock::now() >= next_stack_;
    auto live = std::ranges::find_if(live_, [&](const Live& other) { return other.job.id() == job.id(); });
    if (live == live_.end()) {
        live = std::ranges::find_if(
            live_, [&](const Live& other) { return other.job.root_id() == job.id() && !other.call->ended.is_set(); });
    }
    if (live == live_.end()) return {};
    if (is_due) {
        next_stack_ = Clock::now() + stack_period;
        live->call->ask_for_stack();
    }
    const std::scoped_lock lock(live->call->mutex);
    return live->call->stack;
}

void Pool::on_update(TimeSpan /*span*/) {
    for (const auto& [job, call] : live_) {
        const bool is_paused = job.state() == State::paused;
        if (is_paused == call->is_paused) continue;
        call->set_paused(is_paused);
        const std::scoped_lock lock(mutex_);
        count_core(*call);
        wake_a_thread();
    }
}

void Pool::shut_down() {
    for (const Live& live : std::exchange(live_, {})) cancel(*live.call);
    {
        const std::scoped_lock lock(mutex_);
        is_shut_down_ = true;
    }
    has_call_.notify_all();
    threads_.clear();
    interpreter.stop();
}

void Pool::forget(Lane& lane) {
    const std::scoped_lock lock(mutex_);
    std::erase(lanes_with_idle_, &lane);
}

void Pool::log(JobId root, std::string_view lines) const {
    if (log_ && !lines.empty()) log_(root, lines);
}

bool Pool::can_start(const Call& call) const {
    const Lane& lane = *call.lane;
    if (call.is_paused) return false;
    if (lane.use == Lane::Use::alone) return true;
    return busy_cores_ < cores_ && (lane.use == Lane::Use::batch || !lane.idle.empty() || lane.has_lost_a_process);
}

void Pool::wake_a_thread() {
    if (is_shut_down_ || std::ranges::none_of(waiting_, [&](const auto& call) { return can_start(*call); })) return;
    if (idle_threads_ > 0) return has_call_.notify_one();
    threads_.emplace_back(&Pool::work, this, threads_.size());
    ++idle_threads_;
}

void Pool::count_core(Call& call) {
    const bool holds = call.is_running && !call.is_paused && !call.has_lent_core && call.lane->use != Lane::Use::alone;
    if (std::exchange(call.holds_a_core, holds) != holds) holds ? ++busy_cores_ : --busy_cores_;
}

std::shared_ptr<Call> Pool::take_call(const Lane* last, Clock::time_point& turn_began) {
    auto next = waiting_.end();
    if (Clock::now() - turn_began < longest_turn) {
        next = std::ranges::find_if(waiting_,
                                    [&](const auto& call) { return call->lane.get() == last && can_start(*call); });
    }
    if (next == waiting_.end()) {
        turn_began = Clock::now();
        next = std::ranges::find_if(waiting_, [&](const auto& call) { return can_start(*call); });
    }
    if (next == waiting_.end()) return nullptr;
    std::shared_ptr<Call> call = std::move(*next);
    waiting_.erase(next);
    return call;
}

void Pool::work(std::size_t number) {
    prepare_worker_thread(cores_ + 1 + number, false);
    const Doorbell bell;
    const Lane* last = nullptr;
    Clock::time_point turn_began;
    for (;;) {
        std::shared_ptr<Call> call;
        std::unique_ptr<Process> process;
        {
            std::unique_lock lock(mutex_);
            has_call_.wait(lock, [&] { return is_shut_down_ || (call = take_call(last, turn_began)) != nullptr; });
            if (!call) return;
            --idle_threads_;
            Lane& lane = *call->lane;
            last = &lane;
            call->is_running = true;
            count_core(*call);
            if (!lane.idle.empty()) {
                process = std::move(lane.idle.back());
                lane.idle.pop_back();
                if (lane.use == Lane::Use::batch) lanes_with_idle_.erase(std::ranges::find(lanes_with_idle_, &lane));
            }
            wake_a_thread();
        }
        attend(*call, std::move(process), bell);
    }
}

void Pool::attend(Call& call, std::unique_ptr<Process> process, const Doorbell& bell) {
    call.set_bell(&bell);
    Message result;
    std::exception_ptr error;
    try {
        result = make_call(call, process, bell);
    } catch (...) {
        error = std::current_exception();
    }
    call.set_bell(nullptr);
    put_back(call, process);
    call.end(std::move(result), std::move(error));
}

Message Pool::make_call(Call& call, std::unique_ptr<Process>& process, const Doorbell& bell) {
    const Lane& lane = *call.lane;
    for (;;) {
        if (!process && lane.use == Lane::Use::given) throw std::runtime_error("a call of for_each was cut short");
        if (!process) process = interpreter.fork(lane.code->preloads, call.stop.get_token());
        Message result = converse(call, process, bell, log_);
        // A module that this process had imported has been saved since.
        if (lane.use != Lane::Use::batch || result != Message{"stale"}) return result;
        process.reset();
    }
}

/// `process` is left with one that is no longer needed, if any.
void Pool::put_back(Call& call, std::unique_ptr<Process>& process) {
    const std::scoped_lock lock(mutex_);
    Lane& lane = *call.lane;
    call.is_running = false;
    count_core(call);
    ++idle_threads_;
    if (!process) {
        lane.has_lost_a_process = true;
        return;
    }
    lane.idle.push_back(std::move(process));
    if (lane.use != Lane::Use::batch) return;
    lanes_with_idle_.push_back(&lane);
    if (lanes_with_idle_.size() <= cores_) return;
    Lane& oldest = *lanes_with_idle_.front();
    lanes_with_idle_.erase(lanes_with_idle_.begin());
    process = std::move(oldest.idle.back());
    oldest.idle.pop_back();
}

}  // namespace tw::script
