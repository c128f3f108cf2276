#include "fbx_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <numeric>

namespace tw::fbx {
namespace {

/// meshoptimizer compares 16 streams at most.
constexpr std::size_t max_uv_sets = 8;
constexpr std::size_t max_color_sets = 4;

[[noreturn]] void damaged(const Mesh& mesh, std::string_view part) {
    throw Unreadable(std::format("the mesh \"{}\" has damaged {}", mesh.name, part));
}

void read_faces(const Record& geometry, Mesh& mesh) {
    const std::vector<double> numbers = geometry["Vertices"].numbers();
    if (numbers.size() % 3 != 0) damaged(mesh, "vertices");
    mesh.points.reserve(numbers.size() / 3);
    for (std::size_t at = 0; at < numbers.size(); at += 3)
        mesh.points.emplace_back(numbers[at], numbers[at + 1], numbers[at + 2]);

    // The last corner of each polygon has its bits flipped. A mesh with no polygons is its points.
    std::vector<std::int64_t> indices = geometry["PolygonVertexIndex"].integers();
    if (indices.empty()) {
        for (std::int64_t point = 0; point < std::ssize(mesh.points); ++point) indices.push_back(~point);
    }
    mesh.corners.reserve(indices.size());
    Face face;
    for (const std::int64_t index : indices) {
        const std::int64_t point = index < 0 ? ~index : index;
        if (point >= std::ssize(mesh.points)) damaged(mesh, "polygons");
        mesh.corners.push_back(static_cast<std::uint32_t>(point));
        ++face.size;
        if (index >= 0 && mesh.corners.size() < indices.size()) continue;
        mesh.faces.push_back(face);
        face = {.first_corner = face.first_corner + face.size};
    }
}

/// For each corner, its place in a layer's list. It is empty if the layer is for edges, or for nothing.
std::vector<std::uint32_t> places_in_layer(const Record& layer, const Mesh& mesh) {
    const std::string_view mapping = layer["MappingInformationType"].text();
    if (mapping.starts_with("ByVert") || mapping == "ByControlPoint") return mesh.corners;
    std::vector<std::uint32_t> places(mesh.corners.size());
    if (mapping == "ByPolygonVertex") {
        std::iota(places.begin(), places.end(), 0);
    } else if (mapping == "ByPolygon") {
        for (std::uint32_t index = 0; index < mesh.faces.size(); ++index) {
            std::fill_n(places.begin() + mesh.faces[index].first_corner, mesh.faces[index].size, index);
        }
    } else if (mapping != "AllSame") {
        places.clear();
    }
    return places;
}

/// A value for each corner, or none. An index of -1 means that a corner has no value, and it gets `absent`.
template <std::size_t Width>
std::vector<std::array<float, Width>> read_layer(const Record& layer, const Mesh& mesh, std::string_view name,
                                                 std::string_view index_name, float absent = 0) {
    const std::vector<double> numbers = layer[name].numbers();
    if (numbers.empty()) return {};
    const bool is_indexed = layer["ReferenceInformationType"].text().starts_with("Index") && layer[index_name].exists();
    const std::vector<std::int64_t> indices = is_indexed ? layer[index_name].integers() : std::vector<std::int64_t>();
    const std::vector<std::uint32_t> places = places_in_layer(layer, mesh);
    std::vector<std::array<float, Width>> values(places.size());
    for (std::size_t corner = 0; corner < places.size(); ++corner) {
        if (is_indexed && places[corner] >= indices.size()) damaged(mesh, name);
        const std::int64_t index = is_indexed ? indices[places[corner]] : places[corner];
        if (index >= static_cast<std::int64_t>(numbers.size() / Width)) damaged(mesh, name);
        for (std::size_t part = 0; part < Width; ++part) {
            values[corner][part] = index < 0 ? absent : static_cast<float>(numbers[index * Width + part]);
        }
    }
    return values;
}

void read_tangents(const Record& geometry, Mesh& mesh) {
    if (mesh.normals.empty()) return;
    const auto tangents = read_layer<3>(geometry["LayerElementTangent"], mesh, "Tangents", "TangentsIndex");
    const auto binormals = read_layer<3>(geometry["LayerElementBinormal"], mesh, "Binormals", "BinormalsIndex");
    if (binormals.empty()) return;
    for (std::size_t corner = 0; corner < tangents.size(); ++corner) {
        const Float3& tangent = tangents[corner];
        const double side = (to_vector(mesh.normals[corner]) ^ to_vector(tangent)) * to_vector(binormals[corner]);
        mesh.tangents.push_back({tangent[0], tangent[1], tangent[2], side < 0 ? -1.0F : 1.0F});
    }
}

void read_sets(const Record& geometry, Mesh& mesh, Scene& scene) {
    const auto add = [&](auto& sets, auto set, std::size_t most, std::string_view what) {
        if (set.empty()) return false;
        if (sets.size() == most) {
            scene.notes.insert(std::format("{} sets after the first {} were left out", what, most));
            return false;
        }
        sets.push_back(std::move(set));
        return true;
    };
    for (const Record& layer : geometry.children) {
        if (layer.name == "LayerElementUV" &&
            add(mesh.uv_sets, read_layer<2>(layer, mesh, "UV", "UVIndex"), max_uv_sets, "UV")) {
            mesh.uv_names.emplace_back(layer["Name"].text());
        } else if (layer.name == "LayerElementColor") {
            add(mesh.color_sets, read_layer<4>(layer, mesh, "Colors", "ColorIndex", 1), max_color_sets, "colour");
        }
    }
}

void assign_surfaces(const Record& layer, std::span<const std::uint32_t> surfaces, Mesh& mesh) {
    if (surfaces.empty()) return;
    const std::vector<std::int64_t> indices = layer["Materials"].integers();
    const bool varies = layer["MappingInformationType"].text() == "ByPolygon";
    for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
        const std::size_t index = indices.empty() ? 0 : indices[varies ? std::min(face, indices.size() - 1) : 0];
        mesh.faces[face].surface = surfaces[index < surfaces.size() ? index : 0];
    }
}

/// Maya keeps a face that is marked as a hole, but doesn't draw it.
void remove_holes(const Record& layer, Mesh& mesh) {
    const std::vector<std::int64_t> is_hole = layer["Hole"].integers();
    if (is_hole.size() != mesh.faces.size()) return;
    std::size_t kept = 0;
    for (std::size_t face = 0; face < is_hole.size(); ++face) {
        if (is_hole[face] == 0) mesh.faces[kept++] = mesh.faces[face];
    }
    mesh.faces.resize(kept);
}

void reverse_faces(Mesh& mesh) {
    const auto reverse = [&](auto& values) {
        if (values.empty()) return;
        for (const Face& face : mesh.faces)
            std::ranges::reverse(std::span(values).subspan(face.first_corner + 1, face.size - 1));
    };
    reverse(mesh.corners);
    reverse(mesh.normals);
    reverse(mesh.tangents);
    for (auto& set : mesh.uv_sets) reverse(set);
    for (auto& set : mesh.color_sets) reverse(set);
}

}  // namespace

