#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <imgui.h>

#include "model/workspace.hpp"
#include "panels/job_rows.hpp"

namespace tw::ui {

/// Every job as a row, with its children, its progress and its controls.
class JobsPanel {
public:
    explicit JobsPanel(Workspace& workspace) : workspace_(workspace), rows_(workspace.jobs.list()) {}

    /// The buttons that share the pane's tab strip.
    void draw_actions();
    void draw();
    /// Whether the last frame had the pointer on a row, which must then stay where it is.
    [[nodiscard]] bool is_held() const { return pointer_ && drawn_in_frame_ == ImGui::GetFrameCount(); }

private:
    struct Line;

    void scroll_to_selected();
    void draw_row(const JobRow& row, const Line& line);
    bool draw_ground(const JobRow& row, const Line& line, bool selected);
    void draw_name(const JobRow& row, const Line& line, std::string_view name, ImU32 colour);
    void draw_job(const JobRow& row, const Line& line);
    void draw_job_buttons(const AnyJob& job, const Line& line);
    void draw_job_menu(const AnyJob& job);
    void draw_failed_item(const JobRow& row, const Line& line);

    Workspace& workspace_;
    JobRows rows_;
    std::vector<JobId> roots_in_view_;
    std::optional<JobRows::Pointer> pointer_;
    int drawn_in_frame_ = 0;
    double follow_until_ = 0;
    /// A command that adds or removes rows, put off until all are drawn.
    std::function<void()> after_rows_;
};

/// A button for each choice of the job's question.
void draw_answers(Workspace& workspace, const AnyJob& asker);

}  // namespace tw::ui
