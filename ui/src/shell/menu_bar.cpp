#include "shell/menu_bar.hpp"

#include <algorithm>
#include <vector>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

/// Draws the entries `depth` menus down. A submenu stands where its first command does.
void draw_entries(std::vector<const MenuEntry*> entries, std::size_t depth, MenuBarResult& result) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const MenuEntry& entry = *entries[index];
        if (entry.starts_section && index != 0 && depth != 0) ImGui::Separator();
        if (entry.menu.size() == depth) {
            ImGui::PushID(static_cast<int>(index));
            if (menu_item(entry.label, entry.shortcut, entry.checked, entry.enabled)) result.chosen = &entry;
            tooltip(entry.help);
            ImGui::PopID();
            continue;
        }
        const std::string& name = entry.menu[depth];
        const auto elsewhere = [&](const MenuEntry* other) {
            return other->menu.size() == depth || other->menu[depth] != name;
        };
        const auto moved = std::stable_partition(entries.begin() + index + 1, entries.end(), elsewhere);
        std::vector<const MenuEntry*> inside = {&entry};
        inside.insert(inside.end(), moved, entries.end());
        entries.erase(moved, entries.end());
        if (!begin_menu(name)) continue;
        if (depth == 0 && ImGui::IsWindowAppearing()) result.opened = name;
        draw_entries(std::move(inside), depth + 1, result);
        ImGui::EndMenu();
    }
}

const MenuEntry* by_shortcut(std::span<const MenuEntry> entries) {
    if (ImGui::GetTopMostPopupModal() != nullptr) return nullptr;
    const MenuEntry* chosen = nullptr;
    for (const MenuEntry& entry : entries) {
        if (entry.shortcut == 0 || !entry.enabled || (entry.yields_to_typing && ImGui::GetIO().WantTextInput)) continue;
        if (ImGui::Shortcut(entry.shortcut, ImGuiInputFlags_RouteGlobal | ImGuiInputFlags_RouteOverActive |
                                                ImGuiInputFlags_RouteOverFocused)) {
            chosen = &entry;
        }
    }
    if (chosen != nullptr) ImGui::ClosePopupsExceptModals();
    return chosen;
}

/// A label may change, as Undo's does, while its shortcut stays.
std::string key_of(const MenuEntry& entry) {
    if (entry.shortcut != 0) return std::to_string(entry.shortcut);
    std::string key = entry.label;
    for (const std::string& menu : entry.menu) key += '\n' + menu;
    return key;
}

}  // namespace

MenuBarResult MenuBar::draw(std::span<const MenuEntry> entries) {
    MenuBarResult result{.chosen = by_shortcut(entries)};
    if (!ImGui::BeginMenuBar()) return result;
    {
        const Group group("Menu");
        std::vector<const MenuEntry*> all;
        for (const MenuEntry& entry : entries) all.push_back(&entry);
        if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) when_opened_.clear();
        if (!when_opened_.empty())
            std::ranges::stable_partition(
                all, [&](const MenuEntry* entry) { return when_opened_.contains(key_of(*entry)); });
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.9F), em(0.5F)));
        draw_entries(std::move(all), 0, result);
        ImGui::PopStyleVar();
        if (!result.opened.empty() && when_opened_.empty())
            std::ranges::transform(entries, std::inserter(when_opened_, when_opened_.end()), key_of);

        constexpr std::string_view search = "Search   Ctrl+P";
        ImGui::SetCursorPosX(
            std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - button_width(search) - em(0.25F)));
        result.search_pressed = chip(search, false);
    }
    ImGui::EndMenuBar();
    return result;
}

}  // namespace tw::ui
