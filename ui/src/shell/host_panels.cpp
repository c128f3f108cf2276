#include "shell/host_panels.hpp"

#include <algorithm>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

std::vector<std::shared_ptr<ScriptPanel>> HostPanels::script_panels() const {
    const Scripts* scripts = workspace_.scripts.scripts();
    if (scripts == nullptr || workspace_.paths.project().empty()) return {};
    return scripts->panels();
}

bool HostPanels::is_beside(const std::string& title, bool at_first) const {
    const auto& moved = workspace_.settings.layout.panels_beside;
    const auto choice = moved.find(title);
    return choice != moved.end() ? choice->second : at_first;
}

Tab HostPanels::tab_of(const std::string& script_panel) {
    return tabs_.try_emplace(script_panel, extra_tab(workspace_.host.panels.size() + tabs_.size())).first->second;
}

std::vector<Page> HostPanels::pages(bool beside_assets) {
    std::vector<Page> pages;
    for (std::size_t index = 0; index < workspace_.host.panels.size(); ++index) {
        const ExtraPanel& panel = workspace_.host.panels[index];
        if (is_beside(panel.title, panel.is_beside_assets) != beside_assets) continue;
        pages.push_back(
            {.tab = extra_tab(index),
             .title = panel.title,
             .draw = [this, index] { draw(index); },
             .draw_actions = [this, &panel, index,
                              beside_assets] { draw_move_button(panel.title, extra_tab(index), beside_assets); }});
    }
    std::set<std::string>& open = workspace_.settings.layout.open_panels;
    const std::vector<std::shared_ptr<ScriptPanel>> panels = script_panels();
    std::erase_if(views_, [&](const auto& view) {
        return !open.contains(view.first) || std::ranges::count(panels, view.first, &ScriptPanel::title) == 0;
    });
    for (const std::shared_ptr<ScriptPanel>& panel : panels) {
        const std::string& title = panel->title();
        if (!open.contains(title) || is_beside(title, true) != beside_assets) continue;
        const auto view = [this, title]() -> ScriptPanelView& {
            return views_.try_emplace(title, workspace_, assets_).first->second;
        };
        const auto draw_actions = [this, view, title, beside_assets] {
            if (icon_button(Icon::retry, "Refresh")) view().refresh();
            ImGui::SameLine(0, 0);
            draw_move_button(title, tab_of(title), beside_assets);
            ImGui::SameLine(0, 0);
        };
        pages.push_back({.tab = tab_of(title),
                         .title = title,
                         .draw = [view, panel] { view().draw(panel); },
                         .draw_actions = draw_actions,
                         .close = [&open, title] { open.erase(title); }});
    }
    return pages;
}

std::vector<MenuEntry> HostPanels::menu_entries(const std::function<void(Tab)>& go_to) {
    std::vector<MenuEntry> entries;
    entries.reserve(workspace_.host.panels.size());
    for (std::size_t index = 0; index < workspace_.host.panels.size(); ++index) {
        entries.push_back(
            {.label = workspace_.host.panels[index].title, .run = std::bind_front(go_to, extra_tab(index))});
    }
    for (const std::shared_ptr<ScriptPanel>& panel : script_panels()) {
        const auto show = [this, go_to, title = panel->title()] {
            workspace_.settings.layout.open_panels.insert(title);
            go_to(tab_of(title));
        };
        entries.push_back({.label = panel->title(), .run = show});
    }
    return entries;
}

void HostPanels::draw_move_button(const std::string& title, Tab tab, bool is_beside) {
    if (!icon_button(Icon::columns, "Show beside Assets", is_beside)) return;
    workspace_.settings.layout.panels_beside[title] = !is_beside;
    workspace_.navigation.show(tab);
    request_redraw();
}

void HostPanels::draw(std::size_t index) {
    std::string& error = errors_[index];
    if (!error.empty()) {
        paragraph("This panel failed: " + error, palette().danger);
        if (button("Try again")) error.clear();
        return;
    }
    ImGuiErrorRecoveryState before;
    ImGui::ErrorRecoveryStoreState(&before);
    try {
        workspace_.host.panels[index].draw();
    } catch (const std::exception& failure) {
        bool& asserts = ImGui::GetIO().ConfigErrorRecoveryEnableAssert;
        const bool asserted = std::exchange(asserts, false);
        ImGui::ErrorRecoveryTryToRecoverState(&before);
        asserts = asserted;
        error = failure.what();
        workspace_.log.add(LogLevel::error, 0, workspace_.host.panels[index].title + " failed: " + error);
    }
}

}  // namespace tw::ui
