#include "model/rest_pose.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tw::gltf {
namespace {

/// How far the rounding of weights may move a vertex, as a share of the skin's longest side.
constexpr double most_weight_error = 0.0005;

const Elements* read_attribute(Packer& packer, const Json& primitive, const char* name) {
    const std::optional<std::size_t> accessor = optional_number(child(primitive, "attributes"), name);
    return accessor ? packer.read(*accessor) : nullptr;
}

/// The bounds of meshes, each found once.
class MeshBoxes {
public:
    MeshBoxes(const Document& document, Packer& packer) : document_(document), packer_(packer) {}

    const Box& of(std::size_t mesh) {
        const auto [entry, is_new] = meshes_.try_emplace(mesh);
        if (!is_new) return entry->second;
        for (const Json& primitive : list(document_.get("meshes", mesh), "primitives")) {
            const auto accessor = optional_number(child(primitive, "attributes"), "POSITION");
            if (accessor) entry->second.add(of_accessor(*accessor));
        }
        return entry->second;
    }

private:
    const Box& of_accessor(std::size_t accessor) {
        const auto [entry, is_new] = accessors_.try_emplace(accessor);
        const Elements* const positions = is_new ? packer_.read(accessor) : nullptr;
        const std::vector<float> coordinates = positions != nullptr ? positions->values() : std::vector<float>();
        for (std::size_t index = 0; index < coordinates.size() / 3; ++index)
            entry->second.add(point_at(coordinates, index));
        return entry->second;
    }

    const Document& document_;
    Packer& packer_;
    std::map<std::size_t, Box> meshes_;
    std::map<std::size_t, Box> accessors_;
};

class Skin {
public:
    Skin(const Json& json, Packer& packer, const RestPose& pose) {
        const std::optional<std::size_t> accessor = optional_number(json, "inverseBindMatrices");
        const Elements* const matrices = accessor ? packer.read(*accessor) : nullptr;
        const bool are_valid = matrices != nullptr && matrices->type.size() == 16 * sizeof(float);
        const std::vector<float> values = are_valid ? matrices->values() : std::vector<float>();
        for (const Json& each : list(json, "joints")) {
            const std::size_t at = joints_.size() * 16;
            const std::size_t node = to_number(each, "joints");
            const Transform bind = at < values.size() ? scene::from_columns(&values[at]) : Transform{};
            joints_.push_back({node, pose.world[node] * bind});
        }
    }

    void add(const Json& primitive, Packer& packer, const RestPose& pose) {
        const Elements* const positions = read_attribute(packer, primitive, "POSITION");
        const Elements* const joints = read_attribute(packer, primitive, "JOINTS_0");
        const Elements* const weights = read_attribute(packer, primitive, "WEIGHTS_0");
        if (positions == nullptr || joints == nullptr || weights == nullptr) return;
        if (!seen_.insert({positions, joints, weights}).second) return;
        const std::vector<float> coordinates = positions->values();
        const std::vector<float> places = joints->values();
        const std::vector<float> shares = weights->values();
        if (places.size() != positions->count() * 4 || shares.size() != places.size()) return;
        const std::vector<float> rounded = round_weights(*weights, Component::uint8).value_or(*weights).values();
        for (std::size_t vertex = 0; vertex < shares.size() / 4; ++vertex) {
            double error = 0;
            for (std::size_t at = vertex * 4; at < vertex * 4 + 4; ++at) {
                if (shares[at] == 0 || !(places[at] >= 0 && places[at] < static_cast<float>(joints_.size()))) continue;
                Joint& joint = joints_[static_cast<std::size_t>(places[at])];
                const Vec3d point = joint.skinning.point(point_at(coordinates, vertex));
                joint.vertices.add(point);
                // A joint that turns by a radian takes a vertex about as far as it is from the joint.
                error += std::abs(rounded[at] - shares[at]) * length(point - pose.world[joint.node].origin) / 2;
            }
            weight_error_ = std::max(weight_error_, error);
        }
    }

