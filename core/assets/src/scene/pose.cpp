#include <algorithm>
#include <cassert>
#include <limits>
#include <numbers>

#include "scene/camera.hpp"
#include "scene/content.hpp"

namespace tw {
namespace scene {
namespace {

using Palette = std::vector<Affine<float>>;

/// How one part's vertices move, and where they are written.
struct Deformation {
    const Palette* palette = nullptr;
    std::vector<std::pair<const Geometry*, float>> targets;
    std::array<float*, 3> results{};  ///< Positions, normals and tangents.
};

constexpr std::array<Values Geometry::*, 3> streams{&Geometry::positions, &Geometry::normals, &Geometry::tangents};

Affine<float> skin_transform(const Primitive& primitive, const Palette& palette, std::size_t vertex) {
    Affine<float> sum = Affine<float>{} * 0;
    float total = 0;
    for (const Influences& influences : primitive.influences) {
        for (int at = 0; at < 4; ++at) {
            const float weight = influences.weights.at(vertex)[at];
            if (weight == 0) continue;
            sum = sum + palette[static_cast<std::size_t>(influences.joints.at(vertex)[at])] * weight;
            total += weight;
        }
    }
    return total != 0 ? sum * (1 / total) : palette.front();
}

void deform(const Primitive& primitive, const Deformation& how, const Run& run) {
    for (std::size_t vertex = run.first; vertex < run.end; ++vertex) {
        const Affine<float> skin = how.palette ? skin_transform(primitive, *how.palette, vertex) : Affine<float>{};
        for (std::size_t stream = 0; stream < streams.size(); ++stream) {
            const Values& rest = primitive.geometry.*streams[stream];
            if (rest.empty()) continue;
            Vec3 value = rest.vector(vertex);
            for (const auto& [target, weight] : how.targets) {
                const Values& change = target->*streams[stream];
                if (!change.empty()) value = value + change.vector(vertex) * weight;
            }
            value = stream == 0 ? skin.point(value) : unit(skin.direction(value));
            float* const result = how.results[stream] + vertex * rest.width;
            std::ranges::copy(std::array{value.x, value.y, value.z}, result);
            if (rest.width == 4) result[3] = rest.at(vertex)[3];
        }
    }
}

class Poser {
public:
    Poser(const Content& scene, PosedContent& posed, Work& work)
        : scene_(scene), posed_(posed), work_(work), world_(scene.nodes.size()), palettes_(scene.skins.size()) {}

    void pose(std::vector<NodeState> states) {
        for (const std::size_t index : scene_.parents_first) {
            NodeState& state = states[index];
            world_[index] = state.matrix ? *state.matrix : state.placement.transform();
            if (const std::optional<std::size_t> parent = scene_.nodes[index].parent) {
                world_[index] = world_[*parent] * world_[index];
                state.visible = state.visible && states[*parent].visible;
            }
        }
        for (std::size_t index = 0; index < states.size(); ++index) {
            const Node& node = scene_.nodes[index];
            if (node.mesh == nullptr || !states[index].visible) continue;
            for (const Transform& instance : node.instances) {
                work_.check();
                for (const Primitive& primitive : node.mesh->primitives) {
                    add_part(node, states[index], primitive, world_[index] * instance);
                }
            }
        }
        std::vector<Run> runs = vertex_runs(posed_.parts);
        std::erase_if(runs, [&](const Run& run) { return deformations_[run.part].results[0] == nullptr; });
        work_.for_range(runs.size(), [&](std::size_t index) {
            const Run& run = runs[index];
            deform(*posed_.parts[run.part].primitive, deformations_[run.part], run);
        });
    }

private:
    /// Relative to the first joint's place, so that floats are precise enough far from the origin.
    const Palette& palette_of(std::size_t index) {
        const Skin& skin = scene_.skins[index];
        Palette& palette = palettes_[index];
        while (palette.size() < skin.joints.size()) {
            Transform joint = world_[skin.joints[palette.size()]];
            if (!skin.inverse_binds.empty()) joint = joint * from_columns(skin.inverse_binds.at(palette.size()));
            joint.origin = joint.origin - world_[skin.joints.front()].origin;
            palette.push_back(joint.as<float>());
        }
        return palette;
    }

