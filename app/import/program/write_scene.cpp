#include <algorithm>
#include <cerrno>
#include <cmath>
#include <format>
#include <fstream>
#include <limits>
#include <map>
#include <numbers>
#include <stdexcept>
#include <system_error>

#include "glb_builder.hpp"
#include "primitives.hpp"
#include "scene.hpp"

namespace tw {
namespace {

constexpr int short_type = 5123;
constexpr int integer_type = 5125;
constexpr int float_type = 5126;
constexpr int vertex_target = 34962;
constexpr int index_target = 34963;

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

void set_bounds(Json& accessor, const std::vector<Float3>& values) {
    Float3 low = values.front();
    Float3 high = low;
    for (const Float3& value : values) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], value[axis]);
            high[axis] = std::max(high[axis], value[axis]);
        }
    }
    accessor["min"] = low;
    accessor["max"] = high;
}

/// The value of each vertex, given that of a corner.
template <class Function>
auto gather(const Primitive& primitive, Function value_of) {
    std::vector<decltype(value_of(0U))> values(primitive.vertices.size());
    std::ranges::transform(primitive.vertices, values.begin(), value_of);
    return values;
}

Json make_camera(const Camera& camera) {
    Json lens{{"znear", camera.near_plane}, {"zfar", camera.far_plane}};
    if (camera.vertical_angle) {
        lens.update({{"yfov", *camera.vertical_angle}, {"aspectRatio", camera.aspect}});
    } else {
        lens.update({{"xmag", camera.half_height * camera.aspect}, {"ymag", camera.half_height}});
    }
    const char* const type = camera.vertical_angle ? "perspective" : "orthographic";
    return {{"type", type}, {type, std::move(lens)}};
}

Json make_light(const Light& light) {
    Json json{{"type", light.type}, {"color", light.color}, {"intensity", light.intensity}};
    if (light.type == "spot")
        json["spot"] = {{"innerConeAngle", light.inner_angle}, {"outerConeAngle", light.outer_angle}};
    return json;
}

/// glTF wants the joints of a skin under one node.
void join_skeletons(std::vector<Node>& nodes) {
    const auto top = [&](std::size_t node) {
        while (nodes[node].parent) node = *nodes[node].parent;
        return node;
    };
    const bool is_split = std::ranges::any_of(nodes, [&](const Node& node) {
        return node.skin && std::ranges::any_of(node.skin->joints, [&](std::size_t joint) {
                   return top(joint) != top(node.skin->joints.front());
               });
    });
    if (!is_split) return;
    for (Node& node : nodes) node.parent = node.parent.value_or(nodes.size());
    nodes.push_back({.name = "Root"});
}

class SceneWriter {
public:
    explicit SceneWriter(Scene scene) : scene_(std::move(scene)) {}

    GlbBuilder run() {
        for (Mesh& mesh : scene_.meshes) add_mesh(std::move(mesh));
        join_skeletons(scene_.nodes);
        for (const Node& node : scene_.nodes) add_node(node);
        Json roots;
        for (std::size_t index = 0; index < scene_.nodes.size(); ++index) {
            const std::optional<std::size_t> parent = scene_.nodes[index].parent;
            (parent ? glb_.json["nodes"][*parent]["children"] : roots).push_back(index);
        }
        glb_.json["scene"] = glb_.add("scenes", {{"nodes", std::move(roots)}});
        for (const Animation& animation : scene_.animations) add_animation(animation);

        if (glb_.json.contains("images")) {
            for (Json& image : glb_.json["images"]) {
                if (image.contains("content")) image["uri"] = std::move(image["content"]);
                image.erase("content");
            }
        }
        if (!glb_.extensions.empty()) glb_.json["extensionsUsed"] = glb_.extensions;
        if (!glb_.data.empty()) glb_.add("buffers", {{"byteLength", glb_.data.size()}});
        glb_.json["notes"] = scene_.notes;
        return std::move(glb_);
    }

private:
    Json& accessor(std::size_t index) { return glb_.json["accessors"][index]; }

    std::size_t add_accessor(std::string_view bytes, int component, std::size_t width, int target = 0) {
        const std::size_t view = glb_.add_view(bytes);
        if (target != 0) glb_.json["bufferViews"][view]["target"] = target;
        const std::string type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : std::format("VEC{}", width);
        const std::size_t count = bytes.size() / width / (component == short_type ? 2 : 4);
        return glb_.add("accessors",
                        {{"bufferView", view}, {"componentType", component}, {"type", type}, {"count", count}});
    }

    template <class T, std::size_t Width>
    std::size_t add_attribute(const std::vector<std::array<T, Width>>& values) {
        return add_accessor(bytes_of(values), sizeof(T) == 2 ? short_type : float_type, Width, vertex_target);
    }

