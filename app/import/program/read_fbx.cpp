#include <algorithm>
#include <format>
#include <map>
#include <tuple>
#include <utility>

#include "fbx_animation.hpp"
#include "fbx_cameras.hpp"
#include "scene.hpp"

namespace tw {
namespace {

using namespace fbx;

constexpr const char* hidden_note = "hidden objects are not drawn";
constexpr std::array<float, 16> identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

class SceneReader {
public:
    explicit SceneReader(const File& file) : file_(file), rig_(file) {
        for (const Object& object : file.objects()) {
            if (object.kind == "AnimationStack") takes_.emplace_back(file, object);
            if (object.kind == "Constraint") note("constraints were left out", object);
            if (object.type == "VertexCacheDeformer") note("geometry caches were left out", object);
            if (object.type == "DisplayLayer" && object.properties.number("Show", 1) == 0 && !object.inputs.empty()) {
                note("objects on display layers that are switched off are drawn", object);
            }
            if (object.kind == "Video" && !object.record["Content"].text().empty()) {
                embedded_.try_emplace(object.record["RelativeFilename"].text(), &object.record["Content"]);
            }
        }
    }

    Scene run() {
        const std::vector<Rig::Member>& members = rig_.members();
        for (const Rig::Member& member : members) scene_.nodes.push_back({.name = member.model->name});
        std::vector<bool> hidden(members.size());
        for (std::size_t node = 0; node < members.size(); ++node) {
            const Object& model = *members[node].model;
            const bool inherits = !file_.is_from_blender() && model.properties.number("Visibility Inheritance", 1) != 0;
            hidden[node] = is_hidden(model) || (inherits && members[node].parent && hidden[*members[node].parent]);
            // Unlike "Visibility", this is never inherited.
            add_contents(node, hidden[node] || model.properties.number("Show", 1) == 0);
        }
        bake(rig_, takes_, channels_, scene_);
        note_what_baking_lost();
        write_notes();
        const auto shows = [](const Node& node) { return node.mesh || node.camera || node.light; };
        if (scene_.animations.empty() && !noted_.contains(hidden_note) && std::ranges::none_of(scene_.nodes, shows)) {
            throw Unreadable("it holds no mesh and no animation" +
                             (scene_.notes.empty() ? "" : ": " + *scene_.notes.begin()));
        }
        return std::move(scene_);
    }

private:
    struct Shown {
        std::optional<std::size_t> mesh;
        std::optional<Skin> skin;
        bool has_loose_points = false;
    };

    void note(const std::string& what, const Object& object) { noted_[what].insert(object.name); }

    void write_notes() {
        for (const auto& [what, names] : noted_) {
            const std::string more = names.size() > 1 ? std::format(" and {} more", names.size() - 1) : "";
            scene_.notes.insert(std::format("{} (\"{}\"{})", what, *names.begin(), more));
        }
    }

    /// One that any take shows is always drawn.
    [[nodiscard]] bool is_hidden(const Object& model) const {
        return model.properties.number("Visibility", 1) <= 0 && std::ranges::none_of(takes_, [&](const Take& take) {
                   const Take::Property* const visibility = take.find(&model, "Visibility");
                   return visibility != nullptr && (visibility->varies() || visibility->at(0, {}).x > 0);
               });
    }

    void add_contents(std::size_t node, bool hidden) {
        const Object& model = *rig_.members()[node].model;
        const Object* const geometry = model.first("Geometry", "Mesh");
        const Object* const light = model.first("NodeAttribute", "Light");
        if (hidden && (geometry != nullptr || light != nullptr)) note(hidden_note, model);
        if (!hidden && geometry != nullptr) add_mesh(node, model, *geometry);
        if (geometry == nullptr && model.first("Geometry") != nullptr) note("NURBS and lines were left out", model);
        if (!hidden && model.all("Geometry", "Mesh").size() > 1)
            note("a node's meshes after its first were left out", model);
        if (model.type == "LodGroup") note("every level of detail is drawn", model);
        if (std::ranges::count(model.inputs, "LookAtProperty", &Connection::property) > 0)
            note("aiming at a target was left out", model);

        if (const Object* const camera = model.first("NodeAttribute", "Camera")) {
            aimed(node, {0, -90, 0}).camera = read_camera(file_, camera->properties, rig_.metres_per_unit());
        } else if (light != nullptr && !hidden) {
            std::optional<Light> made = read_light(file_, light->properties);
            if (!made) note("area and volume lights were left out", model);
            if (made) aimed(node, {-90, 0, 0}).light = std::move(made);
        }
    }

    Node& add_child(std::size_t node) {
        return scene_.nodes.emplace_back(Node{.name = scene_.nodes[node].name, .parent = node});
    }

