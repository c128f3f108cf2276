#include "shell/menu_bar.hpp"

#include <algorithm>
#include <vector>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

/// Draws the entries `depth` menus down. A submenu stands where its first command does.
void draw_entries(std::vector<const Command*> commands, std::size_t depth, MenuBarResult& result) {
    for (std::size_t index = 0; index < commands.size(); ++index) {
        const Command& command = *commands[index];
        if (command.starts_section && index != 0 && depth != 0) ImGui::Separator();
        if (command.menu.size() == depth) {
            ImGui::PushID(static_cast<int>(index));
            if (menu_item(command.label, command.shortcut, command.checked, command.enabled)) result.chosen = &command;
            tooltip(command.help);
            ImGui::PopID();
            continue;
        }
        const std::string& name = command.menu[depth];
        const auto elsewhere = [&](const Command* other) {
            return other->menu.size() == depth || other->menu[depth] != name;
        };
        const auto moved = std::stable_partition(commands.begin() + index + 1, commands.end(), elsewhere);
        std::vector<const Command*> inside = {&command};
        inside.insert(inside.end(), moved, commands.end());
        commands.erase(moved, commands.end());
        if (!begin_menu(name)) continue;
        if (depth == 0 && ImGui::IsWindowAppearing()) result.opened = name;
        draw_entries(std::move(inside), depth + 1, result);
        ImGui::EndMenu();
    }
}

const Command* by_shortcut(std::span<const Command> commands) {
    if (ImGui::GetTopMostPopupModal() != nullptr) return nullptr;
    const Command* chosen = nullptr;
    for (const Command& command : commands) {
        if (command.shortcut == 0 || !command.enabled) continue;
        if (ImGui::Shortcut(command.shortcut, ImGuiInputFlags_RouteGlobal | ImGuiInputFlags_RouteOverActive |
                                                  ImGuiInputFlags_RouteOverFocused)) {
            chosen = &command;
        }
    }
    if (chosen != nullptr) ImGui::ClosePopupsExceptModals();
    return chosen;
}

}  // namespace

MenuBarResult draw_menu_bar(std::span<const Command> commands) {
    MenuBarResult result{.chosen = by_shortcut(commands)};
    if (!ImGui::BeginMenuBar()) return result;
    {
        const Group group("Menu");
        std::vector<const Command*> all;
        for (const Command& command : commands) all.push_back(&command);
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.9F), em(0.5F)));
        draw_entries(std::move(all), 0, result);
        ImGui::PopStyleVar();

        constexpr std::string_view search = "Search   Ctrl+P";
        ImGui::SetCursorPosX(
            std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - button_width(search) - em(0.25F)));
        result.search_pressed = chip(search, false);
    }
    ImGui::EndMenuBar();
    return result;
}

}  // namespace tw::ui
