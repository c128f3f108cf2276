#pragma once

// The arithmetic that the sample's pictures and sounds are made of.

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tw::sample {

/// sRGB, from 0 to 1.
struct Rgb {
    float red = 0;
    float green = 0;
    float blue = 0;
};

[[nodiscard]] constexpr Rgb rgb(std::uint32_t hex) {
    return {(hex >> 16) / 255.F, (hex >> 8 & 255) / 255.F, (hex & 255) / 255.F};
}
[[nodiscard]] inline Rgb operator*(Rgb color, float gain) {
    return {color.red * gain, color.green * gain, color.blue * gain};
}

[[nodiscard]] inline float mix(float from, float to, float amount) { return from + (to - from) * amount; }
[[nodiscard]] inline Rgb mix(Rgb from, Rgb to, float amount) {
    return {mix(from.red, to.red, amount), mix(from.green, to.green, amount), mix(from.blue, to.blue, amount)};
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may lie on either side of it.
[[nodiscard]] inline float ramp(float from, float to, float value) {
    const float t = std::clamp((value - from) / (to - from), 0.F, 1.F);
    return t * t * (3 - 2 * t);
}

[[nodiscard]] inline float length(float x, float y) { return std::sqrt(x * x + y * y); }
[[nodiscard]] inline int floor_of(float value) { return static_cast<int>(std::floor(value)); }
[[nodiscard]] inline float fraction_of(float value) { return value - floor_of(value); }

[[nodiscard]] inline std::uint8_t to_byte(float value) {
    return static_cast<std::uint8_t>(std::clamp(value * 256, 0.F, 255.F));
}

/// From 0 to 1, and always the same for the same arguments.
[[nodiscard]] inline float random_at(int x, int y, int seed) {
    std::uint32_t bits = x * 0x8DA6B343U + y * 0xD8163841U + seed * 0xCB1AB31FU;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    bits = (bits ^ bits >> 12) * 0x297A2D39U;
    return (bits >> 8) / 16777216.F;
}

/// Cloudy noise from 0 to 1, around 0.5, that repeats whenever `u` or `v` passes 1. Its coarsest layer has
/// `across` by `down` cells, both powers of two, and each further layer is twice as fine.
[[nodiscard]] inline float noise(float u, float v, int across, int down, int layers, int seed) {
    float sum = 0;
    float total = 0;
    float weight = 1;
    for (int layer = 0; layer < layers; ++layer, across *= 2, down *= 2, weight *= 0.58F) {
        const float x = u * across + layer * 0.37F;
        const float y = v * down + layer * 0.61F;
        const int column = floor_of(x);
        const int row = floor_of(y);
        const auto corner = [&](int right, int below) {
            return random_at((column + right) & (across - 1), (row + below) & (down - 1), seed * 16 + layer);
        };
        const float s = ramp(0, 1, x - column);
        sum +=
            weight * mix(mix(corner(0, 0), corner(1, 0), s), mix(corner(0, 1), corner(1, 1), s), ramp(0, 1, y - row));
        total += weight;
    }
    return sum / total;
}

}  // namespace tw::sample
