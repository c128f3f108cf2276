#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include <tickwork/assets/material_uses.hpp>
#include <tickwork/assets/model_surface.hpp>
#include <tickwork/base/file.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/text.hpp>

#include "model/document.hpp"
#include "model/references.hpp"
#include "model/texture_uses.hpp"

namespace tw {
namespace {

using namespace gltf;

std::optional<Role> role_of(MapSlot slot) {
    using enum MapSlot;
    if (slot == color || slot == emissive || slot == other_color) return Role::color;
    if (slot == roughness || slot == metal || slot == occlusion || slot == other_data) return Role::data;
    if (slot == normal) return Role::normal;
    // An opacity map is often the colour map, and a specular map is either a colour or a strength.
    return std::nullopt;
}

std::string from_latin_1(std::string_view text) {
    std::string utf8;
    for (const unsigned char byte : text) {
        if (byte >= 0x80) utf8 += static_cast<char>(0xC0 | byte >> 6);
        utf8 += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte);
    }
    return utf8;
}

/// These formats don't say whether a main colour's alpha is opacity, but no other colour's is.
void add_surfaces(const std::vector<Surface>& surfaces, std::vector<MaterialUse>& uses) {
    const auto maps = surfaces | std::views::transform(&Surface::maps) | std::views::join;
    std::set<std::string_view> main_colors;
    for (const SurfaceMap& map : maps) {
        if (map.slot == MapSlot::color) main_colors.insert(map.path);
    }
    for (const SurfaceMap& map : maps) {
        const std::optional<Role> role = role_of(map.slot);
        const bool is_solid = role == Role::color && !main_colors.contains(map.path);
        MaterialUse use{map.path, map.slot_name, role, is_solid, map.is_strength};
        uses.push_back(use);
        if (std::ranges::all_of(characters_of(map.path), [](char32_t letter) { return letter <= 0x10FFFF; })) continue;
        use.path = from_latin_1(map.path);
        uses.push_back(std::move(use));
    }
}

/// Runs `read`, so that a damaged part of a document doesn't silence the rest.
void unless_malformed(const auto& read) try { read(); } catch (const Malformed&) {
    return;
} catch (const Json::exception&) {
    return;
}

void add_gltf_slot(const Document& document, const TextureUse& use, std::vector<MaterialUse>& uses) {
    // Extensions such as EXT_texture_webp give a texture more sources.
    const Json& texture = document.get("textures", number(*use.info, "index"));
    for_each_member(texture, [&](const std::string& key, const Json& source, bool /*in_extension*/) {
        if (key != "source") return;
        unless_malformed([&] {
            const std::string_view uri = text(document.get("images", to_number(source, key)), "uri");
            if (uri.empty() || uri.starts_with("data:")) return;
            uses.push_back({.path = percent_decoded(uri),
                            .slot = std::string(use.slot),
                            .role = use.role,
                            .is_solid = use.role == Role::color && !use.is_clear,
                            .is_clear = use.is_clear});
        });
    });
}

void add_gltf(const Document& document, std::vector<MaterialUse>& uses, Work& work) {
    for (const Json& material : list(document.json, "materials")) {
        for (const TextureUse& use : texture_uses(material)) {
            work.check();
            unless_malformed([&] { add_gltf_slot(document, use, uses); });
        }
    }
}

void add_fbx(const std::filesystem::path& path, std::vector<MaterialUse>& uses, Work& work) {
    const std::vector<std::uint8_t> bytes = read_file(path, work);
    try {
        const fbx::File file(to_text(bytes), work);
        std::vector<Surface> surfaces;
        for (const fbx::Object& object : file.objects()) {
            work.check();
            if (object.kind == "Material") surfaces.push_back(read_fbx_surface(file, object));
        }
        add_surfaces(surfaces, uses);
    } catch (const fbx::Unreadable& error) {
        throw FileError(path, std::string("can't be read as FBX: ") + error.what());
    }
}

}  // namespace

std::vector<MaterialUse> read_material_uses(const std::filesystem::path& file, Work& work) {
    std::vector<MaterialUse> uses;
    if (equals_lower(file.extension().string(), ".mtl")) {
        add_surfaces(read_mtl_surfaces(to_text(read_file(file, work)), work), uses);
    } else if (const ModelFormat format = read_model_format(file); format == ModelFormat::fbx) {
        add_fbx(file, uses, work);
    } else if (format != ModelFormat::obj) {
        blaming(file, [&] { add_gltf({.json = read_json(file, format, work)}, uses, work); });
    }
    std::set<std::tuple<std::string, std::string, bool>> seen;
    std::erase_if(uses, [&](const MaterialUse& use) { return !seen.emplace(use.path, use.slot, use.is_solid).second; });
    return uses;
}

}  // namespace tw
