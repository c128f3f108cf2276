#pragma once

#include <chrono>
#include <concepts>
#include <coroutine>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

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

template <class T>
using ValueOrNothing = std::conditional_t<std::is_void_v<T>, std::monostate, T>;
template <class T>
using Slot = std::optional<ValueOrNothing<T>>;

/// The base of an awaitable that acts even in a job which has just cancelled itself.
struct IgnoresCancel {};

/// Stands in after a `static_assert`, so that no more errors follow.
struct Refused {
    bool suspend(Node& job);
    void resume();
};

template <class A>
struct Awaiter {
    A awaitable;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <class P>
    bool await_suspend(std::coroutine_handle<P> handle) {
        Node& job = *handle.promise().job;
        if (!std::is_base_of_v<IgnoresCancel, std::remove_reference_t<A>> && job.is_cancelling()) return true;
        if (awaitable.suspend(job)) return true;
        note_passed_await(job);
        return false;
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
    template <class A>
        requires(!Awaitable<A>)
    Awaiter<Refused> await_transform(A&& /*other*/) {
        constexpr bool is_duration = requires(A time) { std::chrono::duration<double>(time).count() + time.count(); };
        static_assert(!is_duration, "to wait for a time, write co_await tw::delay(1s)");
        static_assert(is_duration,
                      "a task can't await this. Have another library's callback set a tw::Event; keep a job or an "
                      "event in a variable if its value can't be copied; await next() of a stream");
        return {};
    }
};

/// A coroutine that is on no job's await stack.
template <class P>
class OwnedFrame {
public:
    OwnedFrame() = default;
    explicit OwnedFrame(P& promise) noexcept : promise_(&promise) {
        promise.handle = std::coroutine_handle<P>::from_promise(promise);
    }
    OwnedFrame(OwnedFrame&& other) noexcept : promise_(other.release()) {}
    OwnedFrame& operator=(OwnedFrame other) noexcept {
        std::swap(promise_, other.promise_);
        return *this;
    }
    ~OwnedFrame() {
        if (promise_ != nullptr) promise_->handle.destroy();
    }

    explicit operator bool() const noexcept { return promise_ != nullptr; }
    [[nodiscard]] P* release() noexcept { return std::exchange(promise_, nullptr); }

private:
    P* promise_ = nullptr;
};

/// Puts a frame on the job's await stack, unless it is null. Returns whether it did.
inline bool push_frame(Node& job, Frame* callee) noexcept {
    if (callee == nullptr) return false;
    callee->job = &job;
    callee->caller = std::exchange(job.top, callee);
    return true;
}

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
        return push_frame(job, callee);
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

}  // namespace tw
