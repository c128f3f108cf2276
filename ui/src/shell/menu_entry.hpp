#pragma once

#include <functional>
#include <string>
#include <vector>

#include <imgui.h>

#include <tickwork/tool/command.hpp>

namespace tw::ui {

/// Something that the user can ask for. The menus, the palette and the shortcuts all come from one list of these.
struct MenuEntry {
    std::vector<std::string> menu;  ///< The menus above it, outermost first.
    std::string label;
    std::function<void()> run;
    ImGuiKeyChord shortcut = 0;
    bool enabled = true;
    bool checked = false;
    bool starts_section = false;  ///< A line is drawn before it, or before the submenu that it is the first of.
    std::string help;
    const Command* command = nullptr;  ///< The one that it starts, if any.
    bool yields_to_typing = false;     ///< Its shortcut is off while a text field has the keyboard.
};

}  // namespace tw::ui
