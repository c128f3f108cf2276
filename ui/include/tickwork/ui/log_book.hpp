#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include <tickwork/coro/types.hpp>

namespace tw::ui {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

struct LogLine {
    std::chrono::system_clock::time_point time;
    LogLevel level = LogLevel::info;
    JobId job = 0;  ///< The root job that it is about, or 0.
    std::string text;
};

/// The latest lines of the log, in memory. Any thread may `add`; the rest belongs to the UI thread.
class LogBook {
public:
    static constexpr std::size_t capacity = 10'000;
    using Listener = std::function<void(LogLevel level, std::string_view message)>;

    /// `listener` hears each message whole, on the thread that adds it, once it is ready to be collected.
    explicit LogBook(Listener listener = {}) : listener_(std::move(listener)) {}

    /// A message of several lines becomes several lines.
    void add(LogLevel level, JobId job, std::string_view message);

    /// Moves what was added into `lines`. Returns whether there was any.
    bool collect();
    void clear();

    [[nodiscard]] const std::deque<LogLine>& lines() const { return lines_; }
    /// How many lines came before the first that is still kept.
    [[nodiscard]] std::size_t dropped() const { return dropped_; }

private:
    Listener listener_;
    std::mutex mutex_;
    std::deque<LogLine> inbox_;
    std::deque<LogLine> lines_;
    std::size_t dropped_ = 0;
};

}  // namespace tw::ui
