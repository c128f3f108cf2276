#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include <tickwork/ui/log_book.hpp>

namespace tw::ui {

/// The log, filtered by level and by text. It follows new lines while it is scrolled to the end.
class ConsolePanel {
public:
    explicit ConsolePanel(LogBook& log) : log_(log) {}

    void draw();

private:
    void draw_toolbar();
    void catch_up();
    [[nodiscard]] const LogLine& line(std::size_t number) const { return log_.lines()[number - log_.dropped()]; }

    LogBook& log_;
    LogLevel least_ = LogLevel::info;
    std::string filter_;
    std::deque<std::size_t> shown_;  ///< The lines that pass the filters, numbered from the first ever logged.
    std::size_t examined_ = 0;
};

}  // namespace tw::ui
