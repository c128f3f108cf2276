#include "shell/host_panels.hpp"

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

std::vector<Page> HostPanels::pages(bool beside_assets) {
    const auto& moved = workspace_.settings.layout.panels_beside;
    std::vector<Page> pages;
    for (std::size_t index = 0; index < workspace_.host.panels.size(); ++index) {
        const ExtraPanel& panel = workspace_.host.panels[index];
        const auto choice = moved.find(panel.title);
        if ((choice != moved.end() ? choice->second : panel.is_beside_assets) != beside_assets) continue;
        pages.push_back({.tab = extra_tab(index),
                         .title = panel.title,
                         .draw = [this, index] { draw(index); },
                         .draw_actions = [this, index, beside_assets] { draw_move_button(index, beside_assets); }});
    }
    return pages;
}

void HostPanels::draw_move_button(std::size_t index, bool is_beside) {
    if (!icon_button(Icon::columns, "Show beside Assets", is_beside)) return;
    workspace_.settings.layout.panels_beside[workspace_.host.panels[index].title] = !is_beside;
    workspace_.navigation.show(extra_tab(index));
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
