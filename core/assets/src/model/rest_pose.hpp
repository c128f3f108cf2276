#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "model/nodes.hpp"
#include "model/packer.hpp"

namespace tw::gltf {

using scene::Transform;
using scene::Vec3d;

[[nodiscard]] inline double length(Vec3d vector) { return std::sqrt(dot(vector, vector)); }
/// The most that it lengthens one of the axes.
[[nodiscard]] double largest_scale(const Transform& transform);
[[nodiscard]] inline Vec3d point_at(std::span<const float> coordinates, std::size_t index) {
    return {coordinates[index * 3], coordinates[index * 3 + 1], coordinates[index * 3 + 2]};
}

struct Box {
    static constexpr double far = std::numeric_limits<double>::infinity();

    Vec3d low{far, far, far};
    Vec3d high{-far, -far, -far};

    [[nodiscard]] bool is_empty() const { return low.x > high.x; }
    [[nodiscard]] Vec3d sides() const { return is_empty() ? Vec3d{} : high - low; }
    [[nodiscard]] double longest_side() const;
    /// From a point to the corner that is farthest from it.
    [[nodiscard]] double farthest_from(Vec3d point) const;

    /// A point that isn't finite is passed over.
    void add(Vec3d point);
    void add(const Box& box, const Transform& transform = {});
};

/// Where a model's parts are before any animation. It tells how far an error in a number moves a vertex.
struct RestPose {
    Hierarchy hierarchy;
    std::vector<Transform> world;  ///< By node.
    /// For each node, the bounds of all that moves with it: meshes, and the vertices of skins.
    std::vector<Box> carried;
    /// Whether 8 bits for skin weights move no vertex too far.
    bool has_coarse_weights = true;
};

/// Call it before anything is put in the packer.
[[nodiscard]] RestPose find_rest_pose(const Document& document, Packer& packer, Work& work);

}  // namespace tw::gltf
