#include <tickwork/coro/groups.hpp>

#include <tickwork/coro/errors.hpp>

#include "scheduler.hpp"

namespace tw::detail {

std::string numbered(std::string_view noun, std::size_t index) {
    return std::string(noun) + ' ' + std::to_string(index + 1);
}

Group::Group(Node& parent, Rule rule, std::size_t expected) : parent_(parent), rule_(rule), expected_(expected) {
    parent.more().group = this;
}

Group::~Group() { parent_.extras->group = nullptr; }

std::size_t Group::live() const { return parent_.extras->children.size; }

void Group::admit(Node& child) { parent_.scheduler->admit_child(child, parent_); }

bool Group::wait_for(std::size_t fewer_than, std::optional<TimePoint> deadline) {
    if (live() < fewer_than) return false;
    wake_below_ = fewer_than;
    timer_.reset();
    if (deadline) timer_ = parent_.scheduler->add_timer(*deadline, parent_);
    parent_.wait = this;
    return true;
}

bool Group::abandon(Node& job) noexcept {
    if (timer_) job.scheduler->remove_timer(*timer_);
    return true;
}

Task<> Group::finish() {
    co_await vacancy(1);
    if (error_) std::rethrow_exception(error_);
    if (rule_ == Rule::any && !has_winner_) throw JobCancelled("when_any has no task left that could finish");
}

Task<> Group::finish_within(Duration limit) {
    const TimePoint deadline = unpaused_now(parent_) + limit;
    Duration left = limit;
    do {
        co_await Vacancy{*this, 1, parent_.scheduler->now() + left};
        left = deadline - unpaused_now(parent_);
    } while (live() > 0 && left > Duration::zero());
    if (live() > 0) {
        const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(limit).count();
        fail(std::make_exception_ptr(Timeout("timed out after " + std::to_string(milliseconds) + " ms")));
    }
    co_await finish();
}

void Group::fail(std::exception_ptr error) {
    if (is_decided()) return;
    error_ = std::move(error);
    cancel_children();
}

void Group::cancel_children() {
    for (Node* child = first_child_of(parent_); child != nullptr; child = child->next)
        parent_.scheduler->cancel(*child);
}

void Group::on_child_finished(Node& child) {
    ++finished_;
    if (!is_decided()) {
        if (child.stage == State::failed) {
            // The parent's await stack is reported as going on from the child's.
            parent_.extras->error = child.extras->error;
            parent_.extras->error_stack = child.extras->error_stack;
            fail(child.extras->error);
        } else if (child.stage == State::cancelled && rule_ == Rule::all) {
            fail(std::make_exception_ptr(JobCancelled(child.name + " was cancelled")));
        } else if (child.stage == State::done && rule_ == Rule::any) {
            has_winner_ = true;
            cancel_children();
        }
    }
    if (parent_.wait == this && live() < wake_below_) {
        abandon(parent_);
        parent_.scheduler->wake_now(parent_);
    }
}

std::string Group::describe() const { return live() == 1 ? "1 child" : std::to_string(live()) + " children"; }

bool Group::is_busy() const {
    // This is asked for every drawn row, so it looks at a few jobs only, and takes a larger tree to be busy.
    int allowance = 256;
    for (Node* child = first_child_of(parent_); child != nullptr && allowance > 0; child = child->next) {
        bool busy = false;
        visit_tree(*child, [&](Node& job) {
            --allowance;
            if (job.paused || busy || allowance <= 0) return false;
            if (first_child_of(job) != nullptr && job.wait != nullptr) return true;
            busy = JobView(job).state() != State::waiting;
            return false;
        });
        if (busy) return true;
    }
    return allowance <= 0;
}

}  // namespace tw::detail
