#include <array>
#include <format>
#include <set>

#include <tickwork/base/text.hpp>

#include "model/document.hpp"

namespace tw::gltf {
namespace {

/// Where one object names another: a path of keys, which passes through any lists on its way, and the target's list.
struct Link {
    std::array<const char*, 4> path;
    const char* target;
};

constexpr std::array<Link, 21> links{{
    {{"scene"}, "scenes"},
    {{"scenes", "nodes"}, "nodes"},
    {{"nodes", "children"}, "nodes"},
    {{"nodes", "mesh"}, "meshes"},
    {{"nodes", "skin"}, "skins"},
    {{"nodes", "camera"}, "cameras"},
    {{"skins", "joints"}, "nodes"},
    {{"skins", "skeleton"}, "nodes"},
    {{"skins", "inverseBindMatrices"}, "accessors"},
    {{"animations", "samplers", "input"}, "accessors"},
    {{"animations", "samplers", "output"}, "accessors"},
    {{"animations", "channels", "target", "node"}, "nodes"},
    {{"meshes", "primitives", "material"}, "materials"},
    {{"materials", "pbrMetallicRoughness", "baseColorTexture", "index"}, "textures"},
    {{"materials", "pbrMetallicRoughness", "metallicRoughnessTexture", "index"}, "textures"},
    {{"materials", "normalTexture", "index"}, "textures"},
    {{"materials", "occlusionTexture", "index"}, "textures"},
    {{"materials", "emissiveTexture", "index"}, "textures"},
    {{"textures", "source"}, "images"},
    {{"textures", "sampler"}, "samplers"},
    {{"images", "bufferView"}, "bufferViews"},
}};

void check_link(const Document& document, const Json& value, const Link& link, std::size_t depth) {
    if (value.is_array()) {
        for (const Json& element : value) check_link(document, element, link, depth);
    } else if (depth == link.path.size() || link.path[depth] == nullptr) {
        std::ignore = document.get(link.target, to_number(value, link.path[depth - 1]));
    } else if (value.contains(link.path[depth])) {
        check_link(document, value.at(link.path[depth]), link, depth + 1);
    }
}

void check_range(const Document& document, const Json& range, std::size_t view) {
    const std::size_t available = number(document.get("buffers", number(range, "buffer")), "byteLength");
    const std::size_t end = optional_number(range, "byteOffset").value_or(0) + number(range, "byteLength");
    if (end <= available) return;
    throw Malformed(std::format("has bufferViews[{}] end at byte {} of a buffer of {}", view, with_commas(end),
                                counted(available, "byte")));
}

void check_view(const Document& document, std::size_t index) {
    const Json& view = document.get("bufferViews", index);
    check_range(document, view, index);
    if (optional_number(view, "byteStride") > 252U) throw Malformed("has a byteStride over 252");
    for (const auto& [name, extension] : members(view, "extensions")) {
        if (extension.contains("buffer")) check_range(document, extension, index);
    }
}

void check_place(const Document& document, const Json& place, ElementType type, std::size_t count, std::size_t index) {
    const Json& view = document.get("bufferViews", number(place, "bufferView"));
    const std::size_t stride = optional_number(view, "byteStride").value_or(type.size());
    const std::size_t end = optional_number(place, "byteOffset").value_or(0) + (count - 1) * stride + type.size();
    if (stride < type.size()) throw Malformed(std::format("has accessors[{}] wider than its byteStride", index));
    if (end <= number(view, "byteLength")) return;
    throw Malformed(std::format("has accessors[{}] end at byte {} of a buffer view of {}", index, with_commas(end),
                                counted(number(view, "byteLength"), "byte")));
}

void check_index_type(ElementType type) {
    const bool is_unsigned = type.component == Component::uint8 || type.component == Component::uint16 ||
                             type.component == Component::uint32;
    if (!is_unsigned || type.rows != 1) throw Malformed("has indices that are not unsigned whole numbers");
}

void check_accessor(const Document& document, std::size_t index) {
    const Json& accessor = document.get("accessors", index);
    const ElementType type = element_type(accessor);
    const std::size_t count = number(accessor, "count");
    if (count == 0 || count >= 0xFFFFFFFF) throw Malformed(std::format("has accessors[{}] count {}", index, count));
    if (optional_number(accessor, "bufferView")) check_place(document, accessor, type, count, index);
    if (!accessor.contains("sparse")) return;

    const Json& sparse = accessor.at("sparse");
    const std::size_t changed = number(sparse, "count");
    if (changed == 0 || changed > count)
        throw Malformed(std::format("has a wrong sparse count in accessors[{}]", index));
    const ElementType index_type = element_type(sparse.at("indices"));
    check_index_type(index_type);
    check_place(document, sparse.at("indices"), index_type, changed, index);
    check_place(document, sparse.at("values"), type, changed, index);
}

using CheckedIndices = std::set<std::pair<std::size_t, std::size_t>>;

void check_primitive(const Document& document, const Json& primitive, CheckedIndices& checked) {
    const std::size_t vertices = vertex_count(document, primitive);
    for (const Attribute& attribute : attributes_of(primitive)) {
        const Json& accessor = document.get("accessors", attribute.accessor);
        if (number(accessor, "count") != vertices) throw Malformed("has a primitive whose attributes differ in count");
        const ElementType type = element_type(accessor);
        if (attribute.name == "POSITION" && (type.rows != 3 || type.columns != 1)) {
            throw Malformed("has positions that are not VEC3");
        }
    }
    std::size_t corners = vertices;
    if (const std::optional<std::size_t> indices = optional_number(primitive, "indices")) {
        const Json& accessor = document.get("accessors", *indices);
        check_index_type(element_type(accessor));
        corners = number(accessor, "count");
        const bool is_stored = optional_number(accessor, "bufferView") && is_plain(document, accessor);
        if (is_stored && checked.emplace(*indices, vertices).second) {
            std::ignore = unpack_indices(document, *indices, vertices);
        }
    }
    if (optional_number(primitive, "mode").value_or(triangles_mode) == triangles_mode && corners % 3 != 0) {
        throw Malformed(std::format("has a list of triangles with {}", counted(corners, "corner")));
    }
}

}  // namespace

void check_views(const Document& document) {
    for (std::size_t view = 0; view < list(document.json, "bufferViews").size(); ++view) check_view(document, view);
}

void check(const Document& document, Work& work) {
    for (const Link& link : links) check_link(document, document.json, link, 0);
    for (std::size_t accessor = 0; accessor < list(document.json, "accessors").size(); ++accessor) {
        work.check();
        check_accessor(document, accessor);
    }
    CheckedIndices checked;
    for (const Json& mesh : list(document.json, "meshes")) {
        for (const Json& primitive : list(mesh, "primitives")) {
            work.check();
            check_primitive(document, primitive, checked);
        }
    }
}

}  // namespace tw::gltf
