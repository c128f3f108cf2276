#pragma once

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

// Hidden colour is the colour of pixels whose alpha is 0. A GPU filters it into their visible neighbours, so the black
// that most editors leave there shows as a dark fringe. All of this is for colour: in data, alpha hides nothing.

namespace tw {

/// Whether the image has hidden pixels, and they all have one colour. Colour that varies may be there on purpose.
[[nodiscard]] bool has_flat_hidden_color(const Image& image, Work& work);

/// Gives every hidden pixel the colour of the visible ones nearest to it. Alpha and visible pixels stay as they are,
/// and so does an image with nothing visible. The result is the same with any number of workers.
void spread_visible_color(Image& image, Work& work);

/// Spreads the visible colour if the hidden colour is flat, and returns whether it was.
bool fill_hidden_color(Image& image, Work& work);

}  // namespace tw