    void add_part(const Node& node, const NodeState& state, const Primitive& primitive, const Transform& transform) {
        Part& part = posed_.parts.emplace_back(&primitive, primitive.geometry, transform, transform.mirrors());
        Deformation& how = deformations_.emplace_back();
        if (node.skin && primitive.joints_needed > 0) {
            how.palette = &palette_of(*node.skin);
            part.transform = {.origin = world_[scene_.skins[*node.skin].joints.front()].origin};
        }
        for (std::size_t target = 0; target < primitive.targets.size(); ++target) {
            const auto weight = static_cast<float>(state.weights[target]);
            if (weight != 0) how.targets.emplace_back(&primitive.targets[target], weight);
        }
        if (how.palette == nullptr && how.targets.empty()) return;
        for (std::size_t stream = 0; stream < streams.size(); ++stream) {
            Values& values = part.geometry.*streams[stream];
            std::vector<float>& moved = posed_.values.emplace_back(values.all.size());
            how.results[stream] = moved.data();
            values.all = moved;
        }
    }

    const Content& scene_;
    PosedContent& posed_;
    Work& work_;
    std::vector<Transform> world_;
    std::vector<Palette> palettes_;
    std::vector<Deformation> deformations_;  ///< One for each part.
};

struct Extent {
    static constexpr double far = std::numeric_limits<double>::infinity();
    Vec3d low{far, far, far};
    Vec3d high{-far, -far, -far};

    void add(Vec3d least, Vec3d most) {
        low = {std::min(low.x, least.x), std::min(low.y, least.y), std::min(low.z, least.z)};
        high = {std::max(high.x, most.x), std::max(high.y, most.y), std::max(high.z, most.z)};
    }
};

/// Gives each run a `Result`, and calls `add(result, point)` for each of its vertices that is somewhere.
template <class Result, class Add>
std::vector<Result> gather(std::span<const Part> parts, std::span<const Run> runs, Work& work, Add add) {
    constexpr double farthest_squared = 1e150;
    std::vector<Result> results(runs.size());
    work.for_range(runs.size(), [&](std::size_t index) {
        const Part& part = parts[runs[index].part];
        Result result{};
        for (std::size_t vertex = runs[index].first; vertex < runs[index].end; ++vertex) {
            const Vec3d point = part.transform.point(part.geometry.positions.vector(vertex).as<double>());
            if (dot(point, point) < farthest_squared) add(result, point);
        }
        results[index] = result;
    });
    return results;
}

void measure(Pose& pose, Work& work) {
    const std::vector<Part>& parts = pose.content->parts;
    const std::vector<Run> runs = vertex_runs(parts);
    Extent all;
    for (const Extent& each : gather<Extent>(parts, runs, work, [](Extent& box, Vec3d at) { box.add(at, at); })) {
        all.add(each.low, each.high);
    }
    pose.is_empty = all.low.x > all.high.x;
    if (pose.is_empty) return;
    pose.low = {all.low.x, all.low.y, all.low.z};
    pose.high = {all.high.x, all.high.y, all.high.z};
    const Vec3d centre = (all.low + all.high) * 0.5;
    const auto reach = [&](double& square, Vec3d at) { square = std::max(square, dot(at - centre, at - centre)); };
    pose.radius = std::sqrt(std::ranges::max(gather<double>(parts, runs, work, reach)));
}

Vec3d to_vector(const ScenePoint& point) { return {point[0], point[1], point[2]}; }

/// How large the faces that are drawn look from a camera's side. Of a large scene, only some are counted.
double facing_area(std::span<const Part> parts, const OrbitCamera& camera) {
    constexpr std::size_t most_counted = 50'000;
    const Transform rotation = view_rotation(camera);
    std::size_t corners = 0;
    for (const Part& part : parts) corners += part.primitive->indices.size();
    const std::size_t step = 3 * (corners / 3 / most_counted + 1);
    double sum = 0;
    for (const Part& part : parts) {
        const Primitive& primitive = *part.primitive;
        if (primitive.corners != 3) continue;
        const Transform to_view = rotation * part.transform;
        const auto corner = [&](std::size_t at) {
            return to_view.direction(part.geometry.positions.vector(primitive.indices[at]).as<double>());
        };
        for (std::size_t at = 0; at + 2 < primitive.indices.size(); at += step) {
            const double area = cross(corner(at + 1) - corner(at), corner(at + 2) - corner(at)).z;
            const bool is_drawn = primitive.material->double_sided || (area > 0) != part.is_mirrored;
            if (is_drawn && std::isfinite(area)) sum += std::abs(area);
        }
    }
    return sum;
}

/// The first side from which a fair share of the faces show: the camera's own, behind, below, or both.
OrbitCamera turned_to_faces(const OrbitCamera& camera, std::span<const Part> parts) {
    std::array sides{camera, camera, camera, camera};
    sides[1].yaw = sides[3].yaw = camera.yaw + std::numbers::pi;
    sides[2].pitch = sides[3].pitch = -camera.pitch;
    std::array<double, 4> areas{};
    std::ranges::transform(sides, areas.begin(), [&](const OrbitCamera& side) { return facing_area(parts, side); });
    const double enough = std::ranges::max(areas) / 20;
    return sides[std::ranges::find_if(areas, [&](double area) { return area >= enough; }) - areas.begin()];
}

}  // namespace

std::vector<Run> vertex_runs(std::span<const Part> parts) {
    constexpr std::size_t longest = 16384;
    std::vector<Run> runs;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        const std::size_t count = parts[part].geometry.positions.count();
        for (std::size_t first = 0; first < count; first += longest) {
            runs.push_back({part, first, std::min(count, first + longest)});
        }
    }
    return runs;
}

}  // namespace scene

