#include "model/image_plans.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/maps.hpp"
#include "model/texture_uses.hpp"

namespace tw::gltf {
namespace {

/// By OpenGL's numbers.
constexpr std::size_t repeat = 10497;
constexpr std::size_t nearest = 9728;

Viewing viewing_of(const Json& material, const TextureUse& use) {
    Viewing viewing{.role = use.role, .is_solid = !use.is_clear};
    if (!use.is_clear || text(material, "alphaMode") != "MASK") return viewing;
    const double factor =
        use.slot == "baseColorTexture"
            ? numbers<4>(child(material, "pbrMetallicRoughness"), "baseColorFactor", {1, 1, 1, 1})[3]
            : numbers<4>(extension(material, "KHR_materials_pbrSpecularGlossiness"), "diffuseFactor", {1, 1, 1, 1})[3];
    const double cutoff = material.value("alphaCutoff", 0.5) / factor;
    if (cutoff > 0 && cutoff <= 1) viewing.cutoff = cutoff;
    return viewing;
}

bool would_change(const Document& document, const Json& texture, const TextureSettings& settings, Work& work) {
    if (settings.as_ktx2 && extension(texture, basis_extension).empty()) return true;
    return std::ranges::any_of(sources_of(document, texture), [&](std::size_t image) {
        const std::optional<ImageSize> size = find_image_size(document, image, work);
        return size && std::max(size->width, size->height) > settings.max_size.value_or(max_image_side);
    });
}

/// Colour is filtered in linear light and tagged as sRGB, so one image can't serve it and data too.
void split_textures(Document& document, const TextureSettings& settings, Work& work) {
    std::set<std::size_t> colors;
    std::map<std::size_t, std::vector<const Json*>> others;
    for (const Json& material : list(document.json, "materials")) {
        for (const TextureUse& use : texture_uses(material)) {
            if (use.role == Role::color) colors.insert(number(*use.info, "index"));
            if (use.role && use.role != Role::color) others[number(*use.info, "index")].push_back(use.info);
        }
    }
    for (const auto& [index, infos] : others) {
        const Json texture = document.get("textures", index);
        if (!colors.contains(index) || !would_change(document, texture, settings, work)) continue;
        // They point into the document, which is ours to change.
        for (const Json* const info : infos) const_cast<Json&>(*info)["index"] = list(document.json, "textures").size();
        document.json["textures"].push_back(texture);
    }
}

std::vector<Viewing> find_viewings(const Document& document) {
    std::vector<Viewing> viewings;
    for (const Json& texture : list(document.json, "textures")) {
        const Json& sampler = sampler_of(document, texture);
        const auto repeats = [&](const char* key) { return optional_number(sampler, key).value_or(repeat) == repeat; };
        viewings.push_back({.repeats = repeats("wrapS") && repeats("wrapT"),
                            .is_filtered = optional_number(sampler, "magFilter") != nearest});
    }
    for (const Json& material : list(document.json, "materials")) {
        for (const TextureUse& use : texture_uses(material)) {
            std::ignore = document.get("textures", number(*use.info, "index"));
            viewings[number(*use.info, "index")].add(viewing_of(material, use));
        }
    }
    return viewings;
}

}  // namespace

void Viewing::add(const Viewing& other) {
    if (other.role) role = role.value_or(*other.role) == other.role ? other.role : Role::data;
    repeats &= other.repeats;
    is_filtered &= other.is_filtered;
    is_solid |= other.is_solid;
    if (!cutoff) cutoff = other.cutoff;
}

std::vector<ImagePlan> plan_images(Document& document, const TextureSettings& settings, Work& work) {
    split_textures(document, settings, work);
    const std::vector<Viewing> viewings = find_viewings(document);
    std::vector<ImagePlan> plans;
    std::map<std::tuple<std::size_t, bool, bool>, std::size_t> by_need;
    for (std::size_t index = 0; index < viewings.size(); ++index) {
        const Json& texture = document.get("textures", index);
        std::vector<std::size_t> sources = sources_of(document, texture);
        const bool cooks = settings.as_ktx2 && viewings[index].role && extension(texture, basis_extension).empty();
        // Of several images, the one that needs no extension is the surest to be readable.
        if (cooks && !sources.empty()) sources = {sources.back()};
        for (const std::size_t image : sources) {
            const bool is_color = viewings[index].role == Role::color;
            const auto [entry, is_new] = by_need.try_emplace({image, is_color, cooks}, plans.size());
            if (is_new) plans.push_back({.image = image, .cooks = cooks});
            plans[entry->second].viewing.add(viewings[index]);
            plans[entry->second].textures.push_back(index);
        }
    }
    return plans;
}

}  // namespace tw::gltf
