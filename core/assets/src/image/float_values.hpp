#pragma once

#include <array>
#include <cstdint>

#include "image/decoders.hpp"

namespace tw {

/// Replaces each infinity by the largest or smallest finite value of its channel, and each NaN by the mean of its
/// finite neighbours to the left and right, or 0. Notes how many there were. It leaves integers alone.
void replace_non_finite(Decoded& decoded, Work& work);

/// By rows.
using ColorMatrix = std::array<std::array<double, 3>, 3>;

inline constexpr ColorMatrix xyz_to_srgb = {{{3.2409699419, -1.5373831776, -0.4986107603},
                                             {-0.9692436363, 1.8759675015, 0.0415550574},
                                             {0.0556300797, -0.2039769589, 1.0569715142}}};

/// The nearest finite float.
[[nodiscard]] float to_finite(double value);

/// For a float image of 3 or 4 channels. The results are finite.
void multiply_colors(Image& image, const ColorMatrix& matrix, Work& work);

/// Widens floats of 16, 24 or 64 bits, in the processor's byte order, to ones of 32.
void unpack_floats(const std::uint8_t* values, int bits, float* floats, int count);

}  // namespace tw
