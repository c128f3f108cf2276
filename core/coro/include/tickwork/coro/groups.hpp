#pragma once

// Groups run tasks side by side, as children of the awaiting job. Children inherit its phase, priority and pause,
// take their first step in the same update, and never outlive the group. When one fails, its siblings are
// cancelled, and its exception is rethrown once they are gone.
//
// Where a group takes a task, it also takes a callable that returns one, or anything awaitable, such as a `delay`.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

#include <tickwork/coro/detail/group_tasks.hpp>

namespace tw {

/// Awaits `function(item)` for every item, in order, with at most `limit` live at once; 0 counts as 1. Cancelling one
/// child skips that item. A temporary range is kept alive; any other must outlive the group. A child is named after
/// its item if that is text or a path; it may rename itself through `this_job()`.
template <std::ranges::viewable_range Items, class F>
Task<> for_each(Items&& items, std::size_t limit, F function) {
    const auto fixed = [limit] { return limit; };
    return detail::visit_all(std::views::all(std::forward<Items>(items)), fixed, std::move(function));
}
/// As above, asking `limit()` before each item.
template <std::ranges::viewable_range Items, std::invocable Limit, class F>
Task<> for_each(Items&& items, Limit limit, F function) {
    return detail::visit_all(std::views::all(std::forward<Items>(items)), std::move(limit), std::move(function));
}

/// Gives a tuple of every value, with `std::monostate` for none. If a child is cancelled, it throws `JobCancelled`.
template <class... Body>
auto when_all(Body... bodies) {
    return detail::all_of(detail::as_task(std::move(bodies))...);
}
/// Gives a vector of every value, or nothing for `Task<>`.
template <class T>
auto when_all(std::vector<Task<T>> tasks) {
    return detail::all_of(std::move(tasks));
}

/// Gives a variant whose `index()` is that of the first to be done, once the losers are gone.
/// A cancelled child drops out; with none left, it throws `JobCancelled`.
template <class... Body>
auto when_any(Body... bodies) {
    return detail::any_of(detail::as_task(std::move(bodies))...);
}
/// Gives a `Winner`, which has the `index` and the `value`.
template <class T>
Task<Winner<T>> when_any(std::vector<Task<T>> tasks) {
    return detail::any_of(std::move(tasks));
}

/// Gives the task's value or, after `limit`, cancels it and throws `Timeout` once it is gone.
/// Time in which the awaiting job is paused doesn't count.
template <class Body, class Rep, class Period>
auto with_timeout(Body body, std::chrono::duration<Rep, Period> limit) {
    return detail::run_within(detail::as_task(std::move(body)), detail::to_duration(limit));
}

}  // namespace tw
