#pragma once

#include <imgui.h>

#include <tickwork/ui/settings.hpp>

namespace tw::ui {

/// Every colour of the editor. All are opaque: blending is what a software renderer pays most for.
struct Palette {
    ImU32 pane;    ///< Behind everything. The window is cleared to it, so panes paint no background.
    ImU32 bar;     ///< Menu bar, tab strips, status bar.
    ImU32 raised;  ///< Menus, dialogs, toasts.
    ImU32 well;    ///< Text fields, the track of a bar, the ground behind a picture.
    ImU32 control;
    ImU32 border;
    ImU32 hover;
    ImU32 selection;
    ImU32 text;
    ImU32 muted;
    ImU32 accent;
    ImU32 on_accent;
    ImU32 success;
    ImU32 warning;
    ImU32 danger;
};

[[nodiscard]] const Palette& palette_of(Theme theme);
/// The palette of the current `Context`.
[[nodiscard]] const Palette& palette();

/// Dear ImGui's style in this theme, with every size multiplied by `scale`.
[[nodiscard]] ImGuiStyle make_style(Theme theme, float scale);

/// `count` times the height of a line of text, in whole pixels. All sizes derive from it, so they follow the scale.
[[nodiscard]] float em(float count = 1);

/// The colour `amount` of the way from one to the other.
[[nodiscard]] ImU32 mix(ImU32 from, ImU32 to, float amount);

}  // namespace tw::ui
