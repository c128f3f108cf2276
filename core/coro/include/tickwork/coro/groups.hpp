#pragma once

// Groups run tasks side by side, as children of the awaiting job. Children inherit its phase, priority and pause,
// take their first step in the same update, and never outlive the group. When one fails, its siblings are
// cancelled, and its exception is rethrown once they are gone.
//
// Where a group takes a task, it also takes a callable that returns one, or anything awaitable, such as a `delay`.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <tickwork/coro/detail/group.hpp>

namespace tw {

template <class T>
struct Winner {
    std::size_t index;
    detail::ValueOrNothing<T> value;
};

namespace detail {

template <class T>
using Slot = std::optional<ValueOrNothing<T>>;

[[nodiscard]] std::string numbered(std::string_view noun, std::size_t index);

template <class Item>
std::string name_of(const Item& item, std::size_t index) {
    if constexpr (std::is_convertible_v<const Item&, std::string_view>) {
        return std::string(std::string_view(item));
    } else if constexpr (requires { item.generic_string(); }) {
        return item.generic_string();
    } else {
        return numbered("Item", index);
    }
}

template <class Item, class F>
Task<> visit(F& function, Item item) {
    co_await function(std::forward<Item>(item));
}

template <class View, class Limit, class F>
Task<> visit_all(View items, Limit limit, F function) {
    // A child outlives the iterator's position, so only an element that stays in place is passed by reference.
    using Reference = std::ranges::range_reference_t<View>;
    using Item = std::conditional_t<std::ranges::forward_range<View> && std::is_lvalue_reference_v<Reference>,
                                    Reference, std::ranges::range_value_t<View>>;
    std::size_t count = 0;
    if constexpr (std::ranges::sized_range<View>) count = std::ranges::size(items);

    Group group(co_await ThisNode{}, Group::Rule::each, count);
    try {
        std::size_t index = 0;
        for (auto&& item : items) {
            co_await slice();
            co_await group.vacancy(std::max<std::size_t>(limit(), 1));
            if (group.is_decided()) break;
            const std::string name = name_of(item, index++);
            group.spawn(name, detail::visit<Item>(function, std::forward<decltype(item)>(item)));
        }
    } catch (...) {
        group.fail(std::current_exception());
    }
    co_await group.finish();
}

template <class... T>
Task<std::tuple<Slot<T>...>> run_together(Group::Rule rule, Task<T>... tasks) {
    std::tuple<Slot<T>...> slots;
    Group group(co_await ThisNode{}, rule, sizeof...(T));
    std::size_t index = 0;
    std::apply([&](auto&... slot) { (group.spawn(numbered("Part", index++), std::move(tasks), &slot), ...); }, slots);
    co_await group.finish();
    co_return slots;
}

template <class T>
Task<std::vector<Slot<T>>> run_together(Group::Rule rule, std::vector<Task<T>> tasks) {
    std::vector<Slot<T>> slots(tasks.size());
    Group group(co_await ThisNode{}, rule, tasks.size());
    for (std::size_t index = 0; index < tasks.size() && !group.is_decided(); ++index) {
        group.spawn(numbered("Part", index), std::move(tasks[index]), &slots[index]);
        co_await slice();
    }
    co_await group.finish();
    co_return slots;
}

template <class... T>
Task<std::tuple<ValueOrNothing<T>...>> all_of(Task<T>... tasks) {
    auto slots = co_await run_together(Group::Rule::all, std::move(tasks)...);
    co_return std::apply([](auto&... slot) { return std::tuple<ValueOrNothing<T>...>(std::move(*slot)...); }, slots);
}

template <class T>
Task<std::conditional_t<std::is_void_v<T>, void, std::vector<ValueOrNothing<T>>>> all_of(std::vector<Task<T>> tasks) {
    auto slots = co_await run_together(Group::Rule::all, std::move(tasks));
    if constexpr (!std::is_void_v<T>) {
        std::vector<T> values;
        values.reserve(slots.size());
        for (auto& slot : slots) values.push_back(std::move(*slot));
        co_return values;
    }
}

template <class Variant, std::size_t Index = 0, class Slots>
Variant first_filled(Slots& slots) {
    if constexpr (Index + 1 < std::tuple_size_v<Slots>) {
        if (!std::get<Index>(slots)) return first_filled<Variant, Index + 1>(slots);
    }
    return Variant(std::in_place_index<Index>, std::move(*std::get<Index>(slots)));
}

template <class... T>
Task<std::variant<ValueOrNothing<T>...>> any_of(Task<T>... tasks) {
    auto slots = co_await run_together(Group::Rule::any, std::move(tasks)...);
    co_return first_filled<std::variant<ValueOrNothing<T>...>>(slots);
}

template <class T>
Task<Winner<T>> any_of(std::vector<Task<T>> tasks) {
    auto slots = co_await run_together(Group::Rule::any, std::move(tasks));
    std::size_t index = 0;
    while (!slots[index]) ++index;
    co_return Winner<T>{index, std::move(*slots[index])};
}

template <class T>
Task<T> run_within(Task<T> task, Duration limit) {
    Slot<T> slot;
    Group group(co_await ThisNode{}, Group::Rule::all, 1);
    group.spawn("Timed part", std::move(task), &slot);
    co_await group.finish_within(limit);
    if constexpr (!std::is_void_v<T>) co_return std::move(*slot);
}

}  // namespace detail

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
