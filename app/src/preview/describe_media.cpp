#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <tickwork/assets/sound.hpp>
#include <tickwork/base/text.hpp>

#include "describe.hpp"

namespace tw {
namespace {

/// The first few, since a model may have thousands.
std::string listed(const std::vector<std::string>& names, const char* separator) {
    constexpr std::size_t most = 12;
    std::string text;
    for (std::size_t index = 0; index < std::min(names.size(), most); ++index) {
        text += (index > 0 ? separator : "") + names[index];
    }
    return names.size() > most ? std::format("{} and {} more", text, with_commas(names.size() - most)) : text;
}

}  // namespace

Preview describe_model(const ModelFacts& model) {
    Preview preview{.format = std::string(format_name(model.format))};
    preview.facts = {{"Triangles", with_commas(model.triangles)},
                     {"Vertices", with_commas(model.vertices)},
                     {"Geometry", size_text(model.geometry_bytes)}};
    for (const auto& [name, count] : {std::pair{"Nodes", model.nodes}, std::pair{"Meshes", model.meshes},
                                      std::pair{"Materials", model.materials}, std::pair{"Textures", model.textures},
                                      std::pair{"Skins", model.skins}, std::pair{"Morphs", model.morph_targets}}) {
        if (count > 0) preview.facts.push_back({name, with_commas(count)});
    }
    if (!model.animations.empty()) preview.facts.push_back({"Animations", listed(model.animations, ", ")});
    if (!model.extensions.empty()) preview.facts.push_back({"Extensions", listed(model.extensions, "\n")});
    for (const ModelReference& reference : model.references) {
        if (reference.state == ModelReference::State::found || preview.warnings.size() == 20) continue;
        preview.warnings.push_back(reference.describe());
    }
    return preview;
}

Image sound_thumbnail(const std::filesystem::path& file, int side, Work& work) {
    constexpr double longest_seconds = 600;
    constexpr std::array<std::uint8_t, 4> blue = {0x4C, 0x88, 0xEB, 0xFF};
    if (read_sound_info(file, work).seconds() > longest_seconds) return {};
    const Waveform waveform = read_waveform(file, side, work);
    Image image(side, side, 4);
    std::ranges::fill(image.bytes(), 0);
    const auto row_of = [&](float sample) {
        return static_cast<int>((side - 1) * (0.5F - 0.42F * std::fmax(-1.F, std::fmin(sample, 1.F))));
    };
    for (const auto& columns : waveform.channels) {
        for (int x = 0; x < side && !columns.empty(); ++x) {
            const Waveform::Column& column = columns[x * columns.size() / side];
            for (int y = row_of(column.max); y <= row_of(column.min); ++y)
                std::ranges::copy(blue, image.row(y) + x * 4);
        }
    }
    return image;
}

}  // namespace tw