Mesh read_mesh(const Object& geometry, std::span<const std::uint32_t> surfaces, Scene& scene) {
    const Record& record = geometry.record;
    Mesh mesh{.name = geometry.name.empty() && !geometry.outputs.empty() ? geometry.outputs[0].object->name
                                                                         : geometry.name};
    read_faces(record, mesh);
    if (record["PolygonVertexIndex"].text().empty()) return mesh;
    mesh.normals = read_layer<3>(record["LayerElementNormal"], mesh, "Normals", "NormalsIndex");
    if (mesh.normals.empty() &&
        std::ranges::any_of(record["LayerElementSmoothing"]["Smoothing"].integers(), std::identity())) {
        scene.notes.insert("smoothing groups were left out, so meshes that have no normals are flat: export normals");
    }
    read_tangents(record, mesh);
    read_sets(record, mesh, scene);
    assign_surfaces(record["LayerElementMaterial"], surfaces, mesh);
    remove_holes(record["LayerElementHole"], mesh);
    if (record["PreviewDivisionLevels"].value().integer > 0 && record["Smoothness"].value().integer > 0) {
        scene.notes.insert("subdivision was left out: meshes are as they were modelled");
    }
    return mesh;
}

void transform_mesh(Mesh& mesh, const Transform& transform) {
    const Vec3& scale = transform.scale;
    if (transform.translation == Vec3() && transform.rotation == Quat() && scale == Vec3(1)) return;
    const float side = scale.x * scale.y * scale.z < 0 ? -1 : 1;
    Vec3 inverse_scale(side * scale.y * scale.z, side * scale.x * scale.z, side * scale.x * scale.y);
    const Transform for_normals{.rotation = transform.rotation,
                                .scale = inverse_scale.NormalizeSafe() * std::sqrt(3.0)};
    for (Vec3& point : mesh.points) point = transform.point(point);
    for (Float3& normal : mesh.normals) normal = to_floats(for_normals.direction(to_vector(normal)));
    for (Float4& stored : mesh.tangents) {
        const Float3 tangent = to_floats(transform.direction({stored[0], stored[1], stored[2]}));
        stored = {tangent[0], tangent[1], tangent[2], side * stored[3]};
    }
    for (Shape& shape : mesh.shapes) {
        for (Vec3& offset : shape.offsets) offset = transform.direction(offset);
        for (Vec3& offset : shape.normal_offsets) offset = for_normals.direction(offset);
    }
    if (side < 0) reverse_faces(mesh);
}

}  // namespace tw::fbx
