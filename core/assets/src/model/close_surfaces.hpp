#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/rest_pose.hpp"

namespace tw::gltf {

/// Triangles, as a node shows them.
struct PlacedTriangles {
    std::span<const std::array<std::uint32_t, 3>> corners;
    Transform placement;
    /// The longest step that their points are to be rounded by, before the placement.
    double step = 0;
};

/// Finds the triangles that lie just over those of another surface, as a poster does on a wall. A surface is all that
/// shared points join. Returns for each point the longest step that keeps over half of such gaps, or else infinity.
[[nodiscard]] std::vector<float> steps_to_keep_gaps(std::span<const float> coordinates,
                                                    std::span<const PlacedTriangles> all, Work& work);

}  // namespace tw::gltf
