#pragma once

#include <tickwork/ui/previews.hpp>

namespace tw::ui::browser {

/// A preview's text as numbered lines to scroll through. It fills what is left of the window, which keeps its place.
void draw_text_view(const Preview& preview, bool take_focus);

}  // namespace tw::ui::browser
