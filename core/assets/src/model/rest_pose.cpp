#include "model/rest_pose.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace tw::gltf {
namespace {

/// How far the rounding of weights may move a vertex, as a share of the skin's longest side.
constexpr double most_weight_error = 0.0005;

const Elements* read_attribute(Packer& packer, const Json& primitive, const char* name) {
    const std::optional<std::size_t> accessor = optional_number(child(primitive, "attributes"), name);
    return accessor ? packer.read(*accessor) : nullptr;
}

/// A joint's keys are judged by its whole skin, unless that is over this many times the size of what it carries.
constexpr double most_skin_to_part = 64;

struct MeshBounds {
    Box box;
    /// How far all morph targets together are likely to move a vertex, at weights of 1.
    double morph = 0;
};

/// The bounds of meshes, each found once.
class MeshBoxes {
public:
    MeshBoxes(const Document& document, Packer& packer) : document_(document), packer_(packer) {}

    const MeshBounds& of(std::size_t mesh) {
        const auto [entry, is_new] = meshes_.try_emplace(mesh);
        if (!is_new) return entry->second;
        for (const Json& primitive : list(document_.get("meshes", mesh), "primitives")) {
            const auto accessor = optional_number(child(primitive, "attributes"), "POSITION");
            if (accessor) entry->second.box.add(of_accessor(*accessor));
            double morph = 0;
            for (const Json& target : list(primitive, "targets")) {
                if (const auto changes = optional_number(target, "POSITION"))
                    morph = std::hypot(morph, of_accessor(*changes).farthest_from({}));
            }
            entry->second.morph = std::max(entry->second.morph, morph);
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
    std::map<std::size_t, MeshBounds> meshes_;
    std::map<std::size_t, Box> accessors_;
};

/// How far animations move two nodes from each other, by translations alone.
double travel_between(std::size_t first, std::size_t second, const RestPose& pose) {
    const auto travel_of = [&](std::optional<std::size_t> node) { return node ? pose.extents[*node].travel : 0.0; };
    // Travel never falls on the way down, so the one with more can't be above the other.
    std::array<std::optional<std::size_t>, 2> nodes{first, second};
    const auto mover_of = [&](std::optional<std::size_t> node) {
        while (node && pose.motions[*node].travel == 0) node = pose.hierarchy.parents[*node];
        return node;
    };
    for (;;) {
        nodes = {mover_of(nodes[0]), mover_of(nodes[1])};
        if (nodes[0] == nodes[1]) return travel_of(first) + travel_of(second) - 2 * travel_of(nodes[0]);
        std::optional<std::size_t>& lower =
            nodes[!nodes[0] || (nodes[1] && travel_of(nodes[1]) > travel_of(nodes[0])) ? 1 : 0];
        lower = pose.hierarchy.parents[lower.value()];
    }
}

class Skin {
public:
    Skin(const Json& json, Packer& packer) {
        const std::optional<std::size_t> accessor = optional_number(json, "inverseBindMatrices");
        const Elements* const matrices = accessor ? packer.read(*accessor) : nullptr;
        const bool are_valid = matrices != nullptr && matrices->type.size() == 16 * sizeof(float);
        const std::vector<float> values = are_valid ? matrices->values() : std::vector<float>();
        for (const Json& each : list(json, "joints")) {
            const std::size_t at = joints_.size() * 16;
            const std::size_t node = to_number(each, "joints");
            const Transform bind = at < values.size() ? scene::from_columns(&values[at]) : Transform{};
            joints_.push_back({node, bind});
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
            std::optional<std::size_t> first;
            for (std::size_t at = vertex * 4; at < vertex * 4 + 4; ++at) {
                if (shares[at] == 0 || !(places[at] >= 0 && places[at] < static_cast<float>(joints_.size()))) continue;
                Joint& joint = joints_[static_cast<std::size_t>(places[at])];
                const Vec3d point = joint.bind.point(point_at(coordinates, vertex));
                const double reach = length(point) * pose.extents[joint.node].scale;
                joint.vertices.add(pose.world[joint.node].point(point));
                joint.reach = std::max(joint.reach, reach);
                if (!first) first = joint.node;
                // A joint that turns by a radian takes a vertex about as far as it is from the joint.
                error += std::abs(rounded[at] - shares[at]) * (reach / 2 + travel(*first, joint.node, pose));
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
        for (const Joint& joint : joints_) {
            Extent& extent = pose.extents[joint.node];
            extent.reach = std::max(extent.reach, joint.reach);
            extent.thing = std::max(extent.thing, all.longest_side());
        }
        pose.has_coarse_weights &= weight_error_ <= most_weight_error * all.longest_side();
    }

private:
    struct Joint {
        std::size_t node = 0;
        Transform bind;
        Box vertices;
        double reach = 0;
    };

    double travel(std::size_t first, std::size_t second, const RestPose& pose) {
        if (first == second) return 0;
        const auto [entry, is_new] = travels_.try_emplace({first, second});
        if (is_new) entry->second = travel_between(first, second, pose);
        return entry->second;
    }

    std::vector<Joint> joints_;
    std::map<std::pair<std::size_t, std::size_t>, double> travels_;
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

/// Gives each node what its children carry. So far only joints have a `thing`.
void gather(RestPose& pose) {
    const auto& [parents, parents_first] = pose.hierarchy;
    // With no mesh, as in a file of animations for another's skeleton, the nodes themselves give the size.
    const bool has_meshes = !std::ranges::all_of(pose.carried, &Box::is_empty);
    for (const std::size_t node : parents_first | std::views::reverse) {
        if (!has_meshes) pose.carried[node].add(pose.world[node].origin);
        if (!parents[node] || pose.carried[node].is_empty()) continue;
        pose.carried[*parents[node]].add(pose.carried[node]);
        Extent& parent = pose.extents[*parents[node]];
        parent.reach = std::max(parent.reach, pose.motions[node].offset * parent.scale + pose.extents[node].reach);
    }
    std::vector<double> skins(parents.size());
    for (const std::size_t node : parents_first) {
        double& thing = pose.extents[node].thing;
        const double own = pose.carried[node].longest_side();
        // An empty node on a skeleton, such as a socket or a bone's end, is part of it.
        skins[node] = thing == 0 && own == 0 && parents[node] ? skins[*parents[node]] : thing;
        if (!has_meshes) {
            thing = Box::far;
        } else if (own == 0) {
            thing = skins[node];
        } else {
            thing = std::clamp(skins[node], own, own * most_skin_to_part);
        }
    }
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
                  .carried = std::vector<Box>(nodes.size()),
                  .motions = find_motions(document, packer, work),
                  .extents = std::vector<Extent>(nodes.size())};
    const auto& [parents, parents_first] = pose.hierarchy;
    for (const std::size_t node : parents_first) {
        const Transform local = matrix_of(nodes[node]).value_or(placement_of(nodes[node]).transform());
        pose.world[node] = parents[node] ? pose.world[*parents[node]] * local : local;
        const Extent parent = parents[node] ? pose.extents[*parents[node]] : Extent{};
        const Motion& motion = pose.motions[node];
        pose.extents[node] = {.scale = parent.scale * motion.scale,
                              .travel = parent.travel + parent.scale * motion.travel};
    }

    MeshBoxes boxes(document, packer);
    std::map<std::size_t, Skin> skins;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        work.check();
        const std::optional<std::size_t> mesh = optional_number(nodes[node], "mesh");
        const std::optional<std::size_t> skin = optional_number(nodes[node], "skin");
        if (!mesh) continue;
        const auto& [box, morph] = boxes.of(*mesh);
        Extent& extent = pose.extents[node];
        if (box.longest_side() > 0) extent.morph = morph / box.longest_side();
        if (skin) {
            Skin& found = skins.try_emplace(*skin, document.get("skins", *skin), packer).first->second;
            for (const Json& primitive : list(document.get("meshes", *mesh), "primitives"))
                found.add(primitive, packer, pose);
        } else {
            const Box origins = instance_origins(nodes[node], packer);
            pose.carried[node].add(box, pose.world[node]);
            pose.carried[node].add(origins, pose.world[node]);
            const double reach = origins.farthest_from({}) + box.farthest_from({}) + morph * pose.motions[node].weight;
            extent.reach = reach * extent.scale;
        }
    }
    for (const auto& [index, skin] : skins) skin.finish(pose);
    gather(pose);
    return pose;
}

}  // namespace tw::gltf
