#include <algorithm>

#include "model/maps.hpp"
#include "model/nodes.hpp"
#include "scene/reader.hpp"

namespace tw {
namespace scene {
namespace {

void read_nodes(Reader& reader) {
    gltf::Hierarchy hierarchy = gltf::read_hierarchy(reader.document, reader.work);
    for (const Json& json : gltf::list(reader.document.json, "nodes")) {
        reader.work.check();
        const NodeState rest{.placement = gltf::placement_of(json),
                             .matrix = gltf::matrix_of(json),
                             .visible = extension(json, "KHR_node_visibility").value("visible", true)};
        reader.content.nodes.push_back({.rest = rest, .parent = hierarchy.parents[reader.content.nodes.size()]});
    }
    reader.content.parents_first = std::move(hierarchy.parents_first);
}

/// For each node, whether the default scene has it. With no scenes, it has all.
std::vector<bool> nodes_in_scene(const Reader& reader) {
    const Json& json = reader.document.json;
    const bool has_scenes = !gltf::list(json, "scenes").empty();
    std::vector<bool> shown(reader.content.nodes.size(), !has_scenes);
    if (!has_scenes) return shown;
    const Json& scene = reader.document.get("scenes", gltf::optional_number(json, "scene").value_or(0));
    for (const Json& root : gltf::list(scene, "nodes")) shown[gltf::to_number(root, "nodes")] = true;
    for (const std::size_t index : reader.content.parents_first) {
        if (const auto parent = reader.content.nodes[index].parent; parent && shown[*parent]) shown[index] = true;
    }
    return shown;
}

void read_skins(Reader& reader) {
    for (const Json& json : gltf::list(reader.document.json, "skins")) {
        Skin& skin = reader.content.skins.emplace_back();
        for (const Json& joint : gltf::list(json, "joints")) skin.joints.push_back(gltf::to_number(joint, "joints"));
        if (const auto matrices = gltf::optional_number(json, "inverseBindMatrices")) {
            skin.inverse_binds = reader.values(*matrices, 16, 16, "inverseBindMatrices");
            if (skin.inverse_binds.count() < skin.joints.size()) {
                throw Malformed("has a skin with fewer inverseBindMatrices than joints");
            }
        }
    }
}

/// Counts what the nodes show, and refuses too much before any of it is made.
class SceneSize {
public:
    explicit SceneSize(const Reader& reader) : reader_(reader) {}