    /// In glTF, cameras and lights face -Z. The node itself is turned, unless something else follows it.
    Node& aimed(std::size_t node, const Vec3& angles) {
        const Object& model = *rig_.members()[node].model;
        const auto is_child = [](const Connection& link) {
            return link.object->kind == "Model" && link.property.empty();
        };
        const auto is_skin = [](const Connection& link) { return link.object->kind == "Deformer"; };
        if (scene_.nodes[node].mesh || std::ranges::any_of(model.inputs, is_child) ||
            std::ranges::any_of(model.outputs, is_skin)) {
            Node& child = add_child(node);
            child.transform.rotation = from_euler(angles);
            return child;
        }
        rig_.aim(node, from_euler(angles));
        return scene_.nodes[node];
    }

    std::uint32_t find_surface(const Object* material) {
        const auto [entry, is_new] = surfaces_.try_emplace(material, scene_.surfaces.size());
        if (!is_new) return entry->second;
        // An image that several textures show is embedded with only one of them.
        for (SurfaceMap& map : scene_.surfaces.emplace_back(read_fbx_surface(file_, *material)).maps) {
            if (map.content == nullptr && embedded_.contains(map.path)) map.content = embedded_[map.path];
        }
        return entry->second;
    }

    /// Models share a mesh if they have the same geometry, materials and geometric transform.
    const Shown& find_mesh(const Object& model, const Object& geometry) {
        std::vector<std::uint32_t> surfaces;
        for (const Object* const material : model.all("Material")) surfaces.push_back(find_surface(material));
        const std::array placement{model.properties.triple("GeometricTranslation"),
                                   model.properties.triple("GeometricRotation"),
                                   model.properties.triple("GeometricScaling", {1, 1, 1})};
        const auto [entry, is_new] = meshes_.try_emplace({&geometry, surfaces, placement});
        Shown& shown = entry->second;
        if (!is_new) return shown;

        Mesh mesh = read_mesh(geometry, surfaces, scene_);
        if (mesh.faces.empty()) return shown;
        channels_.push_back(read_shapes(file_, geometry, mesh));
        shown.skin = read_skin(geometry, rig_, mesh, scene_);
        shown.has_loose_points = std::ranges::any_of(
            mesh.influences, [&](const Influences& point) { return point.joints[0] == shown.skin->joints.size(); });
        transform_mesh(mesh, {to_vector(placement[0]), from_euler(to_vector(placement[1])), to_vector(placement[2])});
        shown.mesh = scene_.meshes.size();
        scene_.meshes.push_back(std::move(mesh));
        return shown;
    }

    void add_mesh(std::size_t node, const Object& model, const Object& geometry) {
        const Shown& shown = find_mesh(model, geometry);
        std::optional<Skin> skin = shown.skin;
        if (skin && shown.has_loose_points) {
            // They follow the mesh's own node, which can be in a skin only once.
            const bool is_joint = std::ranges::count(skin->joints, node) > 0;
            skin->joints.push_back(is_joint ? scene_.nodes.size() : node);
            skin->inverse_binds.push_back(identity);
            if (is_joint) add_child(node);
        }
        scene_.nodes[node].mesh = shown.mesh;
        scene_.nodes[node].skin = std::move(skin);
    }

    void note_what_baking_lost() {
        for (const Rig::Member& member : rig_.members()) {
            if (member.anchor != member.parent)
                note("nodes that their parent's scale would skew were moved up the hierarchy", *member.model);
        }
        for (const Take& take : takes_) {
            for (const auto& [key, property] : take.properties()) {
                const auto& [object, name] = key;
                if (name == "DeformPercent" || std::ranges::count(placement_names, name) > 0) continue;
                // A take often shows or hides an object with a single key.
                const bool switches =
                    name == "Visibility" && (property.at(0, {}).x > 0) != (object->properties.number(name, 1) > 0);
                if (!switches && !property.varies()) continue;
                if (name.starts_with("Geometric")) {
                    throw Unreadable(
                        std::format("the node \"{}\" has an animated {}, which glTF lacks", object->name, name));
                }
                // Maya repeats the curves of blend shapes on their geometry.
                if (object->kind == "Geometry") continue;
                const bool is_nameless = object->name.empty() && !object->outputs.empty();
                note(std::format("the animation of {} was left out", name),
                     is_nameless ? *object->outputs[0].object : *object);
            }
        }
    }

    const File& file_;
    Rig rig_;
    std::deque<Take> takes_;
    Scene scene_;
    /// For each of the scene's meshes.
    std::vector<std::vector<ShapeChannel>> channels_;
    std::map<std::tuple<const Object*, std::vector<std::uint32_t>, std::array<std::array<double, 3>, 3>>, Shown>
        meshes_;
    std::map<const Object*, std::uint32_t> surfaces_;
    std::map<std::string_view, const Record*> embedded_;
    /// The names of the objects that each note is about.
    std::map<std::string, std::set<std::string>> noted_;
};

}  // namespace

Scene read_fbx(const File& file) { return SceneReader(file).run(); }

}  // namespace tw
