#include "model/close_surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace tw::gltf {
namespace {

/// Rounding moves each of two surfaces by at most 0.87 steps.
constexpr double steps_in_gap = 4;
/// How far a float may be off after a few operations, as a share of it.
constexpr double noise = 1.0 / (1 << 22);

using Corners = std::array<Vec3d, 3>;

Vec3d area_vector(const Corners& corners) { return cross(corners[1] - corners[0], corners[2] - corners[0]); }

/// Whether, seen along the normal, all of `other` is outside one edge of `own`.
bool is_beside(const Corners& own, Vec3d normal, const Corners& other, double margin) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vec3d inwards = cross(normal, own[(corner + 1) % 3] - own[corner]);
        const double least = margin * length(inwards);
        const auto is_inside = [&](Vec3d point) { return dot(point - own[corner], inwards) > least; };
        if (std::ranges::none_of(other, is_inside)) return true;
    }
    return false;
}

/// The gap between triangles that are about parallel, if one covers some of the other and they don't touch.
std::optional<double> gap_between(Corners large, Corners small) {
    if (length(area_vector(large)) < length(area_vector(small))) std::swap(large, small);
    const Vec3d normal = unit(area_vector(large));
    const Vec3d other_normal = unit(area_vector(small));
    if (!(std::abs(dot(normal, other_normal)) > 0.999)) return std::nullopt;
    const auto height = [&](std::size_t corner) { return dot(small[corner] - large[0], normal); };
    const auto [low, high] = std::minmax({height(0), height(1), height(2)});
    const double gap = std::max(low, -high);
    const double margin = noise * std::max({length(large[0]), length(large[1]), length(large[2])});
    if (gap <= margin || is_beside(large, normal, small, margin) || is_beside(small, other_normal, large, margin))
        return std::nullopt;
    return gap;
}

/// Of one triangle or several, with room for the gaps that matter.
struct Bounds {
    static constexpr std::uint64_t several = ~std::uint64_t{0};

    std::array<float, 3> low{};
    std::array<float, 3> high{};
    std::uint64_t surface = several;

    void add(const Bounds& other) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], other.low[axis]);
            high[axis] = std::max(high[axis], other.high[axis]);
        }
        if (surface != other.surface) surface = several;
    }
    /// `triangle` is of one surface.
    [[nodiscard]] bool may_cover(const Bounds& triangle) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (low[axis] > triangle.high[axis] || high[axis] < triangle.low[axis]) return false;
        }
        return surface != triangle.surface;
    }
};

struct Triangle {
    Bounds bounds;
    std::uint32_t group = 0;
    std::uint32_t index = 0;
};

/// For each point, one that stands for all that triangles join it to.
std::vector<std::uint32_t> find_surfaces(std::size_t points, std::span<const PlacedTriangles> all, Work& work) {
    std::vector<std::uint32_t> leaders(points);
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&](std::uint32_t point) {
        while (leaders[point] != point) point = leaders[point] = leaders[leaders[point]];
        return point;
    };
    for (const PlacedTriangles& group : all) {
        work.check();
        for (const auto& corners : group.corners) {
            const std::array found{leader_of(corners[0]), leader_of(corners[1]), leader_of(corners[2])};
            for (const std::uint32_t leader : found) leaders[leader] = std::ranges::min(found);
        }
    }
    for (std::uint32_t point = 0; point < points; ++point) leaders[point] = leader_of(point);
    return leaders;
}

class GapFinder {
public:
    GapFinder(std::span<const float> coordinates, std::span<const PlacedTriangles> all, Work& work)
        : coordinates_(coordinates),
          all_(all),
          work_(work),
          steps_(coordinates.size() / 3, std::numeric_limits<float>::infinity()) {}

