#pragma once

#include "image/decoders.hpp"

namespace tw {

/// The most that deflate shrinks data.
inline constexpr int best_deflate_ratio = 1032;

/// Sets the profile and the orientation from a PNG's chunks, wherever they are, and refuses an animation.
/// It leaves a file that is cut short, and checksums, to libpng. The source's position stays.
void read_png_tags(Source& source, Decoded& decoded);

}  // namespace tw
