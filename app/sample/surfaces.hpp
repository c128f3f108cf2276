#pragma once

#include "procedural.hpp"

namespace tw::sample {

/// One point of a material.
struct Surface {
    Rgb color;
    float height = 0;  ///< In hundredths of the texture's side.
    float roughness = 0.5F;
    float metallic = 0;
};

[[nodiscard]] inline Surface mix(const Surface& from, const Surface& to, float amount) {
    return {mix(from.color, to.color, amount), mix(from.height, to.height, amount),
            mix(from.roughness, to.roughness, amount), mix(from.metallic, to.metallic, amount)};
}

// Each tiles, with `u` and `v` from 0 to 1.
[[nodiscard]] Surface bricks(float u, float v);
[[nodiscard]] Surface cobbles(float u, float v);
[[nodiscard]] Surface planks(float u, float v);
[[nodiscard]] Surface glazed_tiles(float u, float v);
[[nodiscard]] Surface painted_panels(float u, float v);
[[nodiscard]] Surface hammered_copper(float u, float v);

}  // namespace tw::sample
