#include <tickwork/coro/event.hpp>

#include "scheduler.hpp"

namespace tw::detail {

/// Belongs to the event until that is set, and then to the waiter's inbox.
struct EventSignal final : Signal {
    explicit EventSignal(Node& waiter) : job(&waiter), inbox(waiter.scheduler->inbox()) {}

    void deliver() override {
        if (job != nullptr) job->scheduler->wake_next_update(*job);
        delete this;
    }

    Node* job;  ///< Null if the waiter was cancelled while this was on its way. For the runner's thread only.
    std::shared_ptr<Inbox> inbox;
};

void EventState::publish() {
    std::list<EventSignal*> signals;
    {
        const std::scoped_lock lock(mutex);
        is_set = true;
        signals.swap(waiters);
    }
    for (EventSignal* signal : signals) {
        const std::shared_ptr<Inbox> inbox = std::move(signal->inbox);
        if (!inbox->try_post(*signal)) delete signal;
    }
}

bool EventWait::suspend(Node& job) {
    if (state_->is_set) return false;
    const std::scoped_lock lock(state_->mutex);
    if (state_->is_set) return false;
    signal_ = new EventSignal(job);
    place_ = state_->waiters.insert(state_->waiters.end(), signal_);
    job.wait = this;
    return true;
}

bool EventWait::abandon(Node& /*job*/) noexcept {
    const std::scoped_lock lock(state_->mutex);
    if (state_->is_set) {
        signal_->job = nullptr;
    } else {
        state_->waiters.erase(place_);
        delete signal_;
    }
    return true;
}

}  // namespace tw::detail
