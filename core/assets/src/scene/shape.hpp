#pragma once

// What a triangle, a line or a point covers on the screen. Pixel (x, y) has its centre at (x + 0.5, y + 0.5).

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "scene/vectors.hpp"

namespace tw::scene {

/// A vertex in homogeneous coordinates, divided by the size of its depth. So one behind the camera needs no clipping.
struct ScreenVertex {
    float x = 0;
    float y = 0;
    float nearness = 0;  ///< One over the depth: negative behind the camera, and 0 for a vertex that is nowhere.
};

/// A linear function of the place on the screen.
struct Plane {
    double across = 0;
    double down = 0;
    double constant = 0;

    [[nodiscard]] double at(double x, double y) const { return across * x + (down * y + constant); }
    friend Plane operator+(Plane a, Plane b) { return {a.across + b.across, a.down + b.down, a.constant + b.constant}; }
    friend Plane operator*(Plane a, double factor) { return {a.across * factor, a.down * factor, a.constant * factor}; }
};

struct Shape {
    /// It is where all of these are positive. Two triangles' shared edge differs only in sign, so no crack opens.
    std::array<Plane, 4> edges;
    std::size_t edge_count = 3;
    /// Each corner's share in a point, times that point's nearness.
    std::array<Plane, 3> shares;
    /// Whether a triangle's corners run anticlockwise, as the camera sees them.
    bool is_anticlockwise = true;

    [[nodiscard]] Plane nearness() const { return shares[0] + shares[1] + shares[2]; }
};

using Corners = std::array<ScreenVertex, 3>;

/// Unset for one that covers nothing.
[[nodiscard]] inline std::optional<Shape> triangle_shape(const Corners& corners) {
    const auto homogeneous = [&](int corner) {
        return Vec3d{corners[corner].x, corners[corner].y, corners[corner].nearness > 0 ? 1.0 : -1.0};
    };
    const std::array<Vec3d, 3> edges{cross(homogeneous(1), homogeneous(2)), cross(homogeneous(2), homogeneous(0)),
                                     cross(homogeneous(0), homogeneous(1))};
    const double area = dot(edges[0], homogeneous(0));
    if (area == 0) return std::nullopt;
    Shape shape{.is_anticlockwise = area < 0};
    const double scale = 1 / area;
    for (int corner = 0; corner < 3; ++corner) {
        const Plane edge{edges[corner].x, edges[corner].y, edges[corner].z};
        shape.edges[corner] = edge * (area < 0 ? -1 : 1);
        shape.shares[corner] = edge * (scale * std::abs(corners[corner].nearness));
    }
    return shape;
}

/// A rectangle that reaches `radius` beyond the line on every side. A point is a line to itself.
[[nodiscard]] std::optional<Shape> line_shape(ScreenVertex from, ScreenVertex to, double radius);

/// Rounds up, within 0 and `most`.
[[nodiscard]] inline int ceiling_within(double value, int most) {
    value = value > 0 ? (value < most ? value : most) : 0;
    const int whole = static_cast<int>(value);
    return whole < value ? whole + 1 : whole;
}

/// Where a picture is sampled: at each pixel's centre, or at four places in it. Each of those four is in a row of
/// samples of its own, as in a GPU's rotated grid. All are a hair to the right and down, so none is exactly on an edge.
struct SampleGrid {
    int width = 0;
    int rows_in_pixel = 1;

    [[nodiscard]] double y_of(int row) const { return (row + 0.5) * (rows_in_pixel == 1 ? 1 : 0.25) + 1e-9; }
    /// How far into its pixel each sample of the row is.
    [[nodiscard]] double offset_of(int row) const {
        static constexpr std::array<double, 4> offsets{0.375, 0.875, 0.125, 0.625};
        return (rows_in_pixel == 1 ? 0.5 : offsets[row % 4]) + 1e-9 * std::numbers::pi;
    }
};

struct Interval {
    int first = 0;
    int end = 0;

    [[nodiscard]] bool empty() const { return first >= end; }
    /// Grows to hold the other too.
    void add(Interval other) {
        if (!other.empty()) *this = empty() ? other : Interval{std::min(first, other.first), std::max(end, other.end)};
    }
};

/// Finds the samples of each row that a shape covers.
class Scanner {
public:
    Scanner(const Shape& shape, const SampleGrid& grid) : shape_(shape), grid_(grid) {
        for (std::size_t edge = 0; edge < shape.edge_count; ++edge) {
            if (shape.edges[edge].across != 0) scales_[edge] = -1 / shape.edges[edge].across;
        }
    }

    [[nodiscard]] Interval columns(int row) const {
        const double y = grid_.y_of(row);
        double left = 0;
        double right = grid_.width;
        for (std::size_t index = 0; index < shape_.edge_count; ++index) {
            const Plane& edge = shape_.edges[index];
            const double value = edge.down * y + edge.constant;
            const double crossing = value * scales_[index];
            left = std::max(left, edge.across > 0 ? crossing : left);
            right = std::min(right, edge.across < 0 ? crossing : right);
            if (edge.across == 0 && value < 0) return {};
        }
        const double offset = grid_.offset_of(row);
        return {ceiling_within(left - offset, grid_.width), ceiling_within(right - offset, grid_.width)};
    }

private:
    const Shape& shape_;
    const SampleGrid& grid_;
    std::array<double, 4> scales_{};
};

}  // namespace tw::scene
