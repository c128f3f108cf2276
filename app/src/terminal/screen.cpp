#include "terminal/screen.hpp"

#include <algorithm>
#include <ranges>

#include <spdlog/sinks/callback_sink.h>
#include <spdlog/spdlog.h>

#include <tickwork/platform/terminal.hpp>

namespace tw {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) return std::string(text);
    // This gives a string literal, whose quotes and backslashes need no escape here.
    const std::string literal = fmt::format("{:?}", text);
    std::string plain;
    for (std::size_t index = 1; index + 1 < literal.size(); ++index) {
        if (literal[index] == '\\' && (literal[index + 1] == '"' || literal[index + 1] == '\\')) ++index;
        plain += literal[index];
    }
    return plain;
}

std::string labelled(std::string_view label, std::string_view text) { return fmt::format("{:9} {}", label, text); }

std::string finding_line(const std::string& file, const Finding& finding) {
    const bool is_error = finding.severity == Finding::Severity::error;
    return labelled(is_error ? "error" : "warning", place_of(file, finding) + ": " + finding.message);
}

Screen::Screen() : is_live_(terminal_columns(stdout) > 0) {}

void Screen::print(std::string_view line) { put(stdout, printable(line) + "\n"); }
void Screen::print_error(std::string_view line) { put(stderr, printable(line) + "\n"); }

void Screen::print_lines(std::string_view text) {
    if (text.empty()) return;
    std::string lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\t\n"), text.size() - 1);
        const bool is_kept = text[end] == '\t' || text[end] == '\n';
        lines += is_kept ? printable(text.substr(0, end)) + text[end] : printable(text);
        text.remove_prefix(end + 1);
    }
    put(stdout, lines.ends_with('\n') ? lines : lines + '\n');
}

void Screen::print_error_lines(std::string_view text) {
    for (const auto line : std::views::split(text, '\n')) {
        if (!line.empty()) print_error({line.begin(), line.end()});
    }
}

void Screen::put(std::FILE* stream, const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(has_status_, false)) std::fputs(clear_line, stdout);
    if (stream != stdout) std::fflush(stdout);
    std::fputs(text.c_str(), stream);
}

void Screen::flush(std::string_view status) {
    const std::scoped_lock lock(mutex_);
    if (is_live_ && (has_status_ || !status.empty())) {
        // With wrapping off, the terminal cuts the line to its own width.
        std::fputs(fmt::format("{}\x1b[?7l{}\x1b[?7h", clear_line, printable(status)).c_str(), stdout);
        has_status_ = !status.empty();
    }
    std::fflush(stdout);
}

void log_to(std::shared_ptr<Screen> screen) {
    auto sink = std::make_shared<spdlog::sinks::callback_sink_mt>(
        [screen = std::move(screen)](const spdlog::details::log_msg& message) {
            screen->print_error(fmt::format("{:9} {}", spdlog::level::to_string_view(message.level), message.payload));
        });
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("tickwork", std::move(sink)));
}

}  // namespace tw
