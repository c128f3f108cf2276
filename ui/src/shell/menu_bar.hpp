#pragma once

#include <span>
#include <string_view>

#include "shell/menu_entry.hpp"

namespace tw::ui {

struct MenuBarResult {
    const MenuEntry* chosen = nullptr;  ///< By a click or by its shortcut.
    std::string_view opened;            ///< A menu of the bar that opened in this frame.
    bool search_pressed = false;
};

/// Draws the entries as the current window's menu bar, and listens for their shortcuts.
[[nodiscard]] MenuBarResult draw_menu_bar(std::span<const MenuEntry> entries);

}  // namespace tw::ui
