#pragma once

#include <algorithm>
#include <array>
#include <cmath>

// What FBX's and OBJ's classic materials have in common.

namespace tw {

[[nodiscard]] inline std::array<double, 3> scaled(const std::array<double, 3>& color, double factor) {
    return {color[0] * factor, color[1] * factor, color[2] * factor};
}

/// The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
[[nodiscard]] inline double phong_roughness(double exponent) {
    return std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0) + 2)));
}

/// Undoes what Blender does to a roughness. `smoothest` is the exponent that it writes for 0.
[[nodiscard]] inline double blender_roughness(double exponent, double smoothest) {
    return 1 - std::sqrt(std::clamp(exponent / smoothest, 0.0, 1.0));
}

/// Programs start a highlight's colour at half, which stands for the usual reflectance.
[[nodiscard]] inline std::array<double, 3> phong_specular(const std::array<double, 3>& color) {
    return {std::min(2 * color[0], 1.0), std::min(2 * color[1], 1.0), std::min(2 * color[2], 1.0)};
}

}  // namespace tw
