#include "panels/timeline_panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"

namespace tw::ui {
namespace {

using Milliseconds = std::chrono::duration<float, std::milli>;

/// Paints an `Activity` into the rest of the window, the newest at the right.
class Chart {
public:
    Chart(Workspace& workspace, const Activity& activity)
        : workspace_(workspace),
          activity_(activity),
          list_(*ImGui::GetWindowDrawList()),
          last_slot_(activity.updates().back().slot_number),
          area_(ImGui::GetCursorScreenPos(),
                ImGui::GetCursorScreenPos() + ImMax(ImGui::GetContentRegionAvail(), ImVec2(em(8), em(5)))),
          left_(area_.Min.x + em(5)) {}

    void draw() {
        const std::size_t lanes = workspace_.jobs.runner().workers().size() + 1;
        const float legend_top = area_.Max.y - em();
        const float lane_height = std::clamp(std::floor(area_.GetHeight() * 0.4F / lanes), 2.0F, em(1.125F));
        const float lanes_top = legend_top - em(0.4F) - lanes * lane_height;
        ImGui::InvisibleButton("Chart", area_.GetSize());
        draw_updates(area_.Min.y, lanes_top - em(0.4F));
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const float top = lanes_top + lane * lane_height;
            if (lane_height >= em(0.9F)) {
                label(top, lane + 1 == lanes ? "Reserved" : std::format("Worker {}", lane + 1));
            } else if (lane == 0) {
                label(top, "Workers");
            }
            draw_lane(lane, top + std::floor(lane_height / 8), top + lane_height - std::ceil(lane_height / 8));
        }
        draw_legend(legend_top);
    }

private:
    [[nodiscard]] float x_of(double slot) const {
        const double ago = static_cast<double>(last_slot_ + 1) - slot;
        return std::round(
            std::lerp(area_.Max.x, left_, std::clamp(static_cast<float>(ago / Activity::slots), 0.0F, 1.0F)));
    }
    [[nodiscard]] float x_of(TimePoint time) const {
        return x_of(std::chrono::duration<double>(time.time_since_epoch()) / Activity::slot);
    }

    /// A job without a row counts as the editor's, which is 0.
    [[nodiscard]] JobId listed(JobId job) const { return workspace_.jobs.list().find(job) != nullptr ? job : 0; }
    [[nodiscard]] std::string name_of(JobId job) const {
        return listed(job) != 0 ? workspace_.jobs.list().find(job)->job.name() : "Editor and others";
    }
    ImU32 colour_of(JobId job) {
        const Palette& colours = palette();
        const JobEntry* entry = workspace_.jobs.list().find(job);
        seen_.insert(listed(job));
        if (entry == nullptr) return mix(colours.pane, colours.muted, 0.6F);
        const std::array series = {colours.accent, colours.success, mix(colours.accent, colours.danger, 0.55F),
                                   colours.warning, mix(colours.accent, colours.success, 0.55F)};
        return series.at((entry - workspace_.jobs.list().entries().data()) % series.size());
    }

    void label(float y, std::string_view words, ImU32 colour = 0) const {
        draw_text({area_.Min.x, y}, left_ - area_.Min.x, words, colour != 0 ? colour : palette().muted);
    }

    void draw_updates(float top, float bottom) {
        const float budget = workspace_.settings.budget_ms;
        const auto y_of = [&](Duration time) {
            return std::floor(std::lerp(bottom, top, std::min(Milliseconds(time).count() / (budget * 1.5F), 1.0F)));
        };
        for (const Activity::Update& update : activity_.updates()) {
            const float from = x_of(static_cast<double>(update.slot_number));
            const float to = std::max(from + 1, x_of(static_cast<double>(update.slot_number + 1)) - 1);
            list_.AddRectFilled({from, y_of(update.used)}, {to, bottom}, palette().border);
            Duration below{};
            for (const Activity::Share& share : update.shares) {
                if (share.time == Duration::zero()) break;
                // The first share is at least a line high, to show that the frame had work.
                const float share_top = std::min(y_of(below + share.time), bottom - 2 * splitter_gap());
                list_.AddRectFilled({from, share_top}, {to, y_of(below)}, colour_of(share.job));
                below += share.time;
            }
            if (y_of(update.used) <= top) list_.AddRectFilled({from, top}, {to, top + em(0.3F)}, palette().danger);
            if (ImGui::IsMouseHoveringRect({from, top}, {to + 1, bottom})) tooltip(describe(update));
        }
        const float line = std::floor(std::lerp(bottom, top, 1 / 1.5F));
        list_.AddRectFilled({left_, line}, {area_.Max.x, line + splitter_gap()}, palette().warning);
        list_.AddRectFilled({left_, bottom}, {area_.Max.x, bottom + splitter_gap()}, palette().border);
        label(line - em(0.5F), std::format("{:.1f} ms", budget), palette().warning);
        if (bottom - line > em(1.6F)) label(bottom - em(), "Frames");
        mark("Frames chart", {left_, top}, {area_.Max.x, bottom});
    }

