#include "model/maps.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include <tickwork/assets/resample.hpp>

namespace tw::gltf {
namespace {

constexpr int green = 1;
constexpr int blue = 2;
constexpr int alpha = 3;

struct Map {
    std::size_t image = 0;
    /// Its glTF texture, and its reference to that, less their indices.
    Json texture;
    Json use;
    std::array<double, 3> factor{};
    bool inverted = false;
    std::optional<int> channel;
};

class MapPlacer {
public:
    MapPlacer(Document& document, std::vector<std::string>& notes, Work& work)
        : document_(document), notes_(notes), work_(work) {}

    void run() {
        for (std::size_t index = 0; index < list(document_.json, "materials").size(); ++index) {
            work_.check();
            Json& material = document_.json["materials"][index];
            maps_ = std::move(material["maps"]);
            material.erase("maps");
            name_ = text(material, "name");
            place_color(material);
            place_roughness_and_metal(material["pbrMetallicRoughness"]);
            place_normals(material);
            place_emission(material);
            if (const std::optional<Map> map = find("occlusion")) material["occlusionTexture"] = show(*map);
            if (const std::optional<Map> map = find("specular")) {
                extend(material, "KHR_materials_specular") = {{"specularColorTexture", show(*map)}};
            }
        }
        keep_what_is_shown();
    }

private:
    [[nodiscard]] std::optional<Map> find(const char* slot) const {
        if (!maps_.contains(slot)) return std::nullopt;
        const Json& entry = maps_.at(slot);
        Map map{.use = entry.at("use"), .factor = entry.at("factor"), .inverted = entry.at("inverted")};
        if (entry.contains("channel")) map.channel = entry.at("channel").get<int>();
        map.texture = document_.get("textures", number(map.use, "index"));
        map.image = number(map.texture, "source");
        map.use.erase("index");
        map.texture.erase("source");
        return document_.images.at(map.image) ? std::optional(std::move(map)) : std::nullopt;
    }

    template <class List, class Value>
    static std::size_t add_once(List& all, const Value& value) {
        const std::size_t index = std::find(all.begin(), all.end(), value) - all.begin();
        if (index == all.size()) all.push_back(value);
        return index;
    }

    Json show(Map map) {
        map.texture["source"] = add_once(shown_images_, map.image);
        map.use["index"] = add_once(shown_textures_, map.texture);
        return std::move(map.use);
    }

    Json& extend(Json& material, const char* extension) {
        add_once(document_.json["extensionsUsed"], Json(extension));
        return material["extensions"][extension];
    }

    /// As RGBA. A map that names its channel becomes that channel's grey.
    Image decode(const Map& map, Role role) {
        Image image = to_rgba8(decode_image(document_, map.image, role, work_), work_);
        if (!map.channel) return image;
        Image grey(image.width(), image.height(), 4);
        for (int channel = 0; channel < alpha; ++channel) copy_channel(image, *map.channel, grey, channel, work_);
        fill_channel(grey, alpha, 1, work_);
        return grey;
    }

    /// Shows an image that is made from one map or two, where they lie. `make` gets them as RGBA of one size.
    Json show_packed(std::string_view what, const std::optional<Map>& first, Role first_role,
                     const std::optional<Map>& second, const std::function<Image(Image, Image)>& make) {
        if (first && second && first->use != second->use) {
            throw Malformed(std::format(
                "the material \"{}\" tiles its {} maps differently, and glTF has one image for both", name_, what));
        }
        const auto describe = [](const std::optional<Map>& map) {
            return map ? std::format("{} {} {}", map->image, map->inverted, map->channel.value_or(-1)) : "";
        };
        const auto [entry, is_new] = packed_.try_emplace(
            std::format("{},{},{}", what, describe(first), describe(second)), document_.images.size());
        if (is_new) {
            std::array<Image, 2> images;
            if (first) images[0] = decode(*first, first_role);
            if (second) images[1] = decode(*second, Role::data);
            const ImageSize size{std::max(images[0].width(), images[1].width()),
                                 std::max(images[0].height(), images[1].height())};
            for (Image& image : images) {
                if (image.width() == 0) {
                    image = Image(size.width, size.height, 4);
                    std::ranges::fill(image.bytes(), 255);
                } else if (image.size() != size) {
                    image = resize(image, size, {.role = Role::data}, work_);
                }
            }
            document_.images.emplace_back(
                keep_as_png(document_, make(std::move(images[0]), std::move(images[1])), work_));
            document_.json["images"].push_back({{"name", std::format("{} {}", name_, what)}});
        }
        Map map = first ? *first : *second;
        map.image = entry->second;
        return show(std::move(map));
    }

