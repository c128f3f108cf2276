#include "primitives.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

#include <meshoptimizer.h>

#include "triangulate.hpp"

namespace tw {
namespace {

bool has_direction(const Vec3& vector) { return std::isnormal(vector.SquareLength()); }
Vec3 unit(Vec3 vector) { return has_direction(vector) ? vector.Normalize() : Vec3(); }

/// A normal that is zero or not a number becomes that of its face, or else points up.
void mend_normals(Mesh& mesh) {
    if (mesh.normals.empty()) return;
    for (const Face& face : mesh.faces) {
        for (Float3& stored : std::span(mesh.normals).subspan(face.first_corner, face.size)) {
            Vec3 normal = to_vector(stored);
            if (!has_direction(normal)) normal = area_normal(mesh, mesh.points, face);
            stored = has_direction(normal) ? to_floats(normal.Normalize()) : Float3{0, 1, 0};
        }
    }
}

/// If any tangent has no direction, a viewer does better to work them all out.
void mend_tangents(Mesh& mesh) {
    for (Float4& stored : mesh.tangents) {
        const Float3 tangent = to_floats(unit({stored[0], stored[1], stored[2]}));
        if (tangent == Float3{}) {
            mesh.tangents.clear();
            return;
        }
        std::ranges::copy(tangent, stored.begin());
    }
}

float clamp_unit(float value) { return value > 0 ? std::min(value, 1.0F) : 0.0F; }

float to_linear(float srgb) {
    const double value = clamp_unit(srgb);
    return static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
}

template <class T>
void add_stream(std::vector<meshopt_Stream>& streams, const std::vector<T>& values) {
    if (!values.empty()) streams.push_back({values.data(), sizeof(T), sizeof(T)});
}

/// Gives corners that are equal in every stream the same number, and returns how many numbers there are.
std::size_t group_corners(const std::vector<meshopt_Stream>& streams, std::vector<std::uint32_t>& groups) {
    return meshopt_generateVertexRemapMulti(groups.data(), nullptr, groups.size(), groups.size(), streams.data(),
                                            streams.size());
}

}  // namespace

void restate_for_gltf(Mesh& mesh) {
    const auto check = [&](const std::vector<Vec3>& points) {
        if (std::ranges::all_of(points, [](const Vec3& point) { return point.SquareLength() < 1e60; })) return;
        throw std::runtime_error(std::format("the mesh \"{}\" has a vertex that is not a finite number", mesh.name));
    };
    check(mesh.points);
    for (const Shape& shape : mesh.shapes) check(shape.offsets);
    mend_normals(mesh);
    mend_tangents(mesh);
    for (std::vector<Float2>& set : mesh.uv_sets) {
        for (Float2& uv : set) uv = std::isfinite(uv[0] + uv[1]) ? Float2{uv[0], 1 - uv[1]} : Float2{};
    }
    for (std::vector<Float4>& set : mesh.color_sets) {
        for (Float4& color : set) {
            color = {to_linear(color[0]), to_linear(color[1]), to_linear(color[2]), clamp_unit(color[3])};
        }
    }
}

std::vector<Primitive> make_primitives(const Mesh& mesh) {
    std::vector<meshopt_Stream> streams;
    std::vector<Float3> positions;
    if (mesh.influences.empty() && mesh.shapes.empty()) {
        positions.reserve(mesh.corners.size());
        for (const std::uint32_t point : mesh.corners) positions.push_back(to_floats(mesh.points[point]));
        add_stream(streams, positions);
    } else {
        add_stream(streams, mesh.corners);
    }
    add_stream(streams, mesh.normals);
    add_stream(streams, mesh.tangents);
    for (const auto& set : mesh.uv_sets) add_stream(streams, set);
    for (const auto& set : mesh.color_sets) add_stream(streams, set);
    std::vector<std::uint32_t> groups(mesh.corners.size());
    const std::size_t group_count = group_corners(streams, groups);

    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> lists;
    for (const Face& face : mesh.faces) triangulate(mesh, face, lists[{face.surface, std::min(face.size, 3U)}]);

    constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> numbers(group_count, unused);
    std::vector<Primitive> primitives;
    for (auto& [key, corners] : lists) {
        Primitive primitive{.surface = key.first, .face_size = key.second, .indices = std::move(corners)};
        for (std::uint32_t& index : primitive.indices) {
            std::uint32_t& number = numbers[groups[index]];
            if (number == unused) {
                number = primitive.vertices.size();
                primitive.vertices.push_back(index);
            }
            index = number;
        }
        for (const std::uint32_t corner : primitive.vertices) numbers[groups[corner]] = unused;
        primitives.push_back(std::move(primitive));
    }
    return primitives;
}

ShapeOffsets::ShapeOffsets(const Mesh& mesh) : mesh_(mesh) {
    if (mesh.normals.empty() || mesh.shapes.empty()) return;
    std::vector<meshopt_Stream> streams;
    add_stream(streams, mesh.corners);
    add_stream(streams, mesh.normals);
    groups_.resize(mesh.corners.size());
    group_count_ = group_corners(streams, groups_);
    rest_normals_ = smooth_normals(mesh.points);
}

std::vector<Vec3> ShapeOffsets::smooth_normals(const std::vector<Vec3>& points) const {
    std::vector<Vec3> normals(group_count_);
    for (const Face& face : mesh_.faces) {
        const Vec3 normal = area_normal(mesh_, points, face);
        for (const std::uint32_t group : std::span(groups_).subspan(face.first_corner, face.size))
            normals[group] += normal;
    }
    for (Vec3& normal : normals) normal = unit(normal);
    return normals;
}

void ShapeOffsets::select(const Shape& shape) {
    const auto spread = [&](const std::vector<Vec3>& values) {
        std::vector<Vec3> all(mesh_.points.size());
        for (std::size_t index = 0; index < values.size(); ++index) all[shape.points[index]] += values[index];
        return all;
    };
    offsets_ = spread(shape.offsets);
    if (mesh_.normals.empty()) return;
    // Blender and Maya write zeros.
    has_own_normals_ = std::ranges::any_of(shape.normal_offsets, has_direction);
    if (has_own_normals_) {
        normal_offsets_ = spread(shape.normal_offsets);
        return;
    }
    std::vector<Vec3> moved = mesh_.points;
    for (std::size_t point = 0; point < moved.size(); ++point) moved[point] += offsets_[point];
    normal_offsets_ = smooth_normals(moved);
    for (std::size_t group = 0; group < group_count_; ++group) normal_offsets_[group] -= rest_normals_[group];
}

Float3 ShapeOffsets::normal(std::uint32_t corner) const {
    const Vec3& offset = normal_offsets_[has_own_normals_ ? mesh_.corners[corner] : groups_[corner]];
    if (offset.SquareLength() < 1e-12) return {};
    const Vec3 rest = to_vector(mesh_.normals[corner]);
    return has_direction(rest + offset) ? to_floats(unit(rest + offset) - rest) : Float3{};
}

}  // namespace tw
