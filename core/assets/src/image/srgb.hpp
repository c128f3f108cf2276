#pragma once

#include <cmath>

namespace tw {

// The exact sRGB curves, for values from 0 up.

[[nodiscard]] inline double srgb_to_light(double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

[[nodiscard]] inline double light_to_srgb(double light) {
    return light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

}  // namespace tw
