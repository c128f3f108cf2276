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

Viewing viewing_of(const Json& material, const TextureUse& use) {
    Viewing viewing{.role = use.role, .is_solid = use.role && !use.is_clear};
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

/// The uses of an image that can be filtered alike have the same one.
struct Treatment {
    bool is_data = false;
    bool is_solid = false;
    std::optional<double> cutoff;

    auto operator<=>(const Treatment&) const = default;
};

/// Colour is filtered in linear light and tagged as sRGB, so one image can't serve it and data too. Nor can one with
/// transparency serve two meanings of alpha.
class Treatments {
public:
    Treatments(const Document& document, const TextureSettings& settings, Work& work)
        : document_(document), settings_(settings), work_(work) {}

    Treatment of(const Json& texture, const Viewing& viewing) {
        const std::vector<std::size_t> sources = sources_of(document_, texture);
        if (viewing.role != Role::color || sources.empty()) return {.is_data = viewing.role != Role::color};
        const Treatment own{.is_solid = viewing.is_solid, .cutoff = viewing.cutoff};
        const Treatment first = firsts_.try_emplace(sources.back(), own).first->second;
        const bool differs = own != first && would_change(document_, texture, settings_, work_);
        return differs && has_transparency(sources.back()) ? own : first;
    }

private:
    bool has_transparency(std::size_t image) {
        const auto [entry, is_new] = transparent_.try_emplace(image, false);
        try {
            if (is_new) entry->second = !is_opaque(decode_image(document_, image, Role::color, work_), work_);
        } catch (const Malformed&) {
            return false;  // Converting it says what is wrong.
        }
        return entry->second;
    }

    const Document& document_;
    const TextureSettings& settings_;
    Work& work_;
    std::map<std::size_t, Treatment> firsts_;
    std::map<std::size_t, bool> transparent_;
};

/// Gives a texture a copy for each treatment after its first. A slot that isn't known stays with the first.
void split_textures(Document& document, const TextureSettings& settings, Treatments& treatments, Work& work) {
    std::map<std::size_t, std::map<Treatment, std::vector<const Json*>>> uses;
    for (const Json& material : list(document.json, "materials")) {
        for (const TextureUse& use : texture_uses(material)) {
            if (!use.role) continue;
            const std::size_t index = number(*use.info, "index");
            uses[index][treatments.of(document.get("textures", index), viewing_of(material, use))].push_back(use.info);
        }
    }
    for (auto& [index, groups] : uses) {
        const Json texture = document.get("textures", index);
        groups.erase(groups.begin());
        if (groups.empty() || !would_change(document, texture, settings, work)) continue;
        for (const auto& [treatment, infos] : groups) {
            // They point into the document, which is ours to change.
            for (const Json* const info : infos)
                const_cast<Json&>(*info)["index"] = list(document.json, "textures").size();
            document.json["textures"].push_back(texture);
        }
    }
}

std::vector<Viewing> find_viewings(const Document& document) {
    std::vector<Viewing> viewings;
    for (const Json& texture : list(document.json, "textures")) {
        const Json& sampler = sampler_of(document, texture);
        const auto repeats = [&](const char* key) { return optional_number(sampler, key).value_or(repeat) == repeat; };
        viewings.push_back({.repeats = repeats("wrapS") && repeats("wrapT"), .is_filtered = is_filtered(sampler)});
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
    Treatments treatments(document, settings, work);
    split_textures(document, settings, treatments, work);
    const std::vector<Viewing> viewings = find_viewings(document);
    std::vector<ImagePlan> plans;
    std::map<std::tuple<std::size_t, Treatment, bool>, std::size_t> by_need;
    for (std::size_t index = 0; index < viewings.size(); ++index) {
        const Json& texture = document.get("textures", index);
        std::vector<std::size_t> sources = sources_of(document, texture);
        const bool cooks = settings.as_ktx2 && viewings[index].role && extension(texture, basis_extension).empty();
        // Of several images, the one that needs no extension is the surest to be readable.
        if (cooks && !sources.empty()) sources = {sources.back()};
        const Treatment treatment = treatments.of(texture, viewings[index]);
        for (const std::size_t image : sources) {
            const auto [entry, is_new] = by_need.try_emplace({image, treatment, cooks}, plans.size());
            if (is_new) plans.push_back({.image = image, .cooks = cooks});
            plans[entry->second].viewing.add(viewings[index]);
            plans[entry->second].textures.push_back(index);
        }
    }
    return plans;
}

}  // namespace tw::gltf