    /// A shape seldom moves much of its mesh, so only what isn't zero is stored.
    std::size_t add_offsets(const std::vector<Float3>& offsets) {
        std::vector<std::uint32_t> places;
        std::vector<Float3> values;
        for (std::uint32_t index = 0; index < offsets.size(); ++index) {
            if (offsets[index] == Float3{}) continue;
            places.push_back(index);
            values.push_back(offsets[index]);
        }
        Json json{{"componentType", float_type}, {"type", "VEC3"}, {"count", offsets.size()}};
        set_bounds(json, offsets);
        if (!places.empty()) {
            Json& sparse = json["sparse"];
            sparse["count"] = places.size();
            sparse["indices"] = {{"bufferView", glb_.add_view(bytes_of(places))}, {"componentType", integer_type}};
            sparse["values"]["bufferView"] = glb_.add_view(bytes_of(values));
        }
        return glb_.add("accessors", std::move(json));
    }

    Json add_attributes(const Mesh& mesh, const Primitive& primitive) {
        Json attributes;
        const auto add = [&](const std::string& name, const auto& values) {
            if (values.empty()) return;
            attributes[name] = add_attribute(gather(primitive, [&](std::uint32_t corner) { return values[corner]; }));
        };
        const auto positions =
            gather(primitive, [&](std::uint32_t corner) { return to_floats(mesh.points[mesh.corners[corner]]); });
        const std::size_t position = add_attribute(positions);
        set_bounds(accessor(position), positions);
        attributes["POSITION"] = position;
        add("NORMAL", mesh.normals);
        add("TANGENT", mesh.tangents);
        for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set)
            add(std::format("TEXCOORD_{}", set), mesh.uv_sets[set]);
        for (std::size_t set = 0; set < mesh.color_sets.size(); ++set)
            add(std::format("COLOR_{}", set), mesh.color_sets[set]);
        // A textured mesh with no UVs shows one texel, as it does in other programs.
        if (mesh.uv_sets.empty() && !scene_.surfaces[primitive.surface].maps.empty()) {
            attributes["TEXCOORD_0"] = add_attribute(std::vector<Float2>(positions.size(), {0, 1}));
        }
        if (mesh.influences.empty()) return attributes;
        const auto bones = [&](std::uint32_t corner) { return mesh.influences[mesh.corners[corner]]; };
        attributes["JOINTS_0"] = add_attribute(gather(primitive, [&](std::uint32_t at) { return bones(at).joints; }));
        attributes["WEIGHTS_0"] = add_attribute(gather(primitive, [&](std::uint32_t at) { return bones(at).weights; }));
        return attributes;
    }

    std::size_t add_indices(const Primitive& primitive) {
        if (primitive.vertices.size() >= 0xFFFF) {
            return add_accessor(bytes_of(primitive.indices), integer_type, 1, index_target);
        }
        const std::vector<std::uint16_t> narrow(primitive.indices.begin(), primitive.indices.end());
        return add_accessor(bytes_of(narrow), short_type, 1, index_target);
    }

    /// A surface needs a second material where a mesh has its UV sets in another order.
    std::size_t add_material(std::uint32_t surface, const Mesh& mesh) {
        Json material = make_material(glb_, scene_.surfaces[surface], mesh.uv_names, scene_.notes);
        for (const std::size_t index : materials_[surface]) {
            if (glb_.json["materials"][index] == material) return index;
        }
        return materials_[surface].emplace_back(glb_.add("materials", std::move(material)));
    }

    void add_mesh(Mesh mesh) {
        restate_for_gltf(mesh);
        const std::vector<Primitive> primitives = make_primitives(mesh);
        Json json{{"name", mesh.name}};
        for (const Primitive& primitive : primitives) {
            Json part;
            part["attributes"] = add_attributes(mesh, primitive);
            part["indices"] = add_indices(primitive);
            part["material"] = add_material(primitive.surface, mesh);
            if (primitive.face_size < 3) part["mode"] = primitive.face_size - 1;
            json["primitives"].push_back(std::move(part));
        }
        ShapeOffsets offsets(mesh);
        for (const Shape& shape : mesh.shapes) {
            offsets.select(shape);
            json["weights"].push_back(shape.weight);
            json["extras"]["targetNames"].push_back(shape.name);
            for (std::size_t index = 0; index < primitives.size(); ++index) {
                Json target;
                const Primitive& primitive = primitives[index];
                target["POSITION"] =
                    add_offsets(gather(primitive, [&](std::uint32_t at) { return offsets.position(at); }));
                if (!mesh.normals.empty()) {
                    target["NORMAL"] =
                        add_offsets(gather(primitive, [&](std::uint32_t at) { return offsets.normal(at); }));
                }
                json["primitives"][index]["targets"].push_back(std::move(target));
            }
        }
        glb_.add("meshes", std::move(json));
    }

    /// Meshes that are bound to the same bones in the same pose share a skin.
    std::size_t add_skin(const Skin& skin) {
        const auto [entry, is_new] =
            skins_.try_emplace(std::string(bytes_of(skin.joints)).append(bytes_of(skin.inverse_binds)));
        if (!is_new) return entry->second;
        const std::size_t matrices = add_accessor(bytes_of(skin.inverse_binds), float_type, 16);
        return entry->second = glb_.add("skins", {{"joints", skin.joints}, {"inverseBindMatrices", matrices}});
    }

    void add_node(const Node& node) {
        Json json{{"name", node.name}};
        const auto& [translation, rotation, scale] = node.transform;
        if (!(translation.SquareLength() + scale.SquareLength() + rotation.w < 1e60)) {
            throw std::runtime_error(
                std::format("the node \"{}\" has a transform that is not a finite number", node.name));
        }
        if (to_floats(translation) != Float3{}) json["translation"] = to_floats(translation);
        if (rotation != Quat())
            json["rotation"] = {std::clamp(rotation.x, -1.0, 1.0), std::clamp(rotation.y, -1.0, 1.0),
                                std::clamp(rotation.z, -1.0, 1.0), std::clamp(rotation.w, -1.0, 1.0)};
        if (to_floats(scale) != Float3{1, 1, 1}) json["scale"] = to_floats(scale);
        if (node.mesh) json["mesh"] = *node.mesh;
        if (node.skin) json["skin"] = add_skin(*node.skin);
        if (node.camera) json["camera"] = glb_.add("cameras", make_camera(*node.camera));
        if (node.light) {
            Json& lights = glb_.extend(glb_.json, "KHR_lights_punctual")["lights"];
            glb_.extend(json, "KHR_lights_punctual")["light"] = lights.size();
            lights.push_back(make_light(*node.light));
        }
        glb_.add("nodes", std::move(json));
    }

    std::size_t add_times(const std::vector<float>& times) {
        const auto [entry, is_new] = times_.try_emplace(times);
        if (!is_new) return entry->second;
        entry->second = add_accessor(bytes_of(times), float_type, 1);
        accessor(entry->second)["min"].push_back(times.front());
        accessor(entry->second)["max"].push_back(times.back());
        return entry->second;
    }

    void add_animation(const Animation& animation) {
        constexpr std::array paths{"translation", "rotation", "scale", "weights"};
        constexpr std::array<std::size_t, 4> widths{3, 4, 3, 1};
        Json json{{"name", animation.name}};
        for (const Track& track : animation.tracks) {
            const auto path = static_cast<std::size_t>(track.path);
            Json sampler{{"input", add_times(track.times)}};
            sampler["output"] = add_accessor(bytes_of(track.values), float_type, widths[path]);
            if (track.stepped) sampler["interpolation"] = "STEP";
            const std::size_t index = json["samplers"].size();
            json["channels"].push_back({{"sampler", index}, {"target", {{"node", track.node}, {"path", paths[path]}}}});
            json["samplers"].push_back(std::move(sampler));
        }
        glb_.add("animations", std::move(json));
    }

    Scene scene_;
    GlbBuilder glb_;
    std::map<std::uint32_t, std::vector<std::size_t>> materials_;
    std::map<std::string, std::size_t> skins_;
    std::map<std::vector<float>, std::size_t> times_;
};

}  // namespace

void write_scene(Scene scene, const char* file) {
    const GlbBuilder glb = SceneWriter(std::move(scene)).run();
    // Names are copied from the source byte for byte, and JSON must be UTF-8.
    std::string text = glb.json.dump(-1, ' ', false, Json::error_handler_t::replace);
    text.append((4 - text.size() % 4) % 4, ' ');
    const std::size_t size = 28 + text.size() + glb.data.size();
    if (size > std::numeric_limits<std::uint32_t>::max())
        throw std::runtime_error("it is over the 4 GB that GLB holds");

    const auto word = [](std::size_t value) {
        return std::string(bytes_of(std::vector{static_cast<std::uint32_t>(value)}));
    };
    std::ofstream out(file, std::ios::binary);
    out << "glTF" << word(2) << word(size) << word(text.size()) << "JSON" << text;
    out << word(glb.data.size()) << "BIN" << '\0' << glb.data;
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "can't write a temporary file");
}

}  // namespace tw
