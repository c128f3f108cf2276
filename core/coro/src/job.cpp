#include <tickwork/coro/job.hpp>

#include <cassert>
#include <unordered_set>

#include <tickwork/coro/ask.hpp>
#include <tickwork/coro/errors.hpp>
#include <tickwork/coro/on_worker.hpp>

#include "scheduler.hpp"

namespace tw {

void AnyJob::cancel() const {
    if (!is_finished()) node_->scheduler->cancel(*node_);
}

void AnyJob::pause() const {
    if (!is_finished()) node_->scheduler->set_paused(*node_, true);
}

void AnyJob::resume() const {
    if (!is_finished()) node_->scheduler->set_paused(*node_, false);
}

void AnyJob::set_priority(Priority priority) const {
    if (is_finished()) return;
    detail::visit_tree(*node_, [priority](detail::Node& job) {
        job.priority = priority;
        return true;
    });
}

void AnyJob::answer(std::size_t choice) const {
    if (question() == nullptr) return;
    assert(choice < question()->choices.size() && "answer() takes the index of one of the question's choices");
    std::exchange(node_->extras->ask, nullptr)->choice = choice;
    node_->scheduler->wake_next_update(*node_);
}

void AnyJob::set_name(std::string name) const {
    if (!is_finished()) node_->name = std::move(name);
}

void AnyJob::set_status(std::string status) const {
    if (!is_finished()) node_->more().status = std::move(status);
}

std::stop_token AnyJob::stop_token() const {
    return node_ != nullptr ? detail::stop_token_of(*node_) : std::stop_token();
}

Runner& AnyJob::runner() const {
    assert(!is_finished() && "a finished job has no runner: check is_finished() first");
    return node_->scheduler->runner();
}

void AnyJob::result() const {
    if (!is_finished()) throw std::logic_error(name() + " has not finished, so it has no result yet");
    if (state() == State::failed) throw JobFailed(name() + " failed: " + message_of(error()));
    if (state() == State::cancelled) throw JobCancelled(name() + " was cancelled");
}

JobId current_root_job() noexcept { return detail::current_errand.root; }

namespace detail {
namespace {

/// Whether `waiter` can't finish before `job` has: it is that job, is above it, or has joined such a job.
bool depends_on(const Node& waiter, const Node& job) {
    if (&waiter == &job) return true;
    const bool waits_for_jobs = first_child_of(waiter) != nullptr || (waiter.wait != nullptr && waiter.wait->is_join());
    if (job.extras == nullptr || !waits_for_jobs) return false;
    std::unordered_set<const Node*> seen;
    std::vector<const Node*> pending{&job};
    while (!pending.empty()) {
        const Node* dependant = pending.back();
        pending.pop_back();
        if (dependant == &waiter) return true;
        if (dependant == nullptr || dependant->extras == nullptr || !seen.insert(dependant).second) continue;
        pending.push_back(dependant->extras->parent);
        pending.insert(pending.end(), dependant->extras->waiters.begin(), dependant->extras->waiters.end());
    }
    return false;
}

}  // namespace

bool JoinWait::join(Node& job, Node* target) {
    if (target == nullptr || target->is_finished()) return false;
    if (depends_on(*target, job)) {
        throw JoinCycle(job.name + " can't wait for " + target->name + ", which waits for it");
    }
    target_ = target;
    std::list<Node*>& waiters = target->more().waiters;
    place_ = waiters.insert(waiters.end(), &job);
    job.wait = this;
    return true;
}

bool JoinWait::abandon(Node& /*job*/) noexcept {
    target_->extras->waiters.erase(place_);
    return true;
}

std::string JoinWait::describe() const { return "the job \"" + target_->name + '"'; }

}  // namespace detail
}  // namespace tw
