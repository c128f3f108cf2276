#pragma once

#include <imgui.h>

namespace tw::ui {

enum class Icon {
    chevron_right,
    chevron_down,
    arrow_up,
    close,
    check,
    plus,
    minus,
    pause,
    play,
    retry,
    more,
    search,
    folder,
    file,
    image,
    sound,
    model,
    grid,
    list,
    fit,
    warning,
    help,
    columns,
};

/// Draws an icon into the current window, in a square of `size` around `centre`. One line of text high is `em()`.
void draw_icon(Icon icon, ImVec2 centre, float size, ImU32 colour);

}  // namespace tw::ui