    [[nodiscard]] std::string describe(const Activity::Update& update) const {
        std::string lines = "This frame's heaviest update: " + time_text(update.used);
        for (const Activity::Share& share : update.shares) {
            if (share.time != Duration::zero())
                lines += std::format("\n{}: {}", name_of(share.job), time_text(share.time));
        }
        return lines;
    }

    void draw_lane(std::size_t lane, float top, float bottom) {
        list_.AddRectFilled({left_, top}, {area_.Max.x, bottom}, palette().well);
        if (lane >= activity_.lanes().size()) return;
        for (const Activity::Stretch& stretch : activity_.lanes()[lane]) {
            if (x_of(stretch.span.end) <= left_) continue;
            const ImVec2 min(std::min(x_of(stretch.span.start), area_.Max.x - 1), top);
            const ImVec2 max(std::max(min.x + 1, x_of(stretch.span.end)), bottom);
            list_.AddRectFilled(min, max, colour_of(stretch.job));
            if (ImGui::IsMouseHoveringRect(min, max)) {
                tooltip(name_of(stretch.job) + ": " + time_text(stretch.span.end - stretch.span.start));
            }
        }
    }

    void draw_legend(float top) {
        const Group group("Legend");
        label(top, std::format("Last {} s",
                               std::chrono::round<std::chrono::seconds>(Activity::slot * Activity::slots).count()));
        float x = left_;
        for (const JobId job : seen_ | std::views::reverse) {
            const std::string name = name_of(job);
            const float width = std::min(text_width(name), em(14));
            if (x + em() + width > area_.Max.x) return;
            list_.AddRectFilled({x, top + em(0.2F)}, {x + em(0.6F), top + em(0.8F)}, colour_of(job));
            draw_text({x + em(), top}, width, name, palette().muted);
            x += width + em(2);
        }
    }

    Workspace& workspace_;
    const Activity& activity_;
    ImDrawList& list_;
    std::int64_t last_slot_;
    ImRect area_;
    float left_;
    std::set<JobId> seen_;
};

}  // namespace

void TimelinePanel::draw_toolbar() {
    ImGui::AlignTextToFramePadding();
    muted("Budget");
    ImGui::SameLine(ImGui::GetStyle().WindowPadding.x + em(5));
    const float buttons = button_width("Freeze") + button_width("Export trace") + ImGui::GetStyle().ItemSpacing.x;
    const float width = std::clamp(ImGui::GetContentRegionAvail().x - buttons - em(4.5F), em(2), em(10));
    float& budget = workspace_.settings.budget_ms;
    slider("Budget slider", budget, Settings::least_budget_ms, Settings::most_budget_ms, width);
    tooltip("How long all jobs together may run in each frame. More speeds up sliced work, and slows the editor.");
    ImGui::SameLine();
    text(std::format("{:.1f} ms", budget));
    align_right(buttons);
    if (chip("Freeze", frozen_.has_value()))
        frozen_ = frozen_ ? std::nullopt : std::optional(workspace_.jobs.activity());
    ImGui::SameLine();
    if (button("Export trace")) export_trace(workspace_);
    tooltip("Writes the recent frames, steps and worker calls to a file that Perfetto opens.");
}

void TimelinePanel::draw() {
    draw_toolbar();
    const Activity& activity = frozen_ ? *frozen_ : workspace_.jobs.activity();
    if (activity.updates().empty()) {
        return empty_state("No work yet", "Start a job to see what each frame spends on it, and what the workers do.");
    }
    Chart(workspace_, activity).draw();
}

void export_trace(Workspace& workspace) {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    const std::filesystem::path file =
        workspace.host.desktop.log_folder / std::format("trace-{:%Y%m%d-%H%M%S}.json", now);
    workspace.jobs.chore("Export a trace", "Can't export the trace", [&workspace, file]() -> Task<> {
        co_await workspace.host.desktop.export_trace(file);
        workspace.toasts.tell(LogLevel::info, "Exported a trace", workspace.paths.abbreviate(file));
        workspace.toasts.all().back().folder = file.parent_path();
    });
}

}  // namespace tw::ui
