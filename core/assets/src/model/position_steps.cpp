#include "model/position_steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <unordered_map>

#include <meshoptimizer.h>

#include "model/close_surfaces.hpp"

namespace tw::gltf {
namespace {

// How many steps there are at least: across the model, across a mesh, along a mesh's thin side, and along an edge.
constexpr double model_steps = 8192;
constexpr double mesh_steps = 2048;
constexpr double side_steps = 256;
constexpr double edge_steps = 2;
/// A seam gets this many more bits, which is about all that a float has.
constexpr int seam_bits = 8;

std::array<double, 3> to_array(Vec3d vector) { return {vector.x, vector.y, vector.z}; }

/// One accessor of positions.
struct Part {
    std::size_t first = 0;  ///< Among the vertices of all.
    std::size_t count = 0;
    Box box;
    std::vector<Transform> placements;
    /// The accessors of the triangles that use it. One that is unset stands for its vertices in their order.
    std::set<std::optional<std::size_t>> triangles;
    /// Their points.
    std::vector<std::array<std::uint32_t, 3>> corners;
    std::array<std::int8_t, 3> exponents{};
};

/// All vertices with one position.
struct Point {
    /// Each triangle adds a hash of its next corner, and takes away that of its last. A closed fan leaves zero.
    std::uint32_t openness = 0;
    float shortest_edge_squared = std::numeric_limits<float>::infinity();
    std::array<std::int8_t, 3> exponents{127, 127, 127};
    bool is_seam = false;
};

std::uint32_t mixed(std::uint32_t value) {
    value = (value + 1) * 0x9E3779B1U;
    return (value ^ value >> 15) * 0x85EBCA77U;
}

class Chooser {
public:
    Chooser(const Document& document, Packer& packer, Work& work) : document_(document), packer_(packer), work_(work) {}

    std::map<std::size_t, PositionSteps> run(const RestPose& pose) {
        find_parts(pose);
        points_.resize(coordinates_.size() / 3);
        point_of_.resize(points_.size());
        if (points_.empty()) return {};
        meshopt_generatePositionRemap(point_of_.data(), coordinates_.data(), points_.size(), 3 * sizeof(float));
        Box all;
        for (const auto& [accessor, part] : parts_) all.add(part.box);
        for (auto& [accessor, part] : parts_) {
            choose_exponents(part, all.longest_side());
            for (const std::optional<std::size_t>& triangles : part.triangles) add_triangles(part, triangles);
        }
        for (const auto& [accessor, part] : parts_) mark_outer_seams(part);
        mark_inner_seams();
        for (const auto& [accessor, part] : parts_) refine_points(part);
        keep_gaps();

        std::map<std::size_t, PositionSteps> chosen;
        for (const auto& [accessor, part] : parts_) {
            PositionSteps& steps = chosen[accessor] = {.usual = std::ranges::max(part.exponents)};
            steps.exponents.resize(part.count * 3);
            for (std::size_t vertex = 0; vertex < part.count; ++vertex)
                std::ranges::copy(point(part, vertex).exponents, &steps.exponents[vertex * 3]);
        }
        return chosen;
    }

private:
    Point& point(const Part& part, std::size_t vertex) { return points_[point_of_[part.first + vertex]]; }

    Part* find_part(const Json& primitive) {
        const std::optional<std::size_t> accessor = optional_number(child(primitive, "attributes"), "POSITION");
        const Elements* const positions = accessor ? packer_.read(*accessor) : nullptr;
        if (positions == nullptr || positions->type.component != Component::float32) return nullptr;
        const auto [entry, is_new] = parts_.try_emplace(*accessor);
        Part& part = entry->second;
        if (!is_new) return &part;
        const std::vector<float> own = positions->values();
        part = {.first = coordinates_.size() / 3, .count = positions->count()};
        coordinates_.insert(coordinates_.end(), own.begin(), own.end());
        for (std::size_t vertex = 0; vertex < part.count; ++vertex) part.box.add(point_at(own, vertex));
        return &part;
    }