    std::vector<float> run() {
        add_triangles();
        const auto differ = [](const Triangle& a, const Triangle& b) { return a.bounds.surface != b.bounds.surface; };
        if (std::ranges::adjacent_find(triangles_, differ) == triangles_.end()) return std::move(steps_);
        build(1, triangles_);
        for (const Triangle& triangle : triangles_) {
            work_.check();
            visits_left_ = most_visits;
            search(1, triangles_, triangle);
        }
        return std::move(steps_);
    }

private:
    [[nodiscard]] Corners corners_of(const Triangle& triangle) const {
        const PlacedTriangles& group = all_[triangle.group];
        const auto placed = [&](std::size_t corner) {
            return group.placement.point(point_at(coordinates_, group.corners[triangle.index][corner]));
        };
        return {placed(0), placed(1), placed(2)};
    }

    void add_triangles() {
        const std::vector<std::uint32_t> surfaces = find_surfaces(steps_.size(), all_, work_);
        for (std::uint32_t group = 0; group < all_.size(); ++group) {
            work_.check();
            const double room = steps_in_gap * all_[group].step * largest_scale(all_[group].placement);
            for (std::uint32_t index = 0; index < all_[group].corners.size(); ++index) {
                Triangle triangle{.group = group, .index = index};
                Box box;
                for (const Vec3d corner : corners_of(triangle)) box.add(corner);
                if (box.is_empty() || !(box.farthest_from({}) + room < 1e30)) continue;
                const auto low = (box.low - Vec3d{room, room, room}).as<float>();
                const auto high = (box.high + Vec3d{room, room, room}).as<float>();
                const std::uint64_t surface = std::uint64_t{group} << 32 | surfaces[all_[group].corners[index][0]];
                triangle.bounds = {{low.x, low.y, low.z}, {high.x, high.y, high.z}, surface};
                triangles_.push_back(triangle);
            }
        }
    }

    /// The children of a node are at twice its index and the next, and each has half of its triangles.
    void build(std::size_t node, std::span<Triangle> own) {
        work_.check();
        Bounds bounds = own.front().bounds;
        for (const Triangle& triangle : own) bounds.add(triangle.bounds);
        if (tree_.size() <= node) tree_.resize(node + 1);
        tree_[node] = bounds;
        if (own.size() <= leaf_size) return;
        const auto side = [&](std::size_t axis) { return bounds.high[axis] - bounds.low[axis]; };
        const std::size_t axis = std::ranges::max({0U, 1U, 2U}, {}, side);
        const auto middle = [&](const Triangle& each) { return each.bounds.low[axis] + each.bounds.high[axis]; };
        const std::size_t half = own.size() / 2;
        std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(half), {}, middle);
        build(2 * node, own.first(half));
        build(2 * node + 1, own.subspan(half));
    }

    void search(std::size_t node, std::span<const Triangle> own, const Triangle& triangle) {
        if (--visits_left_ < 0 || !tree_[node].may_cover(triangle.bounds)) return;
        if (own.size() > leaf_size) {
            search(2 * node, own.first(own.size() / 2), triangle);
            search(2 * node + 1, own.subspan(own.size() / 2), triangle);
            return;
        }
        const Corners corners = corners_of(triangle);
        for (const Triangle& other : own) {
            if (!other.bounds.may_cover(triangle.bounds)) continue;
            const std::optional<double> gap = gap_between(corners, corners_of(other));
            if (!gap) continue;
            keep(*gap, triangle);
            keep(*gap, other);
        }
    }

    void keep(double gap, const Triangle& triangle) {
        const PlacedTriangles& group = all_[triangle.group];
        const double step = gap / steps_in_gap / largest_scale(group.placement);
        if (!(step < group.step)) return;
        for (const std::uint32_t point : group.corners[triangle.index])
            steps_[point] = std::min(steps_[point], static_cast<float>(step));
    }

    static constexpr std::size_t leaf_size = 8;
    /// Keeps the time linear. A large triangle that gives up is still found by the small ones over it.
    static constexpr int most_visits = 512;

    std::span<const float> coordinates_;
    std::span<const PlacedTriangles> all_;
    Work& work_;
    std::vector<float> steps_;
    std::vector<Triangle> triangles_;
    std::vector<Bounds> tree_;
    int visits_left_ = 0;
};

}  // namespace

std::vector<float> steps_to_keep_gaps(std::span<const float> coordinates, std::span<const PlacedTriangles> all,
                                      Work& work) {
    return GapFinder(coordinates, all, work).run();
}

}  // namespace tw::gltf