Pose pose_scene(const Scene& scene, std::optional<std::size_t> animation, double seconds, Work& work) {
    const scene::Content& content = *scene.content;
    assert((!animation || *animation < content.animations.size()) && "choose one of the scene's animations");
    std::vector<scene::NodeState> states;
    states.reserve(content.nodes.size());
    for (const scene::Node& node : content.nodes) states.push_back(node.rest);
    if (animation) animate(content.animations[*animation], seconds, states, work);

    const auto posed = std::make_shared<scene::PosedContent>(scene.content);
    scene::Poser(content, *posed, work).pose(std::move(states));
    Pose pose{.content = posed};
    scene::measure(pose, work);
    return pose;
}

OrbitCamera fit_camera(const Pose& pose) {
    constexpr double margin = 1.04;
    OrbitCamera camera{.radius = pose.radius > 0 ? pose.radius * margin : 1};
    for (std::size_t axis = 0; axis < 3; ++axis) camera.target[axis] = (pose.low[axis] + pose.high[axis]) / 2;
    return scene::turned_to_faces(camera, pose.content->parts);
}

OrbitCamera fit_animation(const Scene& scene, std::size_t animation, const OrbitCamera& at_rest, Work& work) {
    constexpr int steps = 12;
    scene::Extent way;
    std::vector<std::pair<scene::Vec3d, double>> spheres;
    for (int step = 0; step <= steps; ++step) {
        const Pose pose = pose_scene(scene, animation, scene.animations[animation].seconds * step / steps, work);
        if (pose.radius == 0) continue;
        way.add(scene::to_vector(pose.low), scene::to_vector(pose.high));
        spheres.emplace_back((scene::to_vector(pose.low) + scene::to_vector(pose.high)) * 0.5, pose.radius);
    }
    const auto reach_from = [&](scene::Vec3d target) {
        double reach = 0;
        for (const auto& [centre, radius] : spheres) {
            reach = std::max(reach, std::sqrt(dot(centre - target, centre - target)) + radius);
        }
        return reach;
    };
    if (spheres.empty()) return at_rest;
    const scene::Vec3d centre = (way.low + way.high) * 0.5;
    // Limbs that swing out a little are no reason to move the camera between one animation and the next.
    const bool stays = reach_from(scene::to_vector(at_rest.target)) < 1.5 * at_rest.radius;
    if (stays && reach_from(centre) > at_rest.radius / 4) return at_rest;
    return {{centre.x, centre.y, centre.z}, reach_from(centre), at_rest.yaw, at_rest.pitch};
}

OrbitCamera close_camera(const Pose& pose, Work& work) {
    constexpr double margin = 1.08;
    OrbitCamera camera = fit_camera(pose);
    if (pose.radius == 0) return camera;
    const scene::Transform rotation = scene::view_rotation(camera);
    const scene::Vec3d target = scene::to_vector(camera.target);
    const double slope = std::tan(scene::half_view_angle);
    const auto keep_in_sight = [&](double& distance, scene::Vec3d point) {
        const scene::Vec3d seen = rotation.direction(point - target);
        distance = std::max(distance, seen.z + margin * std::max(std::abs(seen.x), std::abs(seen.y)) / slope);
    };
    const std::vector<scene::Part>& parts = pose.content->parts;
    const double distance =
        std::ranges::max(scene::gather<double>(parts, scene::vertex_runs(parts), work, keep_in_sight));
    camera.radius = std::max(distance, 1.5 * pose.radius) * std::sin(scene::half_view_angle);
    return camera;
}

}  // namespace tw
