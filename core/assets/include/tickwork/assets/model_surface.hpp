#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/model_fbx.hpp>
#include <tickwork/base/work.hpp>

// The materials of FBX and OBJ, restated in glTF's terms.

namespace tw {

/// What a map drives. glTF has no place for the last three.
enum class MapSlot {
    color,
    opacity,
    roughness,
    metal,
    normal,
    bump,  ///< Heights or normals: only its pixels tell.
    emissive,
    specular,
    occlusion,
    other_color,
    other_data,
    other,
};

struct SurfaceMap {
    MapSlot slot = MapSlot::other;
    /// As the file names the slot.
    std::string slot_name;
    std::string path;
    /// The record that holds the image, if an FBX file embeds it.
    const fbx::Record* content = nullptr;
    /// The name of its UVs.
    std::string uv_set;
    /// UVs, whose v points up, are scaled, turned anticlockwise by radians, and then moved.
    std::array<double, 2> scale{1, 1};
    double rotation = 0;
    std::array<double, 2> offset{};
    std::array<bool, 2> clamped{};
    /// Whether it holds glossiness for roughness, or transparency for opacity.
    bool inverted = false;
    /// For specular: the file means a strength, not a colour.
    bool is_strength = false;
    /// For opacity, roughness or metal: the channel that holds it, if the file says. Red is 0.
    std::optional<int> channel;
    /// What multiplies the map. It takes the place of the surface's own value.
    std::array<double, 3> factor{1, 1, 1};
};

struct Surface {
    std::string name;
    std::array<double, 3> color{0.8, 0.8, 0.8};
    double opacity = 1;
    double roughness = 1;
    double metal = 0;
    std::array<double, 3> emissive{};
    /// As a multiple of what the index of refraction gives.
    std::array<double, 3> specular{1, 1, 1};
    double index_of_refraction = 1.5;
    double transmission = 0;
    double coat = 0;
    double coat_roughness = 0;
    bool double_sided = false;
    /// Of several for one slot, the first counts.
    std::vector<SurfaceMap> maps;
    /// What couldn't be restated: "the procedural map in DiffuseColor".
    std::vector<std::string> left_out;
};

/// Reads a "Material" object.
[[nodiscard]] Surface read_fbx_surface(const fbx::File& file, const fbx::Object& material);

/// Reads the text of a material library. Lines that it doesn't know are passed over.
[[nodiscard]] std::vector<Surface> read_mtl_surfaces(std::string_view text, Work& work);

}  // namespace tw
