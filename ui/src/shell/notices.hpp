#pragma once

// What the editor says without being asked: the status bar, toasts, and the question at quit.

#include <imgui.h>

#include "model/workspace.hpp"

namespace tw::ui {

void draw_status_bar(Workspace& workspace, ImVec2 min, ImVec2 max, bool watching);

/// Stacks the toasts upwards from a point, and drops those whose time is up.
void draw_toasts(Workspace& workspace, ImVec2 bottom_right);

/// Whether, and when, the editor is to quit.
class Quitting {
public:
    explicit Quitting(Workspace& workspace) : workspace_(workspace) {}

    void request();
    [[nodiscard]] bool is_due() const;
    void draw_dialog();

private:
    enum class Stage { no, to_ask, asking, waiting, now };

    Workspace& workspace_;
    Stage stage_ = Stage::no;
    std::vector<AnyJob> listed_;
};

}  // namespace tw::ui
