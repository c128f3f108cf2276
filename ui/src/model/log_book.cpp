#include <tickwork/ui/log_book.hpp>

#include <ranges>

namespace tw::ui {

void LogBook::add(LogLevel level, JobId job, std::string_view message) {
    const auto now = std::chrono::system_clock::now();
    if (message.ends_with('\n')) message.remove_suffix(1);
    for (const auto part : std::views::split(message, '\n')) {
        LogLine line{.time = now, .level = level, .job = job, .text = {part.begin(), part.end()}};
        const std::lock_guard lock(mutex_);
        if (inbox_.size() == capacity) inbox_.pop_front();
        inbox_.push_back(std::move(line));
    }
    if (listener_) listener_(level, message);
}

bool LogBook::collect() {
    const std::lock_guard lock(mutex_);
    if (inbox_.empty()) return false;
    std::ranges::move(inbox_, std::back_inserter(lines_));
    inbox_.clear();
    for (; lines_.size() > capacity; ++dropped_) lines_.pop_front();
    return true;
}

void LogBook::clear() {
    dropped_ += lines_.size();
    lines_.clear();
}

}  // namespace tw::ui
