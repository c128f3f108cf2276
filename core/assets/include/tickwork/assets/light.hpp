#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/base/work.hpp>

// Between integers, whose colour is sRGB, and floats, whose colour is linear light. Alpha is only ever scaled.
// The results are the same bytes on every processor.

namespace tw {

/// Returns integer colour as floats.
[[nodiscard]] Image to_light(const Image& srgb_color, Work& work);

struct ValueRange {
    float least = 0;
    float most = 0;
};

[[nodiscard]] inline ValueRange joined(ValueRange a, ValueRange b) {
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

/// The range of each channel of a float image.
[[nodiscard]] std::array<ValueRange, 4> channel_ranges(const Image& floats, Work& work);

/// The range of all its channels but alpha.
[[nodiscard]] ValueRange color_range(const Image& floats, Work& work);

/// The same for colour as it shows, which is multiplied by alpha.
[[nodiscard]] ValueRange shown_range(const Image& floats, Work& work);

/// Whether a channel other than alpha is below 0 or above 1, by more than lossy compression would put it there.
/// False for integers.
[[nodiscard]] bool exceeds_unit_range(const Image& image, Work& work);
[[nodiscard]] bool exceeds_unit_range(ValueRange range);

/// How floats become integers.
struct Toning {
    enum class Curve {
        /// Clamps to 0 to 1, for data and normals.
        none,
        /// Clamps, and encodes as sRGB.
        srgb,
        /// Leaves a pixel alone while no channel is above 0.6. A brighter one is scaled down, so it keeps its hue,
        /// and fades to white as it grows. Then as `srgb`. This is the shoulder of Khronos's PBR Neutral curve.
        tone_map,
    };

    Curve curve = Curve::none;
    /// Multiplies each channel but alpha first.
    float gain = 1;
};

/// Colour is tone-mapped only if it is clearly above 1 somewhere.
[[nodiscard]] Toning::Curve curve_for(Role role, ValueRange range);

/// Returns a float image as integers of `type`.
[[nodiscard]] Image to_integers(const Image& floats, const Toning& toning, ImageSample type, Work& work);

/// Turns a float texture into integers of `type`, by `curve_for` its role. Returns a sentence for the user, which
/// is empty for data and normals that lost no values. An integer texture stays as it is, with no sentence.
std::string to_integers(Texture& texture, ImageSample type, Work& work);
/// The same for the faces of a cube, which get one curve.
std::string to_integers(std::span<Texture> textures, ImageSample type, Work& work);

}  // namespace tw
