#pragma once

// What the editor says without being asked: the status bar, toasts, and the question at quit.

#include <imgui.h>

#include "model/workspace.hpp"

namespace tw::ui {

/// Stacks the toasts upwards from the middle of a pane's lower edge, and drops those whose time is up.
void draw_toasts(Workspace& workspace, ImVec2 min, ImVec2 max);

/// Whether, and when, the editor is to quit.
class Quitting {
public:
    explicit Quitting(Workspace& workspace) : workspace_(workspace) {}

    void request();
    [[nodiscard]] bool is_due() const;
    [[nodiscard]] bool is_waiting() const { return stage_ == Stage::waiting; }
    void draw_dialog();

private:
    enum class Stage { no, to_ask, asking, waiting, now };

    void wait_for_jobs();

    Workspace& workspace_;
    Stage stage_ = Stage::no;
    std::vector<AnyJob> listed_;
};

void draw_status_bar(Workspace& workspace, Quitting& quitting, ImVec2 min, ImVec2 max, const AnyJob& watcher);

}  // namespace tw::ui
