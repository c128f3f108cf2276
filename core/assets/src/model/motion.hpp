#pragma once

#include <cstddef>
#include <vector>

#include "model/packer.hpp"

namespace tw::gltf {

enum class Path { translation, rotation, scale, weights, other };

/// What a channel drives. Only one that isn't `other` has a node.
[[nodiscard]] Path path_of(const Json& channel);
[[nodiscard]] std::size_t node_of(const Json& channel);

/// The extremes of a node, at rest and in every animation. Lengths are in its parent's space.
struct Motion {
    /// Some animation takes its transform from its rest.
    bool is_moved = false;
    double scale = 0;   ///< Along any axis.
    double offset = 0;  ///< From its parent.
    double travel = 0;  ///< From its place at rest.
    double weight = 1;  ///< Of any morph target. It is at least 1, which code may set.
};

/// By node.
[[nodiscard]] std::vector<Motion> find_motions(const Document& document, Packer& packer, Work& work);

}  // namespace tw::gltf
