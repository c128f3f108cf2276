#pragma once

#include <optional>

#include "model/workspace.hpp"

namespace tw::ui {

/// The last seconds of work: each frame's update, stacked by job against the budget, over a lane for each worker.
class TimelinePanel {
public:
    explicit TimelinePanel(Workspace& workspace) : workspace_(workspace) {}

    void draw();

private:
    void draw_toolbar();

    Workspace& workspace_;
    std::optional<Activity> frozen_;
};

/// Writes the recent frames, steps and worker calls to a new trace file, and says where.
void export_trace(Workspace& workspace);

}  // namespace tw::ui
