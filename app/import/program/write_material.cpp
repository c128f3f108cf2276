#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "glb_builder.hpp"

namespace tw {
namespace {

/// In the order of `MapSlot`.
constexpr std::array slot_keys{"color", "opacity",  "roughness", "metal",    "normal",
                               "bump",  "emissive", "specular",  "occlusion"};

double limit(double value, double most = 1) { return value > 0 ? std::min(value, most) : 0; }

Json limit(const std::array<double, 3>& color, double most = 1) {
    return {limit(color[0], most), limit(color[1], most), limit(color[2], most)};
}

double finite(double value) { return std::isfinite(value) ? value : 0; }

/// A path needn't be UTF-8, and JSON must be.
std::string percent_encoded(std::string_view path) {
    std::string uri;
    for (const char letter : path) {
        const auto byte = static_cast<unsigned char>(letter);
        uri += byte < ' ' || byte > '~' || letter == '%' ? std::format("%{:02X}", byte) : std::string(1, letter);
    }
    return uri;
}

std::size_t add_once(GlbBuilder& glb, const char* list, Json object) {
    Json& all = glb.json[list];
    const auto found = std::find(all.begin(), all.end(), object);
    return found != all.end() ? found - all.begin() : glb.add(list, std::move(object));
}

/// Each image has its path as its URI until the document is read again, even if it is embedded.
std::size_t add_image(GlbBuilder& glb, const SurfaceMap& map) {
    const std::string uri = percent_encoded(map.path);
    Json& images = glb.json["images"];
    const auto found =
        std::find_if(images.begin(), images.end(), [&](const Json& image) { return image["uri"] == uri; });
    const std::size_t index = found != images.end() ? found - images.begin() : glb.add("images", {{"uri", uri}});
    Json& image = images[index];
    if (map.content == nullptr || image.contains("name")) return index;
    image["name"] = map.path.substr(map.path.find_last_of("/\\") + 1);
    if (map.content->value().type == 'R') {
        image["bufferView"] = glb.add_view(map.content->text());
    } else {
        std::string content = "data:;base64,";
        for (const fbx::Value& piece : map.content->values) content += piece.bytes;
        image["content"] = std::move(content);
    }
    return index;
}

Json make_map(GlbBuilder& glb, const SurfaceMap& map, std::span<const std::string> uv_names) {
    Json texture{{"source", add_image(glb, map)}};
    if (map.clamped[0] || map.clamped[1]) {
        const auto wrap = [](bool clamped) { return clamped ? 33071 : 10497; };
        texture["sampler"] =
            add_once(glb, "samplers", {{"wrapS", wrap(map.clamped[0])}, {"wrapT", wrap(map.clamped[1])}});
    }
    Json use{{"index", add_once(glb, "textures", std::move(texture))}};
    const auto set = std::ranges::find(uv_names, map.uv_set);
    if (set != uv_names.end() && set != uv_names.begin()) use["texCoord"] = set - uv_names.begin();
    if (map.scale != std::array{1.0, 1.0} || map.offset != std::array{0.0, 0.0} || map.rotation != 0) {
        // glTF's v points down, so its origin is the point (0, 1) of the source's UVs.
        Json& transform = glb.extend(use, "KHR_texture_transform");
        transform["scale"] = {finite(map.scale[0]), finite(map.scale[1])};
        transform["offset"] = {finite(map.offset[0] - map.scale[1] * std::sin(map.rotation)),
                               finite(1 - map.offset[1] - map.scale[1] * std::cos(map.rotation))};
        if (map.rotation != 0) transform["rotation"] = finite(map.rotation);
    }
    Json entry{{"use", std::move(use)}, {"factor", limit(map.factor, 1e6)}, {"inverted", map.inverted}};
    if (map.channel && (map.slot == MapSlot::opacity || map.slot == MapSlot::roughness || map.slot == MapSlot::metal))
        entry["channel"] = *map.channel;
    return entry;
}

void add_extensions(GlbBuilder& glb, Json& material, const Surface& surface) {
    if (std::ranges::any_of(surface.specular, [](double part) { return std::abs(part - 1) > 1e-6; })) {
        glb.extend(material, "KHR_materials_specular")["specularColorFactor"] = limit(surface.specular, 25);
    }
    if (surface.index_of_refraction >= 1 && surface.index_of_refraction != 1.5) {
        glb.extend(material, "KHR_materials_ior")["ior"] = limit(surface.index_of_refraction, 1000);
    }
    if (surface.transmission > 0) {
        glb.extend(material, "KHR_materials_transmission")["transmissionFactor"] = limit(surface.transmission);
    }
    if (surface.coat > 0) {
        glb.extend(material, "KHR_materials_clearcoat") = {{"clearcoatFactor", limit(surface.coat)},
                                                           {"clearcoatRoughnessFactor", limit(surface.coat_roughness)}};
    }
}

}  // namespace

Json make_material(GlbBuilder& glb, const Surface& surface, std::span<const std::string> uv_names,
                   std::set<std::string>& notes) {
    Json material{{"name", surface.name}, {"emissiveFactor", limit(surface.emissive, 1e6)}};
    Json& basics = material["pbrMetallicRoughness"];
    basics["baseColorFactor"] = limit(surface.color);
    basics["baseColorFactor"].push_back(limit(surface.opacity));
    basics["metallicFactor"] = limit(surface.metal);
    basics["roughnessFactor"] = limit(surface.roughness);
    if (surface.double_sided) material["doubleSided"] = true;
    add_extensions(glb, material, surface);

    const auto leave_out = [&](const std::string& what) {
        notes.insert(std::format("{} of the material \"{}\" was left out", what, surface.name));
    };
    std::ranges::for_each(surface.left_out, leave_out);
    Json& maps = material["maps"] = Json::object();
    std::set<std::string_view> used_paths;
    for (const SurfaceMap& map : surface.maps) {
        const auto slot = static_cast<std::size_t>(map.slot);
        if (slot >= slot_keys.size() || maps.contains(slot_keys[slot])) continue;
        maps[slot_keys[slot]] = make_map(glb, map, uv_names);
        used_paths.insert(map.path);
    }
    for (const SurfaceMap& map : surface.maps) {
        if (!used_paths.contains(map.path)) leave_out(std::format("the map in {}", map.slot_name));
    }
    return material;
}

}  // namespace tw
