#include "model/texture_uses.hpp"

#include <algorithm>
#include <array>

#include <tickwork/base/text.hpp>

namespace tw::gltf {
namespace {

std::optional<Role> role_of(std::string_view gltf_slot) {
    const std::string name = ascii_lower(gltf_slot);
    const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    if (has("normal")) return Role::normal;
    if (has("color") || name == "emissivetexture" || name == "diffusetexture" || has("specularglossiness")) {
        return Role::color;
    }
    constexpr std::array data{"roughness", "occlusion", "transmission", "thickness",
                              "clearcoat", "specular",  "iridescence",  "anisotropy"};
    return std::ranges::any_of(data, has) ? std::optional(Role::data) : std::nullopt;
}

}  // namespace

std::vector<TextureUse> texture_uses(const Json& material) {
    const auto mode = material.find("alphaMode");
    const bool has_opacity = mode != material.end() && (*mode == "MASK" || *mode == "BLEND");
    std::vector<TextureUse> uses;
    for_each_member(material, [&](const std::string& slot, const Json& info, bool /*in_extension*/) {
        if (!slot.ends_with("Texture") || !info.contains("index")) return;
        const bool is_main_color = slot == "baseColorTexture" || slot == "diffuseTexture";
        uses.push_back({slot, &info, role_of(slot), has_opacity && is_main_color});
    });
    return uses;
}

std::vector<std::size_t> sources_of(const Document& document, const Json& texture) {
    std::vector<std::size_t> sources;
    for_each_member(texture, [&](const std::string& key, const Json& value, bool in_extension) {
        if (key != "source" || !value.is_number()) return;
        const std::size_t image = to_number(value, key);
        if (image >= document.images.size()) throw Malformed("has a texture whose image doesn't exist");
        sources.insert(in_extension ? sources.begin() : sources.end(), image);
    });
    return sources;
}

std::map<std::size_t, Role> shown_images(const Document& document) {
    std::map<std::size_t, Role> roles;
    for (const Json& material : list(document.json, "materials")) {
        for (const TextureUse& use : texture_uses(material)) {
            for (const std::size_t image : sources_of(document, document.get("textures", number(*use.info, "index")))) {
                Role& role = roles.try_emplace(image, Role::data).first->second;
                if (use.role == Role::color) role = Role::color;
            }
        }
    }
    return roles;
}

const Json& sampler_of(const Document& document, const Json& texture) {
    static const Json none = Json::object();
    const std::optional<std::size_t> sampler = optional_number(texture, "sampler");
    return sampler ? document.get("samplers", *sampler) : none;
}

bool is_filtered(const Json& sampler) {
    constexpr std::size_t nearest = 9728;  // By OpenGL's numbers.
    return optional_number(sampler, "magFilter") != nearest;
}

}  // namespace tw::gltf
