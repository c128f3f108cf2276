#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "model/motion.hpp"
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

/// How large a node and what it carries can get, in any animation. Lengths are in the model's space.
struct Extent {
    double scale = 1;
    /// From the node to the farthest vertex that moves with it.
    double reach = 0;
    /// The sum of how far it and the nodes above it are moved.
    double travel = 0;
    /// The size, at rest, of the thing that it moves: for a joint, mostly its whole skin. Zero if there is none.
    double thing = 0;
    /// How far its morph targets move a vertex for each unit of weight, as a share of its mesh's longest side.
    double morph = 0;
};

/// Where a model's parts are before any animation, and how far they go. It tells how far an error in a number moves a
/// vertex.
struct RestPose {
    Hierarchy hierarchy;
    std::vector<Transform> world;  ///< By node.
    /// For each node, the bounds of all that moves with it: meshes, and the vertices of skins.
    std::vector<Box> carried;
    std::vector<Motion> motions;
    std::vector<Extent> extents;
    /// Whether 8 bits for skin weights move no vertex too far.
    bool has_coarse_weights = true;
};

/// Call it before anything is put in the packer.
[[nodiscard]] RestPose find_rest_pose(const Document& document, Packer& packer, Work& work);

}  // namespace tw::gltf
