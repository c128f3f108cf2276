#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <source_location>
#include <string>
#include <thread>

#include <tickwork/coro/detail/node.hpp>

namespace tw::detail {

/// A thread that names the job whose step doesn't end. While no steps are taken, it sleeps without a timeout.
class Watchdog {
public:
    using Warn = std::function<void(JobId root, const std::string& message)>;

    Watchdog(Duration limit, Warn warn);
    ~Watchdog();

    /// These go around the job's own code.
    void enter(const Node& job);
    void leave();
    /// Notes where the job now is.
    void note(const Frame& top);
    /// Hold this while changing a job's name.
    [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

private:
    void watch();
    [[nodiscard]] std::string describe() const;

    const Duration limit_;
    const Warn warn_;
    /// The innermost await points: enough to reach past the runner's own frames.
    std::array<std::atomic<std::source_location>, 4> points_{};

    std::mutex mutex_;
    std::condition_variable changed_;
    const Node* job_ = nullptr;
    JobId root_ = 0;
    std::uint64_t steps_ = 0;
    bool is_asleep_ = false;
    bool is_stopping_ = false;
    std::thread thread_;
};

}  // namespace tw::detail
