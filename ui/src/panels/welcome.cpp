#include "panels/welcome.hpp"

#include <algorithm>
#include <cmath>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

/// A wide button with an icon, a title and a line of explanation.
bool offer(Icon icon, const char* title, std::string_view explanation, ImU32 colour) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x, em(3.25F));
    ImGui::PushID(title);
    ImGui::PushStyleColor(ImGuiCol_Button, palette().raised);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, palette().hover);
    ImGui::PushStyleVar(ImGuiStyleVar_FrameBorderSize, splitter_gap());
    const bool pressed = ImGui::Button("##offer", size);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor(2);
    ImGui::PopID();
    draw_icon(icon, corner + ImVec2(em(1.6F), size.y / 2), em(1.25F), colour);
    const float width = size.x - em(3.75F);
    if (draw_text(corner + ImVec2(em(3.25F), em(1.7F)), width, explanation, palette().muted)) tooltip(explanation);
    ImGui::PushFont(Context::current().bold_font(), 0);
    draw_text(corner + ImVec2(em(3.25F), em(0.5F)), width, title);
    ImGui::PopFont();
    return pressed;
}

void draw_recent(Workspace& workspace, Project& project) {
    const std::vector<std::string>& recent = workspace.settings.recent_projects;
    if (recent.empty()) return;
    ImGui::Spacing();
    heading("Recent projects");
    for (std::size_t index = 0; index < std::min<std::size_t>(recent.size(), 4); ++index) {
        const Group group("Recent", index);
        if (selectable(workspace.paths.abbreviate(recent[index]), false)) project.open(recent[index]);
    }
}

}  // namespace

void draw_welcome(Workspace& workspace, Project& project, const std::function<void()>& choose_project) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float width = std::min(room.x - em(2), em(32));
    const float height = em(workspace.settings.recent_projects.empty() ? 18 : 25);
    ImGui::SetCursorPos({std::floor((room.x - width) / 2), std::max(em(0.75F), std::floor((room.y - height) / 2))});
    if (ImGui::BeginChild("Welcome", {width, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_NavFlattened)) {
        heading("Welcome to " + workspace.host.title, 1.6F);
        paragraph(
            "Start a batch from the Tools menu and keep working. Each job runs a slice at a time between frames, "
            "and Jobs, below, lets you watch, pause or cancel it.",
            palette().muted);
        ImGui::Spacing();
        if (project.has_sample() && offer(Icon::play, "Try the sample project",
                                          "Makes some assets, and starts a batch on them.", palette().accent)) {
            project.open_sample(true);
        }
        if (offer(Icon::folder, "Open a project", "Any folder of assets. You can also drop one here.",
                  palette().accent)) {
            choose_project();
        }
        if (offer(Icon::help, "Take the coroutine tour", "Short jobs that show how tools are written.",
                  palette().accent)) {
            workspace.navigation.show(Tab::tour);
        }
        draw_recent(workspace, project);
        ImGui::Spacing();
    }
    ImGui::EndChild();
}

}  // namespace tw::ui
