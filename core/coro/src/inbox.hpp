#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

#include <tickwork/coro/types.hpp>

#include "chain.hpp"

namespace tw::detail {

/// News from another thread.
struct Signal {
    /// Acts on the runner's thread, and deletes the signal.
    virtual void deliver() = 0;

    Signal* next = nullptr;

protected:
    ~Signal() = default;
};

/// How other threads reach a runner.
class Inbox {
public:
    explicit Inbox(std::function<void()> wake) : wake_(std::move(wake)) {}

    /// For a worker, which the runner outlives.
    void post(Signal& signal);
    /// For any other thread. Returns false, without taking the signal, once the inbox is closed.
    [[nodiscard]] bool try_post(Signal& signal);

    /// Wakes the host, unless that was already done since the last `lower` or `deliver_all`.
    void raise() {
        if (!raised_.load()) raise_now();
    }
    [[nodiscard]] bool is_raised() const { return raised_.load(); }

    // For the runner's thread.
    /// Lets the next `raise` wake the host again.
    void lower() {
        if (raised_.load()) raised_ = false;
    }
    void deliver_all();
    void wait_until_raised(Duration limit);
    /// Returns once no other thread can post or wake the host any more.
    void close();

private:
    void raise_now();

    std::function<void()> wake_;
    std::atomic<bool> raised_ = false;
    std::atomic<bool> sleeping_ = false;
    std::atomic<bool> closed_ = false;
    std::atomic<int> posting_ = 0;
    std::mutex sleep_mutex_;
    std::condition_variable sleep_ended_;
    alignas(64) Handover<Signal> signals_;
};

}  // namespace tw::detail