    void add(const Mesh& mesh, std::size_t copies) {
        // However small a primitive is, each copy costs about as much as this many vertices.
        constexpr std::size_t least = 32;
        const double each_vertex = 1 + mesh.targets / 64.0;
        vertices_ += each_vertex * least * copies;
        for (const Primitive& primitive : mesh.primitives) {
            vertices_ += each_vertex * std::max(least, primitive.geometry.positions.count()) * copies;
            elements_ += static_cast<double>(primitive.indices.size()) / primitive.corners * copies;
        }
        if (std::max(vertices_, elements_) > max_scene_size) reader_.refuse_size();
    }

private:
    const Reader& reader_;
    double vertices_ = 0;
    double elements_ = 0;
};

std::vector<Transform> read_instances(Reader& reader, const Json& node, const Mesh& mesh, SceneSize& size) {
    const Json& attributes = child(extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    std::size_t count = 0;
    const auto read = [&](const char* name, std::size_t width) {
        const std::optional<std::size_t> accessor = gltf::optional_number(attributes, name);
        const Values values = accessor ? reader.values(*accessor, width, width, name) : Values{};
        if (accessor && count > 0 && values.count() != count) throw Malformed("has instances that differ in count");
        count = std::max(count, values.count());
        return values;
    };
    const Values translations = read("TRANSLATION", 3);
    const Values rotations = read("ROTATION", 4);
    const Values scales = read("SCALE", 3);
    size.add(mesh, std::max<std::size_t>(count, 1));
    std::vector<Transform> instances(std::max<std::size_t>(count, 1));
    for (std::size_t index = 0; index < count; ++index) {
        Placement placement;
        if (!translations.empty()) std::copy_n(translations.at(index), 3, placement.translation.begin());
        if (!rotations.empty()) std::copy_n(rotations.at(index), 4, placement.rotation.begin());
        if (!scales.empty()) std::copy_n(scales.at(index), 3, placement.scale.begin());
        instances[index] = placement.transform();
    }
    return instances;
}

void check_joints(const Mesh& mesh, const Skin& skin) {
    for (const Primitive& primitive : mesh.primitives) {
        if (primitive.joints_needed <= skin.joints.size()) continue;
        throw Malformed(std::format("has a vertex that follows joint {} of a skin with {}", primitive.joints_needed - 1,
                                    skin.joints.size()));
    }
}

void read_meshes(Reader& reader) {
    const std::vector<bool> shown = nodes_in_scene(reader);
    std::map<std::size_t, const Mesh*> meshes;
    SceneSize size(reader);
    for (std::size_t index = 0; index < shown.size(); ++index) {
        const Json& json = reader.document.get("nodes", index);
        const std::optional<std::size_t> mesh_index = gltf::optional_number(json, "mesh");
        if (!shown[index] || !mesh_index) continue;
        const Json& mesh_json = reader.document.get("meshes", *mesh_index);
        const Mesh*& mesh = meshes[*mesh_index];
        if (mesh == nullptr) mesh = &reader.content.meshes.emplace_back(read_mesh(reader, mesh_json));

        Node& node = reader.content.nodes[index];
        node.mesh = mesh;
        node.instances = read_instances(reader, json, *mesh, size);
        for (const Primitive& primitive : mesh->primitives) {
            if (primitive.corners == 3) reader.scene.triangles += primitive.indices.size() / 3 * node.instances.size();
        }
        node.skin = gltf::optional_number(json, "skin");
        if (node.skin) check_joints(*mesh, reader.content.skins[*node.skin]);
        const Json::array_t& weights = gltf::list(json.contains("weights") ? json : mesh_json, "weights");
        reader.reserve(mesh->targets * sizeof(double));
        node.rest.weights.resize(mesh->targets);
        for (std::size_t at = 0; at < std::min(weights.size(), mesh->targets); ++at) {
            node.rest.weights[at] = weights[at].get<double>();
        }
    }
}

/// Gives the materials of a converted model their textures, less any that are damaged. Returns what to say of that.
std::vector<std::string> finish_materials(gltf::Document& document, Work& work) {
    std::vector<std::string> notes = document.notes;
    const auto is_unfinished = [](const Json& material) { return material.contains("maps"); };
    if (!document.is_converted() || std::ranges::none_of(gltf::list(document.json, "materials"), is_unfinished))
        return notes;
    const auto untouched = std::tuple(document.json, document.images, notes);
    try {
        gltf::place_maps(document, notes, work);
        return notes;
    } catch (const Malformed&) {
        std::tie(document.json, document.images, notes) = untouched;
    }
    for (std::size_t image = 0; image < document.images.size(); ++image) {
        try {
            if (document.images[image]) std::ignore = gltf::decode_image(document, image, Role::data, work);
        } catch (const Malformed& error) {
            notes.emplace_back(error.what());
            document.images[image].reset();
        }
    }
    gltf::place_maps(document, notes, work);
    return notes;
}

/// Names the extensions that would change how the model looks.
void warn_of_extensions(Reader& reader) {
    constexpr std::string_view prefix = "KHR_materials_";
    constexpr std::array<std::string_view, 8> drawn{
        "unlit",     "emissive_strength", "ior",      "specular",
        "clearcoat", "transmission",      "variants", "pbrSpecularGlossiness"};
    for (const Json& each : gltf::list(reader.document.json, "extensionsUsed")) {
        const std::string_view name = each.get_ref<const std::string&>();
        if (name.starts_with(prefix) && std::ranges::count(drawn, name.substr(prefix.size())) == 0) {
            reader.warn(std::format("drawn without {:.60}", name));
        }
    }
}

}  // namespace
}  // namespace scene

Scene make_scene(Model& model, const SceneOptions& options, Work& work) {
    gltf::Document& document = model.document();
    document.require_buffers();
    const auto content = std::make_shared<scene::Content>();
    Scene made{.content = content};
    gltf::blaming(document.file, [&] {
        scene::Reader reader{.document = document, .content = *content, .scene = made, .work = work};
        for (std::string& note : scene::finish_materials(document, work)) reader.warn(std::move(note));
        scene::read_nodes(reader);
        scene::read_skins(reader);
        scene::read_meshes(reader);
        if (options.with_animations) read_animations(reader);
        decode_images(reader, options.texture_side);
        scene::warn_of_extensions(reader);
        if (const std::size_t scenes = gltf::list(document.json, "scenes").size(); scenes > 1) {
            reader.warn(std::format("of its {} scenes, only the default one is drawn", scenes));
        }
    });
    return made;
}

}  // namespace tw