    void find_parts(const RestPose& pose) {
        std::vector<std::set<Part*>> by_mesh;
        for (const Json& mesh : list(document_.json, "meshes")) {
            std::set<Part*>& own = by_mesh.emplace_back();
            for (const Json& primitive : list(mesh, "primitives")) {
                Part* const part = find_part(primitive);
                if (part == nullptr) continue;
                own.insert(part);
                if (optional_number(primitive, "mode").value_or(triangles_mode) == triangles_mode)
                    part->triangles.insert(optional_number(primitive, "indices"));
            }
        }
        const Json::array_t& nodes = list(document_.json, "nodes");
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            work_.check();
            const std::optional<std::size_t> mesh = optional_number(nodes[node], "mesh");
            if (!mesh) continue;
            const Transform placement = nodes[node].contains("skin") ? Transform{} : pose.world[node];
            for (Part* const part : by_mesh[*mesh]) {
                is_crowded_ |= ++placed_ > most_placed;
                if (!is_crowded_) part->placements.push_back(placement);
            }
        }
    }

    static void choose_exponents(Part& part, double model_side) {
        const std::array sides = to_array(part.box.sides());
        const double usual = std::min(model_side / model_steps, part.box.longest_side() / mesh_steps);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            double step = std::clamp(sides[axis] / side_steps, std::ldexp(usual, -seam_bits), usual);
            // A node may stretch a short side into a long one.
            for (const Transform& placement : part.placements) {
                const std::array scales{length(placement.x), length(placement.y), length(placement.z)};
                const double side = std::max({sides[0] * scales[0], sides[1] * scales[1], sides[2] * scales[2]});
                if (scales[axis] > 0) step = std::min(step, side / scales[axis] / mesh_steps);
            }
            part.exponents[axis] = exponent_within(step);
        }
    }

