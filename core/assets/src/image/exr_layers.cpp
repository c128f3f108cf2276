#include "image/exr_layers.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <optional>
#include <utility>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

using Values = ExrLayout::Values;

/// The channels of one part whose names are the same up to the last dot.
struct Layer {
    int part = 0;
    std::string name;
    bool is_unnamed = false;
    /// By the end of the name, in lower case.
    std::map<std::string, int> channels;

    [[nodiscard]] int find(const char* channel) const {
        const auto found = channels.find(channel);
        return found == channels.end() ? -1 : found->second;
    }
    [[nodiscard]] bool has(const char* channel) const { return find(channel) >= 0; }
    [[nodiscard]] bool has_color() const { return has("r") || has("g") || has("b") || (has("y") && !has("x")); }
};

std::string short_name(std::string_view name) {
    std::string end = ascii_lower(name.substr(name.rfind('.') + 1));
    if (end == "red" || end == "green" || end == "blue" || end == "alpha") end.resize(1);
    return end;
}

std::vector<Layer> list_layers(const ExrFile& file, const Source& source) {
    std::vector<Layer> layers;
    for (int part = 0; part < file.parts(); ++part) {
        const exr_storage_t storage = file.ask(exr_get_storage, part);
        if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) {
            source.fail("is a deep OpenEXR file, with many samples a pixel: flatten it first");
        }
        const exr_attr_chlist_t& list = *file.ask(exr_get_channels, part);
        std::map<std::string, Layer> found;
        for (int index = 0; index < list.num_channels; ++index) {
            const std::string name = list.entries[index].name.str;
            found[name.substr(0, name.find('.') == std::string::npos ? 0 : name.rfind('.'))].channels.emplace(
                short_name(name), index);
        }
        for (auto& [name, layer] : found) {
            const bool takes_part_name = name.empty() && file.parts() > 1;
            layers.push_back({part, takes_part_name ? file.ask(exr_get_name, part) : name, name.empty() && part == 0,
                              std::move(layer.channels)});
        }
    }
    return layers;
}

/// How surely a layer is the file's picture. It is 0 if nothing says so.
int rank_of(const Layer& layer) {
    if (!layer.has_color()) return 0;
    const std::string end = short_name(layer.name);
    if (layer.name == "Composite.Combined") return 3;
    if (end == "combined" || end == "rgba" || end == "rgb" || end == "beauty" || end == "image") return 2;
    return layer.is_unnamed ? (layer.name.empty() ? 4 : 1) : 0;
}

std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 6;
    std::string text;
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
        text += std::format("{}\"{}\"", i > 0 ? ", " : "", names[i]);
    return names.size() > most ? std::format("{} and {} more", text, names.size() - most) : text;
}

std::optional<ExrLayout> lay_out(const Layer& layer) {
    ExrLayout layout{.part = layer.part};
    const auto take = [&](Values values, std::initializer_list<const char*> names) {
        layout.values = values;
        for (const char* name : names) layout.channels.push_back(layer.find(name));
    };
    const bool has_alpha = layer.has("a") && layer.channels.size() > 1;
    if (layer.has("y") && layer.has("ry") && layer.has("by")) {
        take(Values::luminance_chroma, {"ry", "y", "by"});
    } else if (std::ranges::count_if(std::array{"r", "g", "b"}, [&](const char* name) { return layer.has(name); }) >
               1) {
        take(Values::color, {"r", "g", "b"});
    } else if (layer.has("x") && layer.has("y")) {
        take(Values::data, {"x", "y", "z"});
    } else if (layer.has("u") && layer.has("v")) {
        take(Values::data, {"u", "v", "w"});
    } else if (layer.has("y")) {
        take(Values::color, {"y"});
    } else if (layer.channels.size() == (has_alpha ? 2 : 1)) {
        layout.values = Values::data;
        for (const auto& [name, index] : layer.channels) {
            if (!has_alpha || name != "a") layout.channels.push_back(index);
        }
    } else {
        return std::nullopt;
    }
    if (has_alpha) layout.channels.push_back(layer.find("a"));
    return layout;
}

}  // namespace

ExrLayout choose_layout(const ExrFile& file, const Source& source) {
    const std::vector<Layer> layers = list_layers(file, source);
    if (layers.empty()) source.fail("is a damaged OpenEXR file: it has no channels");
    const Layer& chosen = *std::ranges::max_element(layers, {}, rank_of);
    const bool is_clear = layers.size() == 1 || rank_of(chosen) > 0;
    std::vector<std::string> others;
    for (const Layer& layer : layers) {
        if (&layer != &chosen || !is_clear) others.push_back(layer.name);
    }
    if (!is_clear) {
        source.fail(std::format("has the layers {}, and none is its main picture: save one by itself", listed(others)));
    }
    std::optional<ExrLayout> layout = lay_out(chosen);
    const exr_attr_chlist_t& list = *file.ask(exr_get_channels, chosen.part);
    for (const auto& [name, index] : chosen.channels) {
        if (!layout || std::ranges::count(layout->channels, index) == 0)
            others.emplace_back(list.entries[index].name.str);
    }
    if (!layout)
        source.fail(std::format("has the channels {}, which make no picture: name them R, G and B", listed(others)));
    if (others.empty()) return *layout;
    layout->note = chosen.name.empty()
                       ? std::format("Its colour was taken, and not {}.", listed(others))
                       : std::format("Its layer \"{}\" was taken, and not {}.", chosen.name, listed(others));
    return *layout;
}

}  // namespace tw
