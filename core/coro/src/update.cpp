#include <algorithm>
#include <stdexcept>
#include <utility>

#include <tickwork/coro/detail/wait_line.hpp>

#include "scheduler.hpp"

namespace tw::detail {
namespace {

using namespace std::chrono_literals;

/// How long `slice()` lets a job run outside its turn as a slicer.
constexpr Duration share_outside_turn = 100us;
/// Shorter turns would spend the budget on switching, so many slicers rotate over several updates instead.
constexpr Duration least_share_per_weight = 5us;
constexpr std::size_t most_slicers_weighed = 256;
/// A tiny budget doesn't make every step an overrun.
constexpr Duration least_overrun = 1ms;

bool can_step(const Node& job) { return job.stage <= State::running && !job.paused; }

int weight_of(const Node& job) { return can_step(job) ? 1 << static_cast<int>(job.priority) : 0; }

}  // namespace

UpdateResult Scheduler::update(Duration budget) {
    if (const std::thread::id thread = std::this_thread::get_id(); thread != owner_.load(std::memory_order_relaxed)) {
        if (own_pool == pool_.get()) refuse_thread("runner.update()");
        owner_ = thread;
    }
    if (updating_) throw std::logic_error("update() was called inside an update of the same runner");
    updating_ = true;
    const Errand outer_errand = std::exchange(current_errand, {});
    const TimePoint start = clock_.synchronise();
    deadline_ = start + std::min<Duration>(budget, 24h);
    overrun_limit_ = std::max(budget, least_overrun);

    inbox_->deliver_all();
    for (; !timers_.empty() && timers_.begin()->first <= start; timers_.erase(timers_.begin())) {
        wake_next_update(*timers_.begin()->second);
    }
    for (ReadyQueue& queue : ready_) queue.begin_update();
    if (std::exchange(update_requested_, false)) clock_.read();  // That was the runner's time, not the first job's.

    run_resources();
    if (!condemned_.empty()) reap_one();
    run_logic(true);
    run_slicers();

    current_errand = outer_errand;
    for (Observer* observer : observers_) observer->on_update({start, clock_.last()});
    updating_ = false;
    if (report_error_) std::rethrow_exception(std::exchange(report_error_, nullptr));
    UpdateResult result = outlook();
    result.used = clock_.last() - start;
    return result;
}

void Scheduler::run_resources() {
    ReadyQueue& queue = ready_[static_cast<std::size_t>(Phase::resources)];
    while (Node* job = has_budget() ? queue.pop() : queue.pop_listed()) take_turn(*job, share_outside_turn);
    flush_outbox();
}

void Scheduler::run_logic(bool at_least_one) {
    ReadyQueue& logic = ready_[static_cast<std::size_t>(Phase::logic)];
    while (has_budget()) {
        if (!condemned_.empty()) {
            reap_one();
        } else if (Node* job = pop_logic()) {
            const bool is_logic = job->phase == Phase::logic;
            if (take_turn(*job, share_outside_turn) && is_logic) at_least_one = false;
        } else {
            break;
        }
    }
    while (Node* job = at_least_one ? logic.pop() : nullptr) at_least_one = !take_turn(*job, share_outside_turn);
    flush_outbox();
}

/// A resource job that was woken in this update still goes before the rest of the logic.
Node* Scheduler::pop_logic() {
    ReadyQueue& resources = ready_[static_cast<std::size_t>(Phase::resources)];
    return resources.has_due() ? resources.pop() : ready_[static_cast<std::size_t>(Phase::logic)].pop();
}

void Scheduler::run_slicers() {
    bool at_least_one = true;
    std::size_t weighed = 0;
    int weight_left = 0;
    for (std::size_t turns = slicers_.size(); turns > 0 && (at_least_one || has_budget()); --turns, --weighed) {
        if (weighed == 0) {
            weighed = std::min(turns, most_slicers_weighed);
            weight_left = 0;
            for (std::size_t index = 0; index < weighed; ++index) weight_left += weight_of(*slicers_[index]);
        }
        Node& job = *slicers_.front();
        slicers_.pop_front();
        const int weight = weight_of(job);
        const Duration share = (deadline_ - clock_.last()) * weight / std::max({weight_left, weight, 1});
        weight_left -= weight;
        if (take_turn(job, std::max(share, least_share_per_weight * weight))) at_least_one = false;
        run_logic(false);  // Whoever it woke or spawned.
    }
}

/// Uses up a queue entry. Returns whether the job took a step.
[[gnu::always_inline]] inline bool Scheduler::take_turn(Node& job, Duration share) {
    const bool steps = can_step(job);
    if (!steps) {
        hold(job);
    } else if (is_observed() || watchdog_) {
        step<true>(job, share);
    } else {
        step<false>(job, share);
    }
    const bool destroys_a_result = job.references == 1 && job.destroys_a_result();
    job.release();
    if (destroys_a_result) clock_.read();  // That time is spent, and is not the next job's.
    return steps;
}

/// A paused job's turn has come. If a permit or a channel woke it, it goes back to waiting, and lets others pass.
void Scheduler::hold(Node& job) {
    if (!job.paused) return;
    const std::vector<Claim*>& claims = job.extras->claims;
    job.extras->held = claims.empty() || !claims.back()->decline_offer();
}

template <bool Watched>
inline void Scheduler::step(Node& job, Duration share) {
    const TimePoint start = clock_.last();
    if (job.stage == State::queued) {
        job.stage = State::running;
        job.lifetime = start.time_since_epoch();
    }
    job.suspension = Suspension::wait;
    share_end_ = start + share;
    trail_.restart(start);
    current_errand.root = root_id_of(job);
    if (Watched && watchdog_) watchdog_->enter(job);

    // The trampoline. Awaiting a task pushes a frame and returning pops one; if the top stays, the job has suspended.
    Frame* frame = nullptr;
    do {
        frame = job.top;
        resumed_from_ = frame->where;
        if (Watched && watchdog_) watchdog_->note(*frame);
        frame->handle.resume();
        trail_.note(resumed_from_, frame->where);
    } while (job.top != frame && job.top != nullptr);

    const bool returned = job.top == nullptr;
    if (returned) {
        close_root_frame(job, *frame);
    } else if (job.suspension == Suspension::slice) {
        job.retain();
        slicers_.push_back(&job);
    } else if (job.suspension != Suspension::wait) {
        job.retain();
        queue_of(job).push_later(job);
    }

    if (Watched && watchdog_) watchdog_->leave();
    const TimePoint end = clock_.read();
    job.busy += end - start;
    job.longest_step = std::max(job.longest_step, end - start);
    if (end - trail_.start() > overrun_limit_) blame(job);
    if (Watched) tell(&Observer::on_step, job, TimeSpan{start, end});
    if (returned) finish(job);
    if (Watched) clock_.read();  // The observers' time is not the next job's.
}

void note_passed_await(Node& job) noexcept {
    if (Watchdog* watchdog = job.scheduler->watchdog()) watchdog->note(*job.top);
}

bool Scheduler::is_share_spent(Node& job) {
    const TimePoint now = clock_.read();
    if (now >= share_end_) return true;
    // Only a stretch with no chance to give way is to blame. One that ends here fitted in the share.
    trail_.restart(now);
    resumed_from_ = job.top->where;
    return false;
}

void Scheduler::blame(Node& job) {
    const Overrun overrun = trail_.blame(clock_.last());
    for (Node* holder = &job; holder != nullptr; holder = parent_of(*holder)) {
        std::optional<Overrun>& worst = holder->more().overrun;
        if (!worst || overrun.duration > worst->duration) worst = overrun;
    }
    tell(&Observer::on_overrun, job, overrun);
}

void Scheduler::send_to_worker(Chore& chore) {
    constexpr std::size_t most_gathered = 256;
    outbox_.push(chore);
    outbox_express_ = outbox_express_ || chore.lane == Lane::express;
    if (++outbox_size_ == most_gathered) flush_outbox();
}

void Scheduler::flush_outbox() {
    if (outbox_.empty()) return;
    outbox_size_ = 0;
    pool_->post(std::exchange(outbox_, {}), std::exchange(outbox_express_, false));
}

UpdateResult Scheduler::outlook() const {
    UpdateResult result{.has_work = roots_.size > 0, .time = std::nullopt};
    if (!result.has_work) return result;
    if (!timers_.empty()) {
        result.next = NextUpdate::at_time;
        result.time = timers_.begin()->first;
    }
    if (std::ranges::any_of(ready_, &ReadyQueue::has_later)) result.next = NextUpdate::next_frame;
    if (update_requested_ || inbox_->is_raised() || !slicers_.empty() || !condemned_.empty() ||
        std::ranges::any_of(ready_, &ReadyQueue::has_due)) {
        result.next = NextUpdate::now;
    }
    return result;
}

}  // namespace tw::detail
