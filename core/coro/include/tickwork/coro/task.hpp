#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <tickwork/coro/detail/promise.hpp>

namespace tw {

/// A coroutine that has not begun. Start it as a job with `Runner::start`, or `co_await` it from another task:
/// that runs it in the same step, gives its value or its exception, and leaves the task empty.
/// An empty task counts as finished.
template <class T>
class [[nodiscard]] Task {
    static_assert(!std::is_reference_v<T>, "a task can't return a reference: return a value or a pointer");

public:
    using promise_type = detail::Promise<T>;
    using value_type = T;

    Task() = default;

    /// False if it is empty.
    explicit operator bool() const noexcept { return static_cast<bool>(frame_); }

    // For the runner.
    explicit Task(promise_type& promise) noexcept : frame_(promise) {}
    [[nodiscard]] promise_type* release() noexcept { return frame_.release(); }
    [[nodiscard]] detail::Call<T> awaiter() noexcept { return {*this}; }

private:
    detail::OwnedFrame<promise_type> frame_;
};

namespace detail {

inline Task<void> Promise<void>::get_return_object() noexcept { return Task<void>(*this); }

template <class F>
using TaskOf = Task<typename std::invoke_result_t<F&>::value_type>;

template <class F>
TaskOf<F> call_and_keep_alive(F callable) {
    co_return co_await callable();
}

template <class A>
struct ValueOf {
    using Type = std::remove_cvref_t<decltype(std::declval<A&>().awaiter().resume())>;
};
template <DirectlyAwaitable A>
struct ValueOf<A> {
    using Type = std::remove_cvref_t<decltype(std::declval<A&>().resume())>;
};

template <class A>
Task<typename ValueOf<A>::Type> await_and_keep_alive(A awaitable) {
    co_return co_await awaitable;
}

/// Makes a task of whatever can be started: a task, a callable that returns one, or anything awaitable.
template <class T>
Task<T> as_task(Task<T> task) {
    return task;
}
template <std::invocable F>
TaskOf<F> as_task(F callable) {
    return call_and_keep_alive(std::move(callable));
}
template <Awaitable A>
auto as_task(A awaitable) {
    return await_and_keep_alive(std::move(awaitable));
}

template <class Body>
using ResultOf = typename decltype(as_task(std::declval<Body>()))::value_type;

}  // namespace detail
}  // namespace tw
