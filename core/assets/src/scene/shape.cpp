#include "scene/shape.hpp"

namespace tw::scene {

std::optional<Shape> line_shape(ScreenVertex from, ScreenVertex to, double radius) {
    // In parts of the distance to the camera's target.
    constexpr double least_depth = 1e-4;
    // So that a line which lies on a surface shows.
    constexpr double lift = 1.001;
    const auto homogeneous = [](ScreenVertex vertex) {
        return Vec3d{vertex.x, vertex.y, vertex.nearness > 0 ? 1.0 : -1.0} * (1 / std::abs(double{vertex.nearness}));
    };
    const std::array<Vec3d, 2> whole{homogeneous(from), homogeneous(to)};
    if (whole[0].z <= least_depth && whole[1].z <= least_depth) return std::nullopt;

    // The ends of the part before the camera: how far along the line they are, and where on the screen.
    std::array<double, 2> parts{0, 1};
    std::array<Vec3d, 2> ends;
    for (std::size_t end = 0; end < 2; ++end) {
        if (whole[end].z < least_depth) parts[end] = (least_depth - whole[0].z) / (whole[1].z - whole[0].z);
        const Vec3d place = whole[0] + (whole[1] - whole[0]) * parts[end];
        ends[end] = {place.x / place.z, place.y / place.z, lift / place.z};
    }
    const double length = std::hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y);
    const double x = length > 0 ? (ends[1].x - ends[0].x) / length : 1;
    const double y = length > 0 ? (ends[1].y - ends[0].y) / length : 0;
    const Plane along{x, y, radius - x * ends[0].x - y * ends[0].y};
    const Plane aside{-y, x, radius + y * ends[0].x - x * ends[0].y};
    const Plane back = along * -1 + Plane{.constant = length + 2 * radius};

    const Plane first = back * (ends[0].z / (length + 2 * radius));
    const Plane second = along * (ends[1].z / (length + 2 * radius));
    return Shape{.edges = {along, back, aside, aside * -1 + Plane{.constant = 2 * radius}},
                 .edge_count = 4,
                 .shares = {first * (1 - parts[0]) + second * (1 - parts[1]), first * parts[0] + second * parts[1]}};
}

}  // namespace tw::scene
