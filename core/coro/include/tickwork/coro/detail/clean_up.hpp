#pragma once

#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <tickwork/coro/job.hpp>

namespace tw::detail {

/// The second half of a `finally`, in whose frame it lives. Awaiting it starts the task as a child and waits for it.
/// After a cancel the runner starts it instead, once it has destroyed the frames above.
class CleanUp final : public Wait {
public:
    struct Arm : IgnoresCancel {
        CleanUp& clean_up;
        bool suspend(Node& job) const;
        void resume() const noexcept {}
    };

    explicit CleanUp(Task<> task) : task_(std::move(task)) {}
    /// Warns of a failure that was not rethrown.
    ~CleanUp();

    /// From this await on, a cancel runs the task.
    [[nodiscard]] Arm arm() { return {{}, *this}; }
    bool suspend(Node& job);
    void resume() const noexcept {}
    void rethrow_failure();

    // For the runner.
    void start();
    [[nodiscard]] const Frame* frame() const { return frame_; }
    bool abandon(Node& /*job*/) noexcept override { return true; }
    [[nodiscard]] std::string describe() const override { return "its clean-up"; }
    [[nodiscard]] bool is_busy() const override { return child_.state() != State::waiting; }

private:
    Task<> task_;
    Frame* frame_ = nullptr;
    CleanUp* outer_ = nullptr;
    JobView child_;
};

template <class T>
Task<> drop_value(Task<T> task) {
    static_cast<void>(co_await task);
}

template <class T>
Task<T> run_then_clean_up(Task<T> body, Task<> task) {
    CleanUp clean_up(std::move(task));
    co_await clean_up.arm();
    Slot<T> value;
    std::exception_ptr error;
    try {
        if constexpr (std::is_void_v<T>) {
            co_await body;
        } else {
            value.emplace(co_await body);
        }
    } catch (...) {
        error = std::current_exception();
    }
    co_await clean_up;
    if (error) std::rethrow_exception(error);
    clean_up.rethrow_failure();
    if constexpr (!std::is_void_v<T>) co_return std::move(*value);
}

/// A task that even a job which has just cancelled itself enters, so that the clean-up is armed.
template <class T>
struct [[nodiscard]] Finally : Task<T> {
    struct Enter : Call<T>, IgnoresCancel {};
    [[nodiscard]] Enter awaiter() noexcept { return {{*this}, {}}; }
};

}  // namespace tw::detail
