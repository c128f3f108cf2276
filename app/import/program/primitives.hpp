#pragma once

#include <cstdint>
#include <vector>

#include "scene.hpp"

namespace tw {

/// The faces of a mesh that have one material and one way of being drawn.
struct Primitive {
    std::uint32_t surface = 0;
    /// 1 for points, 2 for lines and 3 for triangles.
    std::uint32_t face_size = 3;
    /// For each vertex, a corner of the mesh that has its values.
    std::vector<std::uint32_t> vertices;
    std::vector<std::uint32_t> indices;
};

/// Makes a mesh's values what glTF requires: normals and tangents of unit length, v pointing down, and colours in
/// linear light from 0 to 1. Throws if a point is not a number.
void restate_for_gltf(Mesh& mesh);

/// Corners become one vertex if they are equal, and bones and shapes can't part them.
[[nodiscard]] std::vector<Primitive> make_primitives(const Mesh& mesh);

/// Works out how the shapes of a mesh move its corners.
class ShapeOffsets {
public:
    explicit ShapeOffsets(const Mesh& mesh);

    /// Chooses the shape that the other two functions answer for.
    void select(const Shape& shape);
    [[nodiscard]] Float3 position(std::uint32_t corner) const { return to_floats(offsets_[mesh_.corners[corner]]); }
    /// The mesh must have normals.
    [[nodiscard]] Float3 normal(std::uint32_t corner) const;

private:
    [[nodiscard]] std::vector<Vec3> smooth_normals(const std::vector<Vec3>& points) const;

    const Mesh& mesh_;
    /// For each corner. Those with the same point and normal are in one group, and are shaded as one.
    std::vector<std::uint32_t> groups_;
    std::size_t group_count_ = 0;
    std::vector<Vec3> rest_normals_;
    std::vector<Vec3> offsets_;
    /// By point if the shape has its own, and otherwise by group.
    std::vector<Vec3> normal_offsets_;
    bool has_own_normals_ = false;
};

}  // namespace tw
