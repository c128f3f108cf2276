#pragma once

#include <coroutine>
#include <exception>
#include <utility>
#include <vector>

#include <tickwork/coro/detail/frame_pool.hpp>

/// The least that any frame-driven runner must do: a vector of coroutine handles with pooled frames, and no features.
namespace floor_runner {

struct Task {
    struct promise_type : tw::detail::Pooled {
        std::coroutine_handle<> caller = std::noop_coroutine();
        promise_type* root = this;
        std::coroutine_handle<> innermost;  ///< Kept by the root.

        struct Return : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
                return self.promise().caller;
            }
        };

        Task get_return_object() {
            const auto self = std::coroutine_handle<promise_type>::from_promise(*this);
            innermost = self;
            return Task(self);
        }
        std::suspend_always initial_suspend() noexcept { return {}; }
        Return final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };
    using Handle = std::coroutine_handle<promise_type>;

    explicit Task(Handle coroutine) : handle(coroutine) {}
    Task(Task&& other) noexcept : handle(std::exchange(other.handle, {})) {}
    ~Task() {
        if (handle) handle.destroy();
    }

    [[nodiscard]] bool await_ready() const { return false; }
    std::coroutine_handle<> await_suspend(Handle caller) const {
        handle.promise().caller = caller;
        handle.promise().root = caller.promise().root;
        return handle;
    }
    void await_resume() const {}

    Handle handle;
};

struct NextFrame : std::suspend_always {
    void await_suspend(Task::Handle self) const { self.promise().root->innermost = self; }
};

class Runner {
public:
    ~Runner() { cancel_all(); }

    void start(Task task) { roots_.push_back(std::exchange(task.handle, {})); }

    void update() {
        std::erase_if(roots_, [](Task::Handle root) {
            root.promise().innermost.resume();
            if (!root.done()) return false;
            root.destroy();
            return true;
        });
    }

    void cancel_all() {
        for (const Task::Handle root : roots_) root.destroy();
        roots_.clear();
    }

private:
    std::vector<Task::Handle> roots_;
};

}  // namespace floor_runner
