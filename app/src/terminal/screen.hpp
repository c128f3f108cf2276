#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <tickwork/tool/finding.hpp>

namespace tw {

/// The text with its control characters, and any bytes that aren't UTF-8, spelled out: "\x1b".
[[nodiscard]] std::string printable(std::string_view text);

/// A line whose text starts in the same column as that of others.
[[nodiscard]] std::string labelled(std::string_view label, std::string_view text);
/// "warning   level.tscn:12: has no such texture".
[[nodiscard]] std::string finding_line(const std::string& file, const Finding& finding);

/// Lines on the standard streams and, on a terminal, one status line that stays below them. Any thread may call it.
/// All text is made `printable`.
class Screen {
public:
    Screen();

    void print(std::string_view line);
    /// Prints each line of a longer text, and keeps its tabs.
    void print_lines(std::string_view text);
    void print_error(std::string_view line);
    void print_error_lines(std::string_view text);

    /// Whether someone is looking, as opposed to a pipe or a file.
    [[nodiscard]] bool is_live() const { return is_live_; }
    /// Sends out what was printed, and replaces the status line. An empty one is none.
    void flush(std::string_view status = {});

private:
    void put(std::FILE* stream, const std::string& text);

    bool is_live_;
    std::mutex mutex_;
    bool has_status_ = false;
};

/// Sends spdlog's default logger to the screen's error stream.
void log_to(std::shared_ptr<Screen> screen);

}  // namespace tw
