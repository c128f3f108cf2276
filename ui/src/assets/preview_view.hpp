#pragma once

// The views of one file and of two. Each fills what is left of the window, and leaves the canvas's controls to its
// caller.

#include "canvas.hpp"
#include "model_view.hpp"
#include "previewed_file.hpp"
#include "sound_view.hpp"

namespace tw::ui::browser {

/// A view for each kind of content, with what the user has set in it.
struct Views {
    Views(Runner& runner, Previews& previews) : canvas(runner), sound(runner, previews), model(runner) {}

    /// Call it once in each frame, after drawing.
    void end_frame() {
        sound.end_frame();
        model.end_frame();
    }

    Canvas canvas;
    SoundView sound;
    ModelView model;
};

/// The content with the facts below it or, given the width, beside it.
void draw_preview(const Shown& file, Views& views, bool take_focus);

/// Two pictures under a wipe, two models under one camera, or two sounds on one timeline.
/// Other kinds of file go side by side.
void draw_comparison(const Shown& before, const Shown& after, Views& views, bool take_focus);

}  // namespace tw::ui::browser
