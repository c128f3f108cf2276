#pragma once

#include <imgui_internal.h>

#include <tickwork/ui/previews.hpp>

namespace tw::ui::browser {

/// Paints a sound's channels and its loop across `area`, as far as it has been measured.
void draw_waveform(const SoundPreview& sound, const ImRect& area, bool is_heard, bool is_looping);

}  // namespace tw::ui::browser
