#include "panels/scripts_panel.hpp"

#include <algorithm>
#include <format>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"
#include "panels/python_stack.hpp"

namespace tw::ui {
namespace {

using Owner = ScriptFile::Owner;

constexpr const char* trust_warning =
    "A script can do anything that you can. Trust a project only if you trust its authors.";

void draw_entry(Workspace& workspace, const ScriptFile& file, const ScriptEntry& entry) {
    const float left = ImGui::GetCursorPosX();
    muted(capitalised(to_string(entry.kind)));
    ImGui::SameLine(left + em(5));
    const bool is_panel = entry.kind == ScriptEntry::Kind::panel;
    if (link(std::format("{} › {}", is_panel ? "View" : "Tools", replace_all(entry.menu, "/", " › "))))
        workspace.scripts.open(file.path, entry.line);
    tooltip("Opens its function.");
    const std::string more = entry.is_overridden ? "another script has its name, and goes first"
                             : is_panel          ? ""
                                                 : entry.name;
    same_line_if_fits(text_width(more));
    muted(more);
}

void draw_file(Workspace& workspace, const ScriptFile& file) {
    heading(file.path.filename().string());
    tooltip(file.path.string());
    ImGui::SameLine();
    if (link("Open")) workspace.scripts.open(file.path, 0);
    if (!file.loading.is_finished()) {
        ImGui::SameLine();
        muted("Loading…");
        request_redraw(0.25F);
    }
    ImGui::Indent();
    if (!file.is_trusted) muted("Not loaded");
    for (const ScriptEntry& entry : file.entries) {
        ImGui::PushID(static_cast<int>(&entry - file.entries.data()));
        draw_entry(workspace, file, entry);
        ImGui::PopID();
    }
    for (const ScriptMistake& mistake : file.mistakes) {
        const Group group("Mistake", &mistake - file.mistakes.data());
        paragraph(mistake.message, palette().danger);
        const std::vector<StackFrame> frames = parse_stack(mistake.traceback);
        frames.size() > 1 ? draw_python_stack(workspace, frames) : draw_place(workspace, mistake.place);
    }
    const bool is_usable = workspace.scripts.scripts()->python_problem().empty();
    if (file.is_trusted && is_usable && file.loading.is_finished() && file.entries.empty() && file.mistakes.empty())
        muted("Declares nothing");
    if (file.loading.wall_time() > std::chrono::milliseconds(500) && !file.loading.is_finished()) {
        draw_python_stack(workspace, workspace.scripts.scripts()->stack_of(file.loading));
        if (button("Cancel")) file.loading.cancel();
    }
    ImGui::Unindent();
}

void draw_trust(Workspace& workspace) {
    const bool is_trusted = workspace.scripts.is_trusted();
    // The tab's keyboard focus lands here, so that a stray Enter gives or takes no trust.
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const std::string_view state =
        is_trusted ? "This project is trusted." : "This project is not trusted, so its scripts don't run.";
    const ImRect line(corner, corner + ImVec2(text_width(state), ImGui::GetFrameHeight()));
    if (const ImGuiID id = ImGui::GetID("Trust"); ImGui::ItemAdd(line, id)) ImGui::RenderNavCursor(line, id);
    ImGui::AlignTextToFramePadding();
    text(state, is_trusted ? 0 : palette().warning);
    const char* label = is_trusted ? "Stop trusting it" : "Trust it";
    same_line_if_fits(button_width(label));
    if (button(label)) workspace.scripts.set_trusted(!is_trusted);
    tooltip(trust_warning);
}

}  // namespace

void draw_scripts(Workspace& workspace) {
    const Scripts& scripts = *workspace.scripts.scripts();
    const bool has_project = !workspace.paths.project().empty();
    if (has_project) draw_trust(workspace);
    if (!scripts.python_problem().empty())
        paragraph("Scripts can't run: " + scripts.python_problem(), palette().danger);
    for (const auto& [owner, title] :
         {std::pair(Owner::project, "This project's"), {Owner::user, "Your own"}, {Owner::standard, "Standard"}}) {
        if (owner == Owner::project && !has_project) continue;
        section(title);
        if (std::ranges::count(scripts.files(), owner, &ScriptFile::owner) == 0 && owner != Owner::standard) {
            paragraph(owner == Owner::project
                          ? "None yet. Scripts > New script makes one in editor-scripts."
                          : "None yet. Those in " + workspace.paths.abbreviate(scripts.user_folder()) +
                                " serve every project.",
                      palette().muted);
        }
        for (const ScriptFile& file : scripts.files()) {
            if (file.owner != owner) continue;
            const Group group(file.path.filename().string(), &file - scripts.files().data());
            draw_file(workspace, file);
        }
    }
}

float draw_trust_bar(Workspace& workspace, ImVec2 min, float right, std::filesystem::path& declined) {
    const std::size_t count = workspace.scripts.scripts() != nullptr ? workspace.scripts.untrusted_count() : 0;
    if (count == 0 || declined == workspace.paths.project()) return 0;
    const float height = ImGui::GetFrameHeight() + em(0.5F);
    ImGui::SetCursorScreenPos(min);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, mix(palette().bar, palette().warning, 0.15F));
    ImGui::PushStyleVarY(ImGuiStyleVar_WindowPadding, em(0.25F));
    const bool visible = ImGui::BeginChild("Trust", {right - min.x, height},
                                           ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened,
                                           ImGuiWindowFlags_NoScrollbar);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    if (visible) {
        const Group group("Trust");
        const float buttons = button_width("Show them") + button_width("Not now") + button_width("Trust this project") +
                              2 * ImGui::GetStyle().ItemSpacing.x;
        const std::string words = std::format("This project has {}. {}", counted(count, "script"), trust_warning);
        const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetStyle().FramePadding.y);
        ImGui::Dummy({std::max(em(), ImGui::GetContentRegionAvail().x - buttons - em()), ImGui::GetFrameHeight()});
        if (draw_text(corner, ImGui::GetItemRectSize().x, words)) tooltip(words);
        align_right(buttons);
        if (button("Show them")) workspace.navigation.show(Tab::scripts);
        ImGui::SameLine();
        if (button("Not now")) declined = workspace.paths.project();
        ImGui::SameLine();
        if (button("Trust this project", Emphasis::primary)) workspace.scripts.set_trusted(true);
    }
    ImGui::EndChild();
    return height;
}

}  // namespace tw::ui
