#pragma once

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

}  // namespace tw
