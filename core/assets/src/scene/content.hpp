#pragma once

// What a scene and a pose hold. Every index in them has been checked.

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <tickwork/assets/model_scene.hpp>

#include "scene/texture_map.hpp"
#include "scene/vectors.hpp"

namespace tw::scene {

/// An accessor's values, as a shader sees them.
struct Values {
    std::span<const float> all;
    std::size_t width = 1;

    [[nodiscard]] bool empty() const { return all.empty(); }
    [[nodiscard]] std::size_t count() const { return all.size() / width; }
    [[nodiscard]] const float* at(std::size_t index) const { return all.data() + index * width; }
    [[nodiscard]] Vec3 vector(std::size_t index) const { return {at(index)[0], at(index)[1], at(index)[2]}; }
};

[[nodiscard]] inline bool is_finite(const Values& values) {
    return std::ranges::all_of(values.all, [](float value) { return std::isfinite(value); });
}

enum class AlphaMode { opaque, mask, blend };

/// The textures that a material can have.
enum class Slot { color, metal_rough, normal, occlusion, emissive, specular, specular_color, coat, transmission };
inline constexpr std::size_t slot_count = 9;

struct Material {
    Vec3 color{1, 1, 1};
    float alpha = 1;
    float metallic = 1;
    float roughness = 1;
    float normal_scale = 1;
    float occlusion_strength = 1;
    Vec3 emissive;
    Vec3 reflectance{0.04F, 0.04F, 0.04F};  ///< Of what isn't metal, head on.
    float specular = 1;
    float coat = 0;
    float coat_roughness = 0;
    float transmission = 0;
    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5;
    bool double_sided = false;
    bool unlit = false;
    /// The alpha of the specular colour's texture is glossiness.
    bool has_glossiness = false;
    std::array<TextureMap, slot_count> maps;

    [[nodiscard]] const TextureMap& map(Slot slot) const { return maps[static_cast<std::size_t>(slot)]; }
    [[nodiscard]] bool is_translucent() const { return alpha_mode == AlphaMode::blend || transmission > 0; }
};

/// What skins and morphs move. Any but a primitive's own positions may be empty.
struct Geometry {
    Values positions;
    Values normals;
    Values tangents;
};

struct Influences {
    Values joints;
    Values weights;
};

/// Every vertex is in use.
struct Primitive {
    std::size_t corners = 3;  ///< Of each element: 1 for points, 2 for lines, 3 for triangles.
    std::vector<std::uint32_t> indices;
    Geometry geometry;
    Values colors;
    std::array<Values, uv_sets> uvs;
    std::vector<Influences> influences;
    std::size_t joints_needed = 0;
    std::vector<Geometry> targets;
    const Material* material = nullptr;
};

struct Mesh {
    std::vector<Primitive> primitives;
    std::size_t targets = 0;
};

struct Skin {
    std::vector<std::size_t> joints;
    Values inverse_binds;  ///< It may be empty.
};

/// What an animation can change of a node.
struct NodeState {
    Placement placement;
    std::optional<Transform> matrix;  ///< It stands in for the placement.
    std::vector<double> weights;
    bool visible = true;
};

struct Node {
    NodeState rest;
    std::optional<std::size_t> parent;
    const Mesh* mesh = nullptr;  ///< Null if it has none, or is not in the scene.
    std::optional<std::size_t> skin;
    std::vector<Transform> instances;  ///< Each copy of the mesh.
};

struct Channel {
    enum class Property { translation, rotation, scale, weights, visible };
    enum class Interpolation { step, linear, cubic };

    std::size_t node = 0;
    Property property = Property::translation;
    Interpolation interpolation = Interpolation::linear;
    std::span<const float> times;
    std::span<const float> values;
    std::size_t width = 0;  ///< How many values make one.
};

struct Content {
    std::deque<std::vector<float>> values;  ///< What every `Values` points into.
    std::deque<MipChain> images;
    std::deque<Material> materials;
    std::deque<Mesh> meshes;
    std::vector<Skin> skins;
    std::vector<Node> nodes;
    std::vector<std::size_t> parents_first;  ///< Every node.
    std::vector<std::vector<Channel>> animations;
};

/// One copy of a primitive, in the world.
struct Part {
    const Primitive* primitive = nullptr;
    Geometry geometry;
    Transform transform;
    bool is_mirrored = false;
};

struct PosedContent {
    std::shared_ptr<const Content> scene;
    std::deque<std::vector<float>> values;
    std::vector<Part> parts;
};

/// Changes the nodes that the channels name to how they are at that time.
void animate(std::span<const Channel> channels, double seconds, std::span<NodeState> nodes, Work& work);

/// Part of a list: the vertices, or the triangles, of one `Part`.
struct Run {
    std::size_t part = 0;
    std::size_t first = 0;
    std::size_t end = 0;
};

/// Cuts each part's vertices into runs that are worth a worker's call.
[[nodiscard]] std::vector<Run> vertex_runs(std::span<const Part> parts);

}  // namespace tw::scene
