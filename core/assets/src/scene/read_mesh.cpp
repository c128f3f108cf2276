#include <meshoptimizer.h>

#include <algorithm>
#include <numeric>

#include "scene/reader.hpp"

namespace tw::scene {
namespace {

using Indices = std::vector<std::uint32_t>;

/// By glTF's own numbers.
enum class Mode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

/// Turns loops, strips and fans into lists.
Indices as_list(Indices order, Mode mode) {
    if (mode == Mode::lines) order.resize(order.size() / 2 * 2);
    if (mode == Mode::points || mode == Mode::lines || mode == Mode::triangles) return order;
    if (mode == Mode::line_loop) order.push_back(order.front());
    Indices list;
    for (std::size_t at = 1; at < order.size(); ++at) {
        if (mode < Mode::triangles) {
            list.insert(list.end(), {order[at - 1], order[at]});
        } else if (at > 1 && mode == Mode::triangle_fan) {
            list.insert(list.end(), {order[at - 1], order[at], order[0]});
        } else if (at > 1) {
            list.insert(list.end(), {order[at - 2], order[at - 1 + at % 2], order[at - at % 2]});
        }
    }
    return list;
}

Indices read_indices(Reader& reader, const Json& primitive, Mode mode, std::size_t vertices) {
    const std::optional<std::size_t> accessor = gltf::optional_number(primitive, "indices");
    const std::size_t count = accessor ? gltf::number(reader.plain_accessor(*accessor), "count") : vertices;
    reader.reserve(count * sizeof(std::uint32_t) * (mode == Mode::triangles ? 1 : 3));
    if (accessor) return as_list(gltf::unpack_indices(reader.document, *accessor, vertices), mode);
    Indices order(count);
    std::iota(order.begin(), order.end(), 0);
    return as_list(std::move(order), mode);
}

/// Makes neighbours in space neighbours in the list, so that each band of a picture finds its triangles together.
void sort_by_place(Indices& indices, const Values& positions) {
    Indices sorted(indices.size());
    meshopt_spatialSortTriangles(sorted.data(), indices.data(), indices.size(), positions.all.data(), positions.count(),
                                 sizeof(Vec3));
    indices = std::move(sorted);
}

/// Reads attributes for the vertices that one primitive uses, since many may share one large buffer.
class Attributes {
public:
    /// Renumbers the vertices in the order of their first use, if any is unused or if it `must`.
    Attributes(Reader& reader, Indices& indices, std::size_t vertices, bool must) : reader_(reader) {
        if (!reader.renumberings.contains(vertices)) reader.reserve(vertices * sizeof(std::uint32_t));
        gltf::Renumbering& renumbering = reader.renumberings.try_emplace(vertices, vertices).first->second;
        renumbering.apply(indices);
        if (renumbering.originals().size() == vertices && !must) {
            renumbering.undo(indices);
            return;
        }
        used_.assign(renumbering.originals().begin(), renumbering.originals().end());
        renumbering.undo({});
    }

    [[nodiscard]] Values read(const Json& attributes, const std::string& name, std::size_t least, std::size_t most) {
        const std::optional<std::size_t> accessor = gltf::optional_number(attributes, name.c_str());
        if (!accessor) return {};
        const Values all = reader_.values(*accessor, least, most, name);
        if (used_.empty()) return all;
        reader_.reserve(used_.size() * all.width * sizeof(float));
        std::vector<float>& own = reader_.content.values.emplace_back(used_.size() * all.width);
        for (std::size_t at = 0; at < used_.size(); ++at)
            std::copy_n(all.at(used_[at]), all.width, &own[at * all.width]);
        return {own, all.width};
    }

