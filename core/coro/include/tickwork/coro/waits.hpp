#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <map>
#include <string>
#include <utility>

#include <tickwork/coro/task.hpp>

namespace tw {
namespace detail {

template <Suspension Reason>
struct NextUpdateWait {
    bool suspend(Node& job) const noexcept {
        job.suspension = Reason;
        return true;
    }
    void resume() const noexcept {}
};

struct Slice {
    bool suspend(Node& job) const;
    void resume() const noexcept {}
};

using Timers = std::multimap<TimePoint, Node*>;

class Delay final : public Wait {
public:
    explicit Delay(Duration duration) : duration_(duration) {}
    bool suspend(Node& job);
    void resume() const noexcept {}
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override;

private:
    Duration duration_;
    Timers::iterator timer_;
};

/// Any duration in nanoseconds, with "for ever" cut to a century so that adding it to a time can't overflow.
template <class Rep, class Period>
Duration to_duration(std::chrono::duration<Rep, Period> duration) {
    constexpr std::chrono::duration<double> century = std::chrono::years(100);
    if (std::chrono::duration<double>(duration) > century) return std::chrono::ceil<Duration>(century);
    return duration > duration.zero() ? std::chrono::ceil<Duration>(duration) : Duration::zero();
}

template <class Predicate>
Task<> poll(Predicate predicate) {
    while (!predicate()) co_await NextUpdateWait<Suspension::condition>{};
}

template <class Operation>
Task<> poll_operation(Operation operation) {
    co_await poll([&] { return operation.is_done(); });
}

}  // namespace detail

/// Suspends until the next update.
[[nodiscard]] inline detail::NextUpdateWait<detail::Suspension::frame> next_frame() noexcept { return {}; }

/// Suspends only if this job's share of the update is spent. Call it in any long loop: it costs one clock read.
/// Jobs suspended here share what is left of each update. Outside such a turn, the share is 0.1 ms.
[[nodiscard]] inline detail::Slice slice() noexcept { return {}; }

/// Suspends until the first update that begins `duration` from now or later. It costs nothing meanwhile.
template <class Rep, class Period>
[[nodiscard]] detail::Delay delay(std::chrono::duration<Rep, Period> duration) {
    return detail::Delay(detail::to_duration(duration));
}

/// Carries on once `predicate()` holds. It is asked now, and then once in each update.
template <std::predicate Predicate>
Task<> until(Predicate predicate) {
    return detail::poll(std::move(predicate));
}

/// As `until`, for anything with `is_done()`. A temporary is kept alive; anything else must outlive the wait.
template <class Operation>
    requires requires(Operation& operation) { operation.is_done(); }
Task<> wait(Operation&& operation) {
    return detail::poll_operation<Operation>(std::forward<Operation>(operation));
}

}  // namespace tw
