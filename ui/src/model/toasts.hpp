#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/coro/job.hpp>
#include <tickwork/ui/log_book.hpp>

#include "model/navigation.hpp"

namespace tw::ui {

/// A short message that goes by itself.
struct Toast {
    LogLevel level = LogLevel::info;
    std::string title;
    std::string body;
    AnyJob job;                      ///< What a click on it leads to.
    std::filesystem::path folder;    ///< Or else this.
    std::optional<Tab> tab;          ///< Or this.
    std::optional<double> shown_at;  ///< In seconds, on the view's clock. Its time runs only once it has been drawn.
};

class Toasts {
public:
    explicit Toasts(LogBook& log) : log_(log) {}

    /// The oldest gives way once there are three.
    void add(Toast toast) {
        if (toasts_.size() == 3) toasts_.erase(toasts_.begin());
        toasts_.push_back(std::move(toast));
    }
    /// Shows a toast, and logs it.
    void tell(LogLevel level, std::string title, std::string body = {}) {
        log_.add(level, 0, body.empty() ? title : title + ": " + body);
        add({.level = level, .title = std::move(title), .body = std::move(body)});
    }

    [[nodiscard]] std::vector<Toast>& all() { return toasts_; }

private:
    LogBook& log_;
    std::vector<Toast> toasts_;
};

}  // namespace tw::ui
