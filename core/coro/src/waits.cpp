#include <tickwork/coro/waits.hpp>

#include <cassert>

#include <tickwork/coro/ask.hpp>

#include "scheduler.hpp"

namespace tw {

detail::Ask ask(std::string question, std::vector<std::string> choices, std::size_t safe_choice) {
    assert(safe_choice < choices.size() && "ask() needs choices, and the index of the safe one");
    return detail::Ask({std::move(question), std::move(choices), safe_choice});
}

namespace detail {

bool Slice::suspend(Node& job) const {
    if (!job.scheduler->is_share_spent(job) && !job.paused) return false;
    job.suspension = Suspension::slice;
    return true;
}

bool Delay::suspend(Node& job) {
    timer_ = job.scheduler->add_timer(job.scheduler->now() + duration_, job);
    job.wait = this;
    return true;
}

bool Delay::abandon(Node& job) noexcept {
    job.scheduler->remove_timer(timer_);
    return true;
}

std::string Delay::describe() const {
    return "a delay of " + std::to_string(std::chrono::ceil<std::chrono::milliseconds>(duration_).count()) + " ms";
}

bool Ask::suspend(Node& job) {
    if (job.scheduler->options().unattended || job.scheduler->is_shutting_down()) return false;
    job.more().ask = this;
    const TimePoint now = job.scheduler->now();
    for (Node* held = &job; held != nullptr; held = parent_of(*held)) held->extras->working.stop(now);
    job.wait = this;
    return true;
}

bool Ask::abandon(Node& job) noexcept {
    job.extras->ask = nullptr;
    const TimePoint now = job.scheduler->now();
    for (Node* held = &job; held != nullptr; held = parent_of(*held)) held->extras->working.go_on(now);
    return true;
}

}  // namespace detail
}  // namespace tw