    void finish(RestPose& pose) const {
        Box all;
        for (const Joint& joint : joints_) {
            pose.carried[joint.node].add(joint.vertices);
            all.add(joint.vertices);
        }
        pose.has_coarse_weights &= weight_error_ <= most_weight_error * all.longest_side();
    }

private:
    struct Joint {
        std::size_t node = 0;
        Transform skinning;
        Box vertices;
    };

    std::vector<Joint> joints_;
    std::set<std::array<const Elements*, 3>> seen_;
    double weight_error_ = 0;
};

/// Where the instances of a node's mesh are, in the node's own space.
Box instance_origins(const Json& node, Packer& packer) {
    Box box;
    const Elements* const origins = read_attribute(packer, extension(node, "EXT_mesh_gpu_instancing"), "TRANSLATION");
    if (origins == nullptr || origins->type.rows != 3 || origins->type.columns != 1) return box;
    const std::vector<float> coordinates = origins->values();
    for (std::size_t index = 0; index < origins->count(); ++index) box.add(point_at(coordinates, index));
    return box;
}

}  // namespace

double largest_scale(const Transform& transform) {
    return std::max({length(transform.x), length(transform.y), length(transform.z)});
}

double Box::longest_side() const {
    const auto [x, y, z] = sides();
    return std::max({x, y, z});
}

double Box::farthest_from(Vec3d point) const {
    if (is_empty()) return 0;
    const Vec3d below = point - low;
    const Vec3d above = high - point;
    return length({std::max(below.x, above.x), std::max(below.y, above.y), std::max(below.z, above.z)});
}

void Box::add(Vec3d point) {
    if (!is_finite(point)) return;
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
}

void Box::add(const Box& box, const Transform& transform) {
    for (int corner = 0; corner < 8 && !box.is_empty(); ++corner) {
        const auto end = [&](int axis) { return (corner >> axis & 1) == 0 ? box.low : box.high; };
        add(transform.point({end(0).x, end(1).y, end(2).z}));
    }
}

RestPose find_rest_pose(const Document& document, Packer& packer, Work& work) {
    const Json::array_t& nodes = list(document.json, "nodes");
    RestPose pose{.hierarchy = read_hierarchy(document, work),
                  .world = std::vector<Transform>(nodes.size()),
                  .carried = std::vector<Box>(nodes.size())};
    const auto& [parents, parents_first] = pose.hierarchy;
    for (const std::size_t node : parents_first) {
        const Transform local = matrix_of(nodes[node]).value_or(placement_of(nodes[node]).transform());
        pose.world[node] = parents[node] ? pose.world[*parents[node]] * local : local;
    }

    MeshBoxes boxes(document, packer);
    std::map<std::size_t, Skin> skins;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        work.check();
        const std::optional<std::size_t> mesh = optional_number(nodes[node], "mesh");
        const std::optional<std::size_t> skin = optional_number(nodes[node], "skin");
        if (mesh && skin) {
            Skin& found = skins.try_emplace(*skin, document.get("skins", *skin), packer, pose).first->second;
            for (const Json& primitive : list(document.get("meshes", *mesh), "primitives"))
                found.add(primitive, packer, pose);
        } else if (mesh) {
            pose.carried[node].add(boxes.of(*mesh), pose.world[node]);
            pose.carried[node].add(instance_origins(nodes[node], packer), pose.world[node]);
        }
    }
    for (const auto& [index, skin] : skins) skin.finish(pose);

    // With no mesh, as in a file of animations for another's skeleton, the nodes themselves give the size.
    const bool has_meshes = !std::ranges::all_of(pose.carried, &Box::is_empty);
    for (auto node = parents_first.rbegin(); node != parents_first.rend(); ++node) {
        if (!has_meshes) pose.carried[*node].add(pose.world[*node].origin);
        if (parents[*node]) pose.carried[*parents[*node]].add(pose.carried[*node]);
    }
    return pose;
}

}  // namespace tw::gltf
