#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <stop_token>
#include <utility>

namespace tw {

/// Unwinds a long function whose work was cancelled. It is not a failure, so don't report it as one.
class Stopped : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

/// What a long function needs from its caller: when to stop, where to report, and who can help.
/// This base class is serial and reports nowhere. Every member may be called from several threads at once.
class Work {
public:
    Work() = default;
    explicit Work(std::stop_token stop) : stop_(std::move(stop)) {}
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    virtual ~Work() = default;

    [[nodiscard]] const std::stop_token& stop_token() const { return stop_; }

    /// Throws `Stopped` once the work is cancelled. Call it at least every few milliseconds.
    void check() const {
        if (stop_.stop_requested()) throw Stopped();
    }

    /// Reports how much of the current function is done, from 0 to 1.
    virtual void progress(double /*fraction*/) {}

    /// The most calls that `for_range` makes at once. Size buffers by it, but never let it change a result.
    [[nodiscard]] virtual std::size_t threads() const { return 1; }

    /// Calls `body(0)` to `body(count - 1)`, on this thread and on any idle worker, with a `check()` before each.
    /// Indices are handed out in rising order. The first exception ends the loop and is rethrown here.
    virtual void for_range(std::size_t count, const std::function<void(std::size_t)>& body);

private:
    std::stop_token stop_;
};

}  // namespace tw
