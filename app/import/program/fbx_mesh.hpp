#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "fbx_rig.hpp"
#include "scene.hpp"

namespace tw::fbx {

/// Reads a "Geometry" as it is stored. `surfaces` stand for the materials of the model that shows it.
[[nodiscard]] Mesh read_mesh(const Object& geometry, std::span<const std::uint32_t> surfaces, Scene& scene);

/// Moves a mesh and its shapes, and keeps the outside of each face outside.
void transform_mesh(Mesh& mesh, const Transform& transform);

/// Gives the mesh its influences, if the geometry has a skin. Points that no bone moves are given one more joint
/// than the skin has, which the caller adds.
[[nodiscard]] std::optional<Skin> read_skin(const Object& geometry, const Rig& rig, Mesh& mesh, Scene& scene);

/// One slider of a blend shape, which passes through one shape or several.
struct ShapeChannel {
    const Object* object = nullptr;
    /// Where it stands at rest.
    double percent = 0;
    /// For each shape, the percentage at which it is shown in full.
    std::vector<double> peaks;

    /// Appends the weight of each shape.
    void weigh(double position, std::vector<float>& weights) const;
};

/// Gives the mesh its shapes, channel after channel.
[[nodiscard]] std::vector<ShapeChannel> read_shapes(const File& file, const Object& geometry, Mesh& mesh);

}  // namespace tw::fbx