    [[nodiscard]] Geometry read_geometry(const Json& attributes, std::size_t tangent_width) {
        return {read(attributes, "POSITION", 3, 3), read(attributes, "NORMAL", 3, 3),
                read(attributes, "TANGENT", tangent_width, 4)};
    }

private:
    Reader& reader_;
    Indices used_;
};

void read_influences(Reader& reader, Attributes& from, const Json& attributes, Primitive& primitive) {
    for (std::size_t set = 0;; ++set) {
        const Influences influences{from.read(attributes, std::format("JOINTS_{}", set), 4, 4),
                                    from.read(attributes, std::format("WEIGHTS_{}", set), 4, 4)};
        if (influences.joints.empty() || influences.weights.empty()) return;
        reader.work.check();
        for (std::size_t at = 0; at < influences.joints.all.size(); ++at) {
            if (influences.weights.all[at] == 0) continue;
            const float joint = influences.joints.all[at];
            if (!(joint >= 0 && joint < 1e9F)) throw Malformed("has a vertex whose joint is not a valid index");
            primitive.joints_needed = std::max(primitive.joints_needed, static_cast<std::size_t>(joint) + 1);
        }
        primitive.influences.push_back(influences);
    }
}

std::optional<Primitive> read_primitive(Reader& reader, const Json& json) {
    const Json& attributes = child(json, "attributes");
    const std::optional<std::size_t> positions = gltf::optional_number(attributes, "POSITION");
    if (!positions) return std::nullopt;
    if (!extension(json, "KHR_draco_mesh_compression").empty() &&
        !reader.document.get("accessors", *positions).contains("bufferView")) {
        throw UndrawableModel(reader.document.file, "is compressed with Draco, which is not drawn");
    }
    const std::size_t number = gltf::optional_number(json, "mode").value_or(gltf::triangles_mode);
    if (number > 6) throw Malformed(std::format("has a primitive of the unknown mode {}", number));
    const auto mode = static_cast<Mode>(number);
    const std::size_t vertices = gltf::vertex_count(reader.document, json);
    if (vertices > max_scene_size) reader.refuse_size();

    Primitive primitive{.corners = mode >= Mode::triangles ? 3U
                                   : mode >= Mode::lines   ? 2U
                                                           : 1U,
                        .indices = read_indices(reader, json, mode, vertices)};
    if (primitive.indices.empty()) return std::nullopt;
    primitive.material = &read_material(reader, gltf::optional_number(json, "material"));
    constexpr std::size_t many_triangles = 50'000;
    const Values places = reader.values(*positions, 3, 3, "POSITION");
    const bool is_large = primitive.corners == 3 && primitive.indices.size() > 3 * many_triangles && is_finite(places);
    if (is_large) sort_by_place(primitive.indices, places);
    Attributes from(reader, primitive.indices, vertices, is_large);
    primitive.geometry = from.read_geometry(attributes, 4);
    if (!is_finite(primitive.geometry.positions)) reader.warn("vertices whose positions are not numbers are left out");
    primitive.colors = from.read(attributes, "COLOR_0", 3, 4);
    for (const TextureMap& map : primitive.material->maps) {
        if (map.image == nullptr || !primitive.uvs[map.uv_set].empty()) continue;
        const std::string name = std::format("TEXCOORD_{}", map.uv_set);
        primitive.uvs[map.uv_set] = from.read(attributes, name, 2, 2);
        if (primitive.uvs[map.uv_set].empty()) reader.warn(std::format("a mesh has a texture, but no {} for it", name));
    }
    read_influences(reader, from, attributes, primitive);
    for (const Json& target : gltf::list(json, "targets")) primitive.targets.push_back(from.read_geometry(target, 3));
    return primitive;
}

}  // namespace

Mesh read_mesh(Reader& reader, const Json& json) {
    Mesh mesh;
    for (const Json& each : gltf::list(json, "primitives")) {
        mesh.targets = std::max(mesh.targets, gltf::list(each, "targets").size());
        if (std::optional<Primitive> primitive = read_primitive(reader, each)) {
            mesh.primitives.push_back(std::move(*primitive));
        }
    }
    return mesh;
}

}  // namespace tw::scene
