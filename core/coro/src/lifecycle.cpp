#include <cstdio>
#include <stdexcept>
#include <utility>

#include <tickwork/coro/detail/clean_up.hpp>
#include <tickwork/coro/detail/group.hpp>
#include <tickwork/coro/detail/wait_line.hpp>

#include "scheduler.hpp"

namespace tw::detail {
namespace {

void tell_claims_of_pause(const Node& job) {
    for (Claim* claim : job.extras->claims) claim->follow_pause();
}

/// Destroys a few of the frames above `last`, innermost first.
inline void destroy_frames(Node& job, const Frame* last) {
    constexpr int most_frames = 32;
    for (int count = 0; count < most_frames && job.top != last; ++count) {
        std::exchange(job.top, job.top->caller)->handle.destroy();
    }
}

}  // namespace

Scheduler::Scheduler(Runner& runner, RunnerOptions options)
    : runner_(runner),
      options_(std::move(options)),
      clock_(options_.clock),
      inbox_(std::make_shared<Inbox>(options_.wake)),
      pool_(std::make_shared<Pool>(options_.workers, options_.prepare_worker)),
      workers_(pool_) {
    if (options_.watchdog <= Duration::zero()) return;
    watchdog_ = std::make_unique<Watchdog>(to_duration(options_.watchdog), std::bind_front(&Scheduler::warn, this));
}

void Scheduler::refuse_thread(const char* call) {
    throw std::logic_error(std::string(call) +
                           " was called on a thread other than the runner's. Call it from a job's body: return from "
                           "on_worker first, or set an Event that a job awaits");
}

void Scheduler::warn(JobId root, const std::string& message) const {
    if (options_.warn) return options_.warn(root, message);
    std::fprintf(stderr, "%s\n", message.c_str());
}

void Scheduler::rename(Node& job, std::string name) {
    const auto lock = watchdog_ ? watchdog_->lock() : std::unique_lock<std::mutex>();
    job.name = std::move(name);
}

void Scheduler::admit_root(Node& job, const JobOptions* options) {
    if (!is_own_thread()) {
        if (job.top != nullptr) job.top->handle.destroy();
        job.release();
        refuse_thread("runner.start()");
    }
    job.scheduler = this;
    job.id = ++last_id_;
    // A host with no work may have passed over a wake, such as that of a withdrawn worker call.
    if (roots_.size == 0) inbox_->lower();
    roots_.append(job);
    if (options != nullptr) {
        job.phase = options->phase;
        job.priority = options->priority;
        job.kind = options->kind;
        job.express = options->priority == Priority::high;
        if (!options->key.empty()) {
            job.more().key = options->key;
            if (Node* holder = std::exchange(keys_[options->key], &job)) cancel(*holder);
        }
    }
    if (job.top == nullptr) {
        job.stage = State::done;
        tell(&Observer::on_start, job);
        finish(job);
        return;
    }
    job.top->job = &job;
    job.retain();
    queue_of(job).push_later(job);
    request_update();
    tell(&Observer::on_start, job);
    if (is_shutting_down()) cancel(job);
}

void Scheduler::admit_child(Node& job, Node& parent) {
    job.scheduler = this;
    job.id = ++last_id_;
    job.top->job = &job;
    job.phase = parent.phase;
    job.priority = parent.priority;
    job.kind = parent.kind;
    job.express = parent.express;
    job.paused = parent.paused;
    Extras& extras = job.more();
    extras.parent = &parent;
    extras.root = root_id_of(parent);
    if (job.paused) {
        extras.unpaused.stop(clock_.last());
        extras.working.stop(clock_.last());
    }
    parent.extras->children.append(job);
    wake_now(job);
    tell(&Observer::on_start, job);
    if (parent.is_cancelling() && !extras.is_clean_up) cancel(job);
}

inline void Scheduler::enqueue(Node& job) {
    job.retain();
    if (job.suspension == Suspension::slice) {
        slicers_.push_back(&job);
    } else {
        queue_of(job).push_later(job);
    }
    request_update();
}

inline void Scheduler::request_update() {
    update_requested_ = true;
    if (!updating_) inbox_->raise();
}

void Scheduler::wake_next_update(Node& job) {
    job.wait = nullptr;
    if (job.is_cancelling()) {
        condemn_if_free(job);
    } else {
        enqueue(job);
    }
}

void Scheduler::wake_now(Node& job) {
    job.wait = nullptr;
    job.retain();
    queue_of(job).push_now(job);
    if (!updating_) request_update();
}

void Scheduler::set_paused(Node& job, bool paused) {
    job.more().paused_itself = paused;
    const TimePoint time = now();
    visit_tree(job, [&](Node& member) {
        Extras& extras = *member.extras;
        const bool pauses =
            !member.is_cancelling() && (extras.paused_itself || (extras.parent != nullptr && extras.parent->paused));
        if (pauses == std::exchange(member.paused, pauses)) return false;
        if (pauses) {
            extras.unpaused.stop(time);
            extras.working.stop(time);
        } else {
            extras.unpaused.go_on(time);
            extras.working.go_on(time);
            if (std::exchange(extras.held, false)) enqueue(member);
        }
        return true;
    });
    // Only now, so that children who are resumed together keep their order in a line.
    visit_tree(job, [](const Node& member) {
        tell_claims_of_pause(member);
        return true;
    });
}

void Scheduler::cancel(Node& job) {
    visit_tree(job, [this](Node& member) {
        if (member.stage >= State::cancelling) return false;
        if (is_clean_up(member)) {
            set_paused(member, false);
            return false;
        }
        member.stage = State::cancelling;
        if (member.wait != nullptr && member.wait->abandon(member)) member.wait = nullptr;
        condemn_if_free(member);
        if (member.extras == nullptr) return false;
        // Its clean-ups must not inherit a pause.
        if (std::exchange(member.paused, false)) tell_claims_of_pause(member);
        member.extras->stop.request_stop();
        return true;
    });
}

void Scheduler::cancel_all() {
    check_thread("runner.cancel_all()");
    // A stop callback may start jobs, which are spared like any others started after this call.
    const JobId last = last_id_;
    for (Node* job = roots_.first; job != nullptr && job->id <= last; job = job->next) cancel(*job);
}

/// A cancelled job's frames must outlast its children and the worker that may be using them.
void Scheduler::condemn_if_free(Node& job) {
    if (job.wait != nullptr || first_child_of(job) != nullptr) return;
    job.retain();
    condemned_.push_back(&job);
    if (!updating_) request_update();
}

/// Destroys frames of the first condemned job, innermost first, and finishes it if that was all of them.
void Scheduler::reap_one() {
    Node& job = *condemned_.front();
    // A job that cancelled itself may have spawned children in that step. The last of them condemns it again.
    if (job.is_cancelling() && first_child_of(job) == nullptr) {
        const TimePoint start = clock_.last();
        current_errand.root = root_id_of(job);
        if (job.extras == nullptr && !watchdog_) {
            destroy_frames(job, nullptr);
        } else {
            unwind_to_clean_up(job);
        }
        job.busy += clock_.read() - start;
        if (job.top == nullptr) {
            job.stage = State::cancelled;
            finish(job);
        } else if (first_child_of(job) == nullptr) {
            return;
        }
        if (is_observed()) clock_.read();
    }
    condemned_.pop_front();
    job.release();
}

/// Stops at a `finally` and starts its clean-up, whose end condemns the job again.
void Scheduler::unwind_to_clean_up(Node& job) {
    CleanUp* const clean_up = job.extras != nullptr ? job.extras->clean_up : nullptr;
    if (watchdog_) {
        watchdog_->note(*job.top);
        watchdog_->enter(job);
    }
    destroy_frames(job, clean_up != nullptr ? clean_up->frame() : nullptr);
    if (watchdog_) watchdog_->leave();
    if (clean_up != nullptr && job.top == clean_up->frame()) clean_up->start();
}

void Scheduler::close_root_frame(Node& job, Frame& root) {
    try {
        if (!job.throwing) job.keep_result(root);
    } catch (...) {
        record_exception(root);
    }
    // The state is final before the destructors run, so that a cancel from one of them does nothing.
    job.stage = job.throwing ? State::failed : State::done;
    root.handle.destroy();
}

/// Takes a job out of the runner. Its frames are gone and its stage is final.
void Scheduler::finish(Node& job) {
    if (job.suspension != Suspension::start) job.lifetime = clock_.last().time_since_epoch() - job.lifetime;
    Node* const parent = parent_of(job);
    (parent != nullptr ? parent->extras->children : roots_).remove(job);
    if (job.extras != nullptr) release_dependants(job);
    tell(&Observer::on_finish, job);

    if (job.stage == State::failed && parent == nullptr) report_failure(job);
    job.release();
}

void Scheduler::report_failure(Node& job) {
    try {
        if (options_.report_failure) {
            options_.report_failure(JobView(job));
        } else {
            std::fprintf(stderr, "%s\n", describe_failure(JobView(job)).c_str());
        }
    } catch (...) {
        if (!report_error_) report_error_ = std::current_exception();
    }
    clock_.read();  // The report's time is not the next job's.
}

void Scheduler::release_dependants(Node& job) {
    Extras& extras = *job.extras;
    if (job.stage != State::failed) extras.error = nullptr;
    if (const auto key = keys_.find(extras.key); key != keys_.end() && key->second == &job) keys_.erase(key);
    // A waiter may belong to another runner on this thread.
    for (Node* waiter : std::exchange(extras.waiters, {})) waiter->scheduler->wake_now(*waiter);
    for (Claim* claim : std::exchange(extras.claims, {})) claim->pass_to(extras.parent);

    if (Node* parent = std::exchange(extras.parent, nullptr)) {
        parent->busy += job.busy;
        parent->longest_step = std::max(parent->longest_step, job.longest_step);
        if (parent->is_cancelling()) {
            condemn_if_free(*parent);
        } else if (extras.is_clean_up) {
            wake_now(*parent);
        } else {
            parent->extras->group->on_child_finished(job);
        }
    }
}

}  // namespace tw::detail
