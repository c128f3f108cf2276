#include <algorithm>
#include <set>

#include "model/document.hpp"
#include "model/texture_uses.hpp"

namespace tw {
namespace {

using namespace gltf;

std::uint64_t triangle_count(const Document& document, const Json& primitive) {
    const std::optional<std::size_t> indices = optional_number(primitive, "indices");
    const std::size_t corners =
        indices ? number(document.get("accessors", *indices), "count") : vertex_count(document, primitive);
    const std::size_t mode = optional_number(primitive, "mode").value_or(triangles_mode);
    if (mode == triangles_mode) return corners / 3;
    const bool is_strip_or_fan = mode > triangles_mode;
    return is_strip_or_fan && corners > 2 ? corners - 2 : 0;
}

void count_meshes(const Document& document, ModelFacts& facts) {
    std::set<std::size_t> seen;
    const auto add_accessor = [&](std::size_t index) {
        if (!seen.insert(index).second) return false;
        const Json& accessor = document.get("accessors", index);
        facts.geometry_bytes += number(accessor, "count") * element_type(accessor).size();
        return true;
    };
    for (const Json& mesh : list(document.json, "meshes")) {
        std::size_t targets = 0;
        for (const Json& primitive : list(mesh, "primitives")) {
            facts.triangles += triangle_count(document, primitive);
            targets = std::max(targets, list(primitive, "targets").size());
            if (const std::optional<std::size_t> indices = optional_number(primitive, "indices"))
                add_accessor(*indices);
            bool has_own_vertices = false;
            for (const Attribute& attribute : attributes_of(primitive)) {
                has_own_vertices |= add_accessor(attribute.accessor);
            }
            if (has_own_vertices) facts.vertices += vertex_count(document, primitive);
        }
        facts.morph_targets += targets;
    }
}

}  // namespace

ModelFacts model_facts(const Model& model) {
    const Document& document = model.document();
    const Json& json = document.json;
    ModelFacts facts{.format = document.format, .references = document.references};
    blaming(document.file, [&] {
        facts.nodes = list(json, "nodes").size();
        facts.meshes = list(json, "meshes").size();
        for (const Json& material : list(json, "materials")) {
            facts.materials.push_back(name_or_number(material, "Material", facts.materials.size()));
        }
        facts.textures = list(json, "images").size();
        facts.skins = list(json, "skins").size();
        for (const Json& animation : list(json, "animations")) {
            facts.animations.push_back(name_or_number(animation, "Animation", facts.animations.size()));
        }
        for (const Json& name : list(json, "extensionsUsed")) facts.extensions.push_back(name.get<std::string>());
        count_meshes(document, facts);
    });
    return facts;
}

std::vector<ModelTexture> model_textures(const Model& model) {
    const Document& document = model.document();
    std::vector<ModelTexture> textures;
    blaming(document.file, [&] {
        const std::vector<bool> core = document.core_images();
        std::set<std::size_t> shown;
        std::set<std::size_t> preferred;
        for (const Json& texture : list(document.json, "textures")) {
            const std::vector<std::size_t> sources = sources_of(document, texture);
            shown.insert(sources.begin(), sources.end());
            if (!sources.empty()) preferred.insert(sources.front());
        }
        for (const std::size_t image : shown) {
            if (!document.images[image]) continue;
            textures.push_back({.name = document.image_name(image),
                                .bytes = document.bytes(*document.images[image]),
                                .embedded = !document.image_references.contains(image),
                                .needs_extension = !core[image],
                                .is_fallback = !preferred.contains(image)});
        }
    });
    return textures;
}

}  // namespace tw
