#pragma once

// The views of one file and of two. Each fills what is left of the window, and leaves the canvas's controls to its
// caller.

#include "canvas.hpp"
#include "previewed_file.hpp"

namespace tw::ui::browser {

/// The picture or the waveform with the facts below it or, given the width, beside it.
void draw_preview(const Shown& file, Canvas& canvas, bool take_focus);

/// Two pictures under a wipe, with both sizes. Other kinds of file go side by side.
void draw_comparison(const Shown& before, const Shown& after, Canvas& canvas, bool take_focus);

}  // namespace tw::ui::browser
