#include <algorithm>

#include "scheduler.hpp"

namespace tw::detail {

using namespace std::chrono_literals;

bool Scheduler::shut_down(Duration patience) {
    // Not the injected clock, which may stand still.
    const auto real_now = [] { return TimePoint(std::chrono::steady_clock::now()); };
    shut_down_by_ = std::min(shut_down_by_.value_or(TimePoint::max()), real_now() + to_duration(patience));
    cancel_all();
    while (roots_.size > 0) {
        const UpdateResult result = update(10ms);
        if (const Duration left = *shut_down_by_ - real_now(); left > 0s) {
            runner_.sleep(result, left);
        } else if (!cut_off_clean_ups() && result.next != NextUpdate::now) {
            break;
        }
    }
    return roots_.size == 0;
}

/// Spares those that are yet to take a step, since many need only one. Returns whether it cut any off.
bool Scheduler::cut_off_clean_ups() {
    bool any = false;
    for (Node* root = roots_.first; root != nullptr; root = root->next) {
        visit_tree(*root, [&](Node& job) {
            if (!is_clean_up(job) || (job.stage == State::queued && !job.paused)) return true;
            const JobView view(job);
            std::string message = "The clean-up of \"" + parent_of(job)->name + "\" was cut off";
            if (const std::string cause = view.waiting_on(); !cause.empty()) message += " while it waited for " + cause;
            for (const AwaitPoint& point : view.await_stack(1)) message += ", at " + point.place();
            warn(root->id, message);
            job.extras->is_clean_up = false;
            cancel(job);
            any = true;
            return true;
        });
    }
    return any;
}

void Scheduler::close() {
    owner_ = std::thread::id();
    while (!shut_down(Runner::default_patience)) inbox_->wait_until_raised(1s);
    pool_->stop();
    inbox_->close();
    for (ReadyQueue& queue : ready_) {
        for (Node* job : queue.take_all()) job->release();
    }
    for (Node* job : slicers_) job->release();
    for (Node* job : condemned_) job->release();
}

}  // namespace tw::detail
