#include <algorithm>
#include <format>
#include <map>
#include <optional>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "obj_parse.hpp"
#include "scene.hpp"
#include "triangulate.hpp"

namespace tw {
namespace {

/// A file with no faces is a cloud of points, whose normals come in the same order.
obj::Part all_points(const obj::File& file) {
    obj::Part part;
    const bool has_normals = file.normals.size() == file.points.size();
    for (std::uint32_t index = 0; index < file.points.size(); ++index) {
        part.faces.push_back({.first_corner = index, .size = 1});
        part.corners.push_back({.point = index + 1, .normal = has_normals ? index + 1 : 0});
    }
    return part;
}

/// A corner with no normal gets the sum of those of the faces that share its vertex and its smoothing group.
void smooth(const obj::Part& part, Mesh& mesh) {
    const auto each_corner = [&](auto visit) {
        for (std::size_t index = 0; index < part.smoothing.size(); ++index) {
            if (part.smoothing[index] == 0) continue;
            const Face& face = mesh.faces[index];
            const Vec3 normal = area_normal(mesh, mesh.points, face);
            for (std::uint32_t corner = face.first_corner; corner < face.first_corner + face.size; ++corner)
                visit(corner, std::uint64_t{part.smoothing[index]} << 32 | part.corners[corner].point, normal);
        }
    };
    std::unordered_map<std::uint64_t, Vec3> sums;
    each_corner([&](std::uint32_t, std::uint64_t key, const Vec3& normal) { sums[key] += normal; });
    if (!sums.empty()) mesh.normals.resize(mesh.corners.size());
    each_corner([&](std::uint32_t corner, std::uint64_t key, const Vec3&) {
        if (part.corners[corner].normal == 0) mesh.normals[corner] = to_floats(sums[key].NormalizeSafe());
    });
}

Mesh make_mesh(const obj::File& file, const obj::Part& part) {
    Mesh mesh{.faces = part.faces};
    const bool has_normals = std::ranges::any_of(part.corners, &obj::Corner::normal);
    mesh.uv_sets.resize(std::ranges::any_of(part.corners, &obj::Corner::uv) ? 1 : 0);
    for (const auto& [point, uv, normal] : part.corners) {
        mesh.corners.push_back(mesh.points.size());
        mesh.points.push_back(file.points[point - 1]);
        if (has_normals) mesh.normals.push_back(normal != 0 ? file.normals[normal - 1] : Float3{});
        for (auto& set : mesh.uv_sets) set.push_back(uv != 0 ? file.uvs[uv - 1] : Float2{});
    }
    if (!std::ranges::all_of(part.corners, &obj::Corner::normal)) smooth(part, mesh);
    return mesh;
}

/// ZBrush bakes polypaint into the colour map, and glTF would multiply the two.
void add_colors(const obj::File& file, const obj::Part& part, Mesh& mesh, Scene& scene) {
    if (file.colors.empty() && file.paint.empty()) return;
    std::vector<Float4> colors(part.corners.size(), {1, 1, 1, 1});
    bool has_colors = !file.colors.empty();
    bool is_paint_left_out = false;
    for (const Face& face : mesh.faces) {
        const bool has_map =
            std::ranges::count(scene.surfaces[face.surface].maps, MapSlot::color, &SurfaceMap::slot) > 0;
        for (std::uint32_t index = face.first_corner; index < face.first_corner + face.size; ++index) {
            const obj::Corner& corner = part.corners[index];
            if (!file.colors.empty()) colors[index] = file.colors[corner.point - 1];
            const std::optional<Float4> paint = file.paint.empty() ? std::nullopt : file.paint[corner.point - 1];
            if (!paint) continue;
            const bool is_mapped = has_map && corner.uv != 0;
            (is_mapped ? is_paint_left_out : has_colors) = true;
            if (!is_mapped) colors[index] = *paint;
        }
    }
    if (has_colors) mesh.color_sets.push_back(std::move(colors));
    if (is_paint_left_out) scene.notes.insert("polypaint was left off the faces that have a colour map");
}

/// Returns the scene's surface for each of the file's materials.
std::vector<std::uint32_t> add_surfaces(const obj::File& file, std::span<const std::string> libraries, Scene& scene) {
    Work work;
    std::map<std::string, std::uint32_t> by_name{{"", 0}};
    for (const std::string& library : libraries) {
        for (Surface& surface : read_mtl_surfaces(library, work)) {
            by_name.try_emplace(surface.name, scene.surfaces.size());
            scene.surfaces.push_back(std::move(surface));
        }
    }
    std::vector<std::uint32_t> surfaces;
    for (const std::string& name : file.materials) {
        const auto [entry, is_new] = by_name.try_emplace(name, scene.surfaces.size());
        if (is_new) scene.surfaces.push_back({.name = name});
        if (is_new && !libraries.empty())
            scene.notes.insert(std::format("the material \"{}\" is in no library, and is plain", name));
        surfaces.push_back(entry->second);
    }
    return surfaces;
}

}  // namespace

Scene read_obj(std::string_view text, std::span<const std::string> libraries, const std::string& name) {
    obj::File file = obj::parse(text);
    if (file.parts.empty()) {
        if (file.has_free_forms) throw std::runtime_error("it holds only NURBS: export them as polygons");
        if (file.points.empty()) throw std::runtime_error("it holds no mesh");
        file.parts.push_back(all_points(file));
    }
    Scene scene;
    if (file.has_free_forms) scene.notes.insert("NURBS were left out");
    const std::vector<std::uint32_t> surfaces = add_surfaces(file, libraries, scene);
    for (const obj::Part& part : file.parts) {
        Mesh& mesh = scene.meshes.emplace_back(make_mesh(file, part));
        mesh.name = part.name.empty() ? name : part.name;
        for (Face& face : mesh.faces) face.surface = surfaces[face.surface];
        add_colors(file, part, mesh, scene);
        scene.nodes.push_back({.name = mesh.name, .mesh = scene.meshes.size() - 1});
    }
    return scene;
}

}  // namespace tw
