#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// A short job to start and watch.
struct Lesson {
    std::string_view title;
    std::string_view idiom;  ///< The line of code that it is about.
    std::string_view explanation;
    /// `assets` is the length of the long loop.
    std::function<Task<>(Workspace& workspace, std::size_t assets)> body;
    bool needs_scripts = false;
};

[[nodiscard]] std::vector<Lesson> tour_lessons();

}  // namespace tw::ui
