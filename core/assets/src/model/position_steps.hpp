#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "model/rest_pose.hpp"

namespace tw::gltf {

/// How finely one accessor's positions are rounded, as exponents of two.
struct PositionSteps {
    /// For each coordinate.
    std::vector<std::int8_t> exponents;
    /// For most of them, along the longest side.
    std::int8_t usual = 0;
};

/// Chooses the steps for each accessor of positions that can be rounded. Equal positions get equal steps, so they stay
/// equal. Small triangles get finer ones, and so do the open edges that another mesh meets or may meet, and surfaces
/// that lie just over each other.
[[nodiscard]] std::map<std::size_t, PositionSteps> choose_position_steps(const Document& document, const RestPose& pose,
                                                                         Packer& packer, Work& work);

}  // namespace tw::gltf