    void add_triangles(Part& part, std::optional<std::size_t> accessor) {
        work_.check();
        const Elements* const stored = accessor ? packer_.read(*accessor) : nullptr;
        if (accessor && stored == nullptr) return;
        const std::vector<std::uint32_t> indices = accessor ? to_indices(*stored) : std::vector<std::uint32_t>();
        for (std::size_t first = 0; first + 2 < (accessor ? indices.size() : part.count); first += 3) {
            std::array<std::uint32_t, 3> corners{};
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const std::size_t vertex = accessor ? indices[first + corner] : first + corner;
                if (vertex >= part.count) throw Malformed("has an index past the end of its primitive's vertices");
                corners[corner] = point_of_[part.first + vertex];
            }
            for (std::size_t corner = 0; corner < 3; ++corner) add_edge(corners[corner], corners[(corner + 1) % 3]);
            part.corners.push_back(corners);
        }
    }

    void add_edge(std::uint32_t from, std::uint32_t to) {
        if (from == to) return;
        points_[from].openness += mixed(to);
        points_[to].openness -= mixed(from);
        const Vec3d edge = point_at(coordinates_, to) - point_at(coordinates_, from);
        const auto squared = static_cast<float>(dot(edge, edge));
        for (const std::uint32_t end : {from, to})
            points_[end].shortest_edge_squared = std::min(points_[end].shortest_edge_squared, squared);
    }

    /// A tile meets its neighbours, which may be in other files, where its open edges touch its bounds.
    void mark_outer_seams(const Part& part) {
        work_.check();
        const std::array low = to_array(part.box.low);
        const std::array high = to_array(part.box.high);
        for (std::size_t vertex = 0; vertex < part.count; ++vertex) {
            Point& at = point(part, vertex);
            for (std::size_t axis = 0; axis < 3 && at.openness != 0; ++axis) {
                const double value = coordinates_[(part.first + vertex) * 3 + axis];
                const double near = (high[axis] - low[axis]) * 1e-5;
                at.is_seam |= near > 0 && (value - low[axis] <= near || high[axis] - value <= near);
            }
        }
    }

    /// The open points of each part, and where its nodes put them. It marks them all if they are too many to compare.
    std::vector<std::pair<Vec3d, std::uint32_t>> place_open_points() {
        std::vector<std::pair<Vec3d, std::uint32_t>> placed;
        for (const auto& [accessor, part] : parts_) {
            for (std::size_t vertex = part.first; vertex < part.first + part.count; ++vertex) {
                const std::uint32_t index = point_of_[vertex];
                if (points_[index].openness == 0) continue;
                work_.check();
                is_crowded_ |= placed.size() + part.placements.size() > most_placed;
                for (std::size_t at = 0; at < part.placements.size() && !is_crowded_; ++at)
                    placed.emplace_back(part.placements[at].point(point_at(coordinates_, index)), index);
            }
        }
        if (!is_crowded_) return placed;
        for (Point& each : points_) each.is_seam |= each.openness != 0;
        return {};
    }

    /// Marks the open points that nodes bring together from different positions.
    void mark_inner_seams() {
        if (placed_ < 2) return;
        const auto placed = place_open_points();
        Box box;
        for (const auto& [where, index] : placed) box.add(where);
        const double cell = box.longest_side() * 1e-5;
        if (!(cell > 0)) return;
        // Of four grids, each shifted by a quarter of a cell, one has any two close points in the same cell.
        std::unordered_map<std::uint64_t, std::uint32_t> first_in_cell;
        for (const double shift : {0.0, 0.25, 0.5, 0.75}) {
            first_in_cell.clear();
            for (const auto& [where, index] : placed) {
                if (!is_finite(where)) continue;
                work_.check();
                std::uint64_t key = 0;
                for (const double along : to_array(where - box.low))
                    key = key << 20 | static_cast<std::uint64_t>(along / cell + shift);
                const std::uint32_t other = first_in_cell.try_emplace(key, index).first->second;
                if (other != index) points_[other].is_seam = points_[index].is_seam = true;
            }
        }
    }

    void refine_points(const Part& part) {
        work_.check();
        const int finest = std::max(std::ranges::max(part.exponents) - seam_bits, int{exponent_within(0)});
        for (std::size_t vertex = 0; vertex < part.count; ++vertex) {
            Point& at = point(part, vertex);
            const int needed = at.is_seam ? finest : exponent_within(std::sqrt(at.shortest_edge_squared) / edge_steps);
            const auto exponent = static_cast<std::int8_t>(std::max(needed, finest));
            for (std::size_t axis = 0; axis < 3; ++axis)
                at.exponents[axis] = std::min({at.exponents[axis], part.exponents[axis], exponent});
        }
    }

    void keep_gaps() {
        std::vector<PlacedTriangles> all;
        std::size_t copies = 0;
        for (const auto& [accessor, part] : parts_) {
            const double step = std::ldexp(1, std::ranges::max(part.exponents));
            all.push_back({part.corners, part.placements.empty() ? Transform{} : part.placements.front(), step});
            for (std::size_t at = 1; at < part.placements.size() && copies + part.corners.size() <= most_placed; ++at) {
                all.push_back({part.corners, part.placements[at], step});
                copies += part.corners.size();
            }
        }
        const std::vector<float> steps = steps_to_keep_gaps(coordinates_, all, work_);
        for (std::size_t index = 0; index < steps.size(); ++index) {
            if (std::isinf(steps[index])) continue;
            for (std::int8_t& exponent : points_[index].exponents)
                exponent = std::min(exponent, exponent_within(steps[index]));
        }
    }

    static constexpr std::size_t most_placed = 1'000'000;

    const Document& document_;
    Packer& packer_;
    Work& work_;
    std::map<std::size_t, Part> parts_;
    std::vector<float> coordinates_;
    std::vector<std::uint32_t> point_of_;  ///< For each vertex, the first with the same position.
    std::vector<Point> points_;
    std::size_t placed_ = 0;
    bool is_crowded_ = false;
};

}  // namespace

std::map<std::size_t, PositionSteps> choose_position_steps(const Document& document, const RestPose& pose,
                                                           Packer& packer, Work& work) {
    return Chooser(document, packer, work).run(pose);
}

}  // namespace tw::gltf
