#include <tickwork/coro/job.hpp>

#include <cassert>
#include <unordered_set>

#include <tickwork/coro/ask.hpp>
#include <tickwork/coro/errors.hpp>
#include <tickwork/coro/on_worker.hpp>

#include "scheduler.hpp"

namespace tw {

namespace {

/// Whether a command has a job to act on. It throws on the wrong thread.
bool takes_command(const detail::Node* job, const char* command) {
    if (job == nullptr || job->is_finished()) return false;
    job->scheduler->check_thread(command);
    return true;
}

}  // namespace

void AnyJob::cancel() const {
    if (!takes_command(node_, "job.cancel()")) return;
    detail::Node* job = node_;
    while (is_clean_up(*job)) job = parent_of(*job);
    job->scheduler->cancel(*job);
}

void AnyJob::pause() const {
    if (takes_command(node_, "job.pause()")) node_->scheduler->set_paused(*node_, true);
}

void AnyJob::resume() const {
    if (takes_command(node_, "job.resume()")) node_->scheduler->set_paused(*node_, false);
}

void AnyJob::set_priority(Priority priority) const {
    if (!takes_command(node_, "job.set_priority()")) return;
    detail::visit_tree(*node_, [priority](detail::Node& job) {
        job.priority = priority;
        return true;
    });
}

void AnyJob::answer(std::size_t choice) const {
    if (!takes_command(node_, "job.answer()") || question() == nullptr) return;
    assert(choice < question()->choices.size() && "answer() takes the index of one of the question's choices");
    node_->extras->ask->choice = choice;
    node_->extras->ask->abandon(*node_);
    node_->scheduler->wake_next_update(*node_);
}

void AnyJob::set_name(std::string name) const {
    if (takes_command(node_, "job.set_name()")) node_->scheduler->rename(*node_, std::move(name));
}

void AnyJob::set_status(std::string status) const {
    if (takes_command(node_, "job.set_status()")) node_->more().status = std::move(status);
}

std::stop_token AnyJob::stop_token() const {
    takes_command(node_, "job.stop_token()");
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
