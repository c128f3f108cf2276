#pragma once

#include <string_view>

#include <imgui.h>

namespace tw::ui {

/// Reads keys as a menu shows them, in any letter case: "Ctrl+Shift+M", "Alt+F5". Gives 0 for anything else.
[[nodiscard]] ImGuiKeyChord parse_shortcut(std::string_view text);

/// Whether panes and forms need these keys, to move about, to choose or to select.
[[nodiscard]] bool is_used_in_panes(ImGuiKeyChord keys);
/// Whether a text field needs them while it has the keyboard.
[[nodiscard]] bool is_used_in_typing(ImGuiKeyChord keys);

}  // namespace tw::ui
