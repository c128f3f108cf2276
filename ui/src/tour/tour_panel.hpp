#pragma once

#include <cstddef>
#include <vector>

#include "tour/lessons.hpp"

namespace tw::ui {

/// The coroutine tour: each lesson with a button that starts it.
class TourPanel {
public:
    explicit TourPanel(Workspace& workspace) : workspace_(workspace) {}

    void draw();

private:
    Workspace& workspace_;
    std::vector<Lesson> lessons_ = tour_lessons();
    std::size_t loop_length_ = 1;
};

}  // namespace tw::ui
