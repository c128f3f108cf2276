#pragma once

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

// A GPU blends what it has read. From a texture that is tagged sRGB it reads linear light, so with `srgb` the colours
// are multiplied in linear light. Otherwise the stored values are.

namespace tw {

/// Returns a copy whose colours are multiplied by alpha.
[[nodiscard]] Image premultiplied(const Image& image, bool srgb, Work& work);

/// Undoes that, as far as rounding allows.
void unpremultiply(Image& image, bool srgb, Work& work);

}  // namespace tw
