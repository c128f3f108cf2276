#pragma once

#include <span>
#include <string_view>

#include "shell/command.hpp"

namespace tw::ui {

struct MenuBarResult {
    const Command* chosen = nullptr;  ///< By a click or by its shortcut.
    std::string_view opened;          ///< A menu of the bar that opened in this frame.
    bool search_pressed = false;
};

/// Draws the commands as the current window's menu bar, and listens for their shortcuts.
[[nodiscard]] MenuBarResult draw_menu_bar(std::span<const Command> commands);

}  // namespace tw::ui
