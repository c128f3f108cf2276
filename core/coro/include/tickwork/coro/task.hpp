#pragma once

#include <concepts>
#include <coroutine>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <tickwork/coro/detail/node.hpp>

namespace tw {

template <class T = void>
class Task;

namespace detail {

/// What a task can await has `bool suspend(Node&)`, false to carry on at once, and `resume()` for its value;
/// or it has `awaiter()`, which makes such a thing. Foreign awaitables are refused: they would resume a
/// coroutine behind the runner's back. Bridge to them with `Event` or `wait`.
template <class A>
concept DirectlyAwaitable = requires(A& awaitable, Node& job) { awaitable.suspend(job); };
template <class A>
concept Awaitable = DirectlyAwaitable<A> || requires(A&& awaitable) { std::forward<A>(awaitable).awaiter(); };

/// Whether a waiter can take a shared value away with it, and so outlast the value's last handle.
template <class T>
concept Detachable = std::is_void_v<T> || std::is_copy_constructible_v<T>;

template <class A>
struct Awaiter {
    A awaitable;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <class P>
    bool await_suspend(std::coroutine_handle<P> handle) {
        Node& job = *handle.promise().job;
        return job.is_cancelling() || awaitable.suspend(job);
    }
    decltype(auto) await_resume() { return awaitable.resume(); }
};

struct PromiseBase : Frame {
    /// Pops the frame. The runner's trampoline then resumes the caller, so the native stack never grows.
    struct Return : std::suspend_always {
        template <class P>
        void await_suspend(std::coroutine_handle<P> handle) const noexcept {
            const Frame& frame = handle.promise();
            if (!frame.job->is_cancelling()) frame.job->top = frame.caller;
        }
    };

    std::suspend_always initial_suspend(std::source_location start = std::source_location::current()) noexcept {
        where = start;
        return {};
    }
    /// Notes the closing brace; Clang gives the first line instead. `return_void` can't take the place like this,
    /// because GCC then leaves the argument uninitialised at all but one `co_return`.
    Return final_suspend(std::source_location end = std::source_location::current()) noexcept {
        if (end.line() > where.line()) where = end;
        return {};
    }
    void unhandled_exception() noexcept { record_exception(*this); }

    template <Awaitable A>
    auto await_transform(A&& awaitable, std::source_location point = std::source_location::current()) {
        where = point;
        if constexpr (DirectlyAwaitable<A>) {
            return Awaiter<A&>{awaitable};
        } else {
            return Awaiter<decltype(std::forward<A>(awaitable).awaiter())>{std::forward<A>(awaitable).awaiter()};
        }
    }
};

template <class T>
struct Promise : PromiseBase {
    std::optional<T> value;

    Task<T> get_return_object() noexcept { return Task<T>(*this); }
    template <std::convertible_to<T> U = T>
    void return_value(U&& result) {
        value.emplace(std::forward<U>(result));
    }
};

template <>
struct Promise<void> : PromiseBase {
    Task<void> get_return_object() noexcept;
    void return_void() noexcept {}
};

/// Awaits a task. From `suspend` to `resume` its frame belongs to the job, which destroys it on a cancel.
template <class T>
struct Call {
    Task<T>& task;
    Promise<T>* callee = nullptr;

    bool suspend(Node& job) noexcept {
        callee = task.release();
        if (callee == nullptr) return false;
        callee->job = &job;
        callee->caller = std::exchange(job.top, callee);
        return true;
    }

    T resume() {
        if (callee == nullptr) {
            if constexpr (std::is_void_v<T>) return;
            throw std::logic_error("an empty task has no value to await");
        }
        const Task<T> returned(*callee);
        if (callee->job->throwing) rethrow_recorded(*callee->job);
        if constexpr (!std::is_void_v<T>) return std::move(*callee->value);
    }
};

}  // namespace detail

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
    explicit Task(promise_type& promise) noexcept : promise_(&promise) {
        promise.handle = std::coroutine_handle<promise_type>::from_promise(promise);
    }
    Task(Task&& other) noexcept : promise_(other.release()) {}
    Task& operator=(Task other) noexcept {
        std::swap(promise_, other.promise_);
        return *this;
    }
    ~Task() {
        if (promise_ != nullptr) promise_->handle.destroy();
    }

    /// False if it is empty.
    explicit operator bool() const noexcept { return promise_ != nullptr; }

    // For the runner.
    [[nodiscard]] promise_type* release() noexcept { return std::exchange(promise_, nullptr); }
    [[nodiscard]] detail::Call<T> awaiter() noexcept { return {*this}; }

private:
    promise_type* promise_ = nullptr;
};

namespace detail {

inline Task<void> Promise<void>::get_return_object() noexcept { return Task<void>(*this); }

template <class F>
using TaskOf = std::invoke_result_t<F&>;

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