    void place_color(Json& material) {
        const std::optional<Map> color = find("color");
        const std::optional<Map> opacity = find("opacity");
        Json& basics = material["pbrMetallicRoughness"];
        Json& factor = basics["baseColorFactor"];
        for (std::size_t part = 0; color && part < 3; ++part) factor[part] = std::min(color->factor[part], 1.0);
        if (opacity) factor[3] = 1;
        if (opacity || factor[3] < 1) material["alphaMode"] = "BLEND";
        if (factor == Json{1, 1, 1, 1}) basics.erase("baseColorFactor");

        // Naming the colour map as the opacity map too is how both formats ask for its alpha.
        if (!opacity || (color && color->image == opacity->image && !opacity->channel)) {
            if (color) basics["baseColorTexture"] = show(*color);
            return;
        }
        basics["baseColorTexture"] =
            show_packed("colour and opacity", color, Role::color, opacity, [&](Image image, const Image& mask) {
                const bool is_grey_mask = is_opaque(mask, work_);
                copy_channel(mask, is_grey_mask ? green : alpha, image, alpha, work_);
                if (is_grey_mask && opacity->inverted) invert_channel(image, alpha, work_);
                return image;
            });
    }

    void place_roughness_and_metal(Json& basics) {
        const std::optional<Map> roughness = find("roughness");
        const std::optional<Map> metal = find("metal");
        if (!roughness && !metal) return;
        if (roughness) basics["roughnessFactor"] = 1;
        if (metal) basics["metallicFactor"] = 1;
        // Blue doesn't matter to what isn't metal, and one image in both slots is packed already.
        if (roughness && !roughness->inverted && roughness->channel.value_or(green) == green &&
            (metal ? metal->image == roughness->image && metal->channel.value_or(blue) == blue
                   : basics["metallicFactor"] == 0)) {
            basics["metallicRoughnessTexture"] = show(*roughness);
            return;
        }
        basics["metallicRoughnessTexture"] =
            show_packed("roughness and metal", roughness, Role::data, metal, [&](Image image, const Image& metals) {
                if (roughness && roughness->inverted) invert_channel(image, green, work_);
                copy_channel(metals, blue, image, blue, work_);
                fill_channel(image, 0, 1, work_);
                return convert_pixels(image, 3, ImageSample::uint8, work_);
            });
    }

    /// People put both normal maps and heights in either slot.
    void place_normals(Json& material) {
        for (const char* const slot : {"normal", "bump"}) {
            const std::optional<Map> map = find(slot);
            if (!map) continue;
            const auto [entry, is_new] = is_heights_.try_emplace(map->image);
            if (is_new) entry->second = is_grey(decode_image(document_, map->image, Role::data, work_), work_);
            if (is_new && entry->second) {
                notes_.push_back(std::format("the height map \"{}\" is unused, as glTF has no such map",
                                             document_.image_name(map->image)));
            }
            if (entry->second || material.contains("normalTexture")) continue;
            material["normalTexture"] = show(*map);
            if (map->factor[0] != 1) material["normalTexture"]["scale"] = map->factor[0];
        }
    }

    void place_emission(Json& material) {
        const std::optional<Map> map = find("emissive");
        if (map) material["emissiveTexture"] = show(*map);
        std::array<double, 3> color = map ? map->factor : material.at("emissiveFactor").get<std::array<double, 3>>();
        const double strength = std::ranges::max(color);
        if (strength > 1) {
            for (double& part : color) part /= strength;
            extend(material, "KHR_materials_emissive_strength")["emissiveStrength"] = strength;
        }
        material["emissiveFactor"] = color;
        if (strength == 0) material.erase("emissiveFactor");
    }

    void keep_what_is_shown() {
        Json::array_t images;
        std::vector<std::optional<Blob>> data;
        std::map<std::size_t, std::size_t> references;
        for (const std::size_t old : shown_images_) {
            if (document_.image_references.contains(old)) references[images.size()] = document_.image_references[old];
            images.push_back(document_.get("images", old));
            data.push_back(document_.images[old]);
        }
        for (const Json& image : list(document_.json, "images")) {
            if (const auto view = optional_number(image, "bufferView")) document_.vacated_views.insert(*view);
        }
        document_.images = std::move(data);
        document_.image_references = std::move(references);
        document_.json["images"] = std::move(images);
        document_.json["textures"] = std::move(shown_textures_);
        if (shown_images_.empty()) {
            for (const char* const key : {"images", "textures", "samplers"}) document_.json.erase(key);
        }
    }

    Document& document_;
    std::vector<std::string>& notes_;
    Work& work_;
    /// Of the material in hand.
    Json maps_;
    std::string name_;
    std::vector<std::size_t> shown_images_;
    Json::array_t shown_textures_;
    std::map<std::string, std::size_t> packed_;
    std::map<std::size_t, bool> is_heights_;
};

}  // namespace

void place_maps(Document& document, std::vector<std::string>& notes, Work& work) {
    MapPlacer(document, notes, work).run();
}

}  // namespace tw::gltf
