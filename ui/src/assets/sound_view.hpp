#pragma once

#include <memory>
#include <span>
#include <vector>

#include <imgui_internal.h>

#include <tickwork/ui/previews.hpp>

#include "background.hpp"
#include "surface.hpp"

namespace tw::ui::browser {

/// A sound to play and seek in, or a source and its result to switch between.
class SoundView {
public:
    SoundView(Runner& runner, Previews& previews) : previews_(previews), aligning_(runner) {}

    /// `before` may be null. With it, both are on one timeline, on which the same moment has the same place.
    void draw(const SoundPreview& subject, const SoundPreview* before, ImVec2 size, bool take_focus);
    /// Playing stops in a frame that drew no sound.
    void end_frame();

private:
    using Sounds = std::span<const SoundPreview* const>;

    void take(Sounds sounds);
    Task<> align(fs::path before, fs::path after);
    void rewind();
    void draw_controls(float width);
    void steer(const Surface& surface, const ImRect& area);
    void draw_sounds(Sounds sounds, const ImRect& area) const;
    void draw_playhead(const Surface& surface, const ImRect& area) const;
    void toggle_playing();
    void send();

    Previews& previews_;
    std::unique_ptr<SoundPlayer> player_;  ///< Made for the first sound.
    Playlist playlist_;
    Playlist sent_;
    double offset_ = 0;  ///< Where the result begins in its source, in seconds.
    bool is_drawn_ = false;
    JobSlot aligning_;
};

}  // namespace tw::ui::browser
