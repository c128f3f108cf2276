#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "shell/menu_entry.hpp"

namespace tw::ui {

struct MenuBarResult {
    const MenuEntry* chosen = nullptr;  ///< By a click or by its shortcut.
    std::string_view opened;            ///< A menu of the bar that opened in this frame.
    bool search_pressed = false;
};

/// Draws the entries as the current window's menu bar, and listens for their shortcuts.
/// Entries that come while a menu is open, as scripts' do, go last, so that none moves under the pointer.
class MenuBar {
public:
    [[nodiscard]] MenuBarResult draw(std::span<const MenuEntry> entries);

private:
    std::set<std::string> when_opened_;  ///< The entries that there were then. It is empty while no menu is open.
};

}  // namespace tw::ui
