#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/model_surface.hpp>

#include "transform.hpp"

// What the FBX and OBJ readers make, and the GLB writer takes. It holds only what glTF can say.

namespace tw {

using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;

[[nodiscard]] inline Float3 to_floats(const Vec3& vector) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z)};
}
[[nodiscard]] inline Vec3 to_vector(const Float3& values) { return {values[0], values[1], values[2]}; }

struct Face {
    std::uint32_t first_corner = 0;
    /// One corner makes a point, and two a line.
    std::uint32_t size = 0;
    std::uint32_t surface = 0;
};

/// The bones that move a point, strongest first. The weights add up to 1.
struct Influences {
    std::array<std::uint16_t, 4> joints{};
    Float4 weights{};
};

/// A morph target.
struct Shape {
    std::string name;
    double weight = 0;
    std::vector<std::uint32_t> points;
    /// One for each of `points`. Without changes to the normals, they are worked out from the faces.
    std::vector<Vec3> offsets;
    std::vector<Vec3> normal_offsets;
};

struct Mesh {
    std::string name;
    std::vector<Vec3> points;
    /// For each point, or empty.
    std::vector<Influences> influences;
    std::vector<Shape> shapes;
    std::vector<Face> faces;
    /// The point of each corner. The lists below have a value for each corner, or none.
    std::vector<std::uint32_t> corners;
    std::vector<Float3> normals;
    std::vector<Float4> tangents;
    /// With v pointing up, and in sRGB, as both formats have them.
    std::vector<std::vector<Float2>> uv_sets;
    std::vector<std::vector<Float4>> color_sets;
    std::vector<std::string> uv_names;
};

struct Skin {
    std::vector<std::size_t> joints;
    /// By columns.
    std::vector<std::array<float, 16>> inverse_binds;
};

struct Camera {
    /// In radians. Without it, the camera is orthographic.
    std::optional<double> vertical_angle;
    double half_height = 1;
    double aspect = 1;
    double near_plane = 0;
    double far_plane = 0;
};

struct Light {
    std::string type;
    std::array<double, 3> color{};
    double intensity = 1;
    /// In radians from the axis.
    double inner_angle = 0;
    double outer_angle = 0;
};

struct Node {
    std::string name;
    std::optional<std::size_t> parent;
    Transform transform;
    std::optional<std::size_t> mesh;
    std::optional<Skin> skin;
    std::optional<Camera> camera;
    std::optional<Light> light;
};

struct Track {
    enum class Path { translation, rotation, scale, weights };

    std::size_t node = 0;
    Path path = Path::translation;
    bool stepped = false;
    std::vector<float> times;
    /// The same number for each time. A rotation is x, y, z and w.
    std::vector<float> values;
};

struct Animation {
    std::string name;
    std::vector<Track> tracks;
};

struct Scene {
    std::vector<Node> nodes;
    std::vector<Mesh> meshes;
    /// The first is for faces that have no material.
    std::vector<Surface> surfaces{{.name = "Default"}};
    std::vector<Animation> animations;
    /// Sentences for the item's message.
    std::set<std::string> notes;
};

/// These throw `std::runtime_error` with the cause. A scene may view the file that it came from.
[[nodiscard]] Scene read_fbx(const fbx::File& file);
[[nodiscard]] Scene read_obj(std::string_view text, std::span<const std::string> libraries, const std::string& name);

/// Writes what `read_converted` reads.
void write_scene(Scene scene, const char* file);

}  // namespace tw
