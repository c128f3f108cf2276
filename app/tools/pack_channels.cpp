#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/role.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/image_options.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> channel_names = {"red", "green", "blue", "alpha"};
constexpr std::string_view channel_letters = "rgba";
constexpr std::string_view separators = "_-. ";

struct PackOptions {
    std::string red;
    std::string green;
    std::string blue;
    std::string alpha;
    std::string suffix = "_channels";
    std::optional<int> max_size;
};

/// What fills one channel: a map, or with no suffix, a constant.
struct ChannelSource {
    std::string suffix;  ///< In lower case.
    std::optional<int> channel;
    bool inverted = false;
    double constant = 0;
};

/// Reads "0.5", "_ao", "_orm:g" or "1-_gloss".
ChannelSource parse_source(std::string_view option, const std::string& typed) {
    const auto wrong = [&](std::string_view cause) {
        return UsageError(std::format("{}: \"{}\" {}", option, typed, cause));
    };
    ChannelSource source;
    const char* const end = typed.data() + typed.size();
    if (std::from_chars(typed.data(), end, source.constant).ptr == end) {
        if (!(source.constant >= 0 && source.constant <= 1)) throw wrong("is not a constant from 0 to 1");
        return source;
    }
    source.inverted = typed.starts_with("1-");
    source.suffix = ascii_lower(typed.substr(source.inverted ? 2 : 0));
    if (const std::size_t colon = source.suffix.find(':'); colon != std::string::npos) {
        const std::size_t channel = channel_letters.find(source.suffix.back());
        if (colon + 2 != source.suffix.size() || channel == std::string::npos)
            throw wrong("must end in :r, :g, :b or :a");
        source.channel = static_cast<int>(channel);
        source.suffix.resize(colon);
    }
    if (source.suffix.empty()) throw wrong("names no map: give the end of its name, such as _ao");
    return source;
}

/// One for each channel of the output.
std::vector<ChannelSource> sources_of(const PackOptions& options) {
    std::vector<ChannelSource> sources;
    for (const std::string* typed : {&options.red, &options.green, &options.blue, &options.alpha}) {
        sources.push_back(parse_source(channel_names[sources.size()], *typed));
    }
    if (options.alpha.empty()) sources.pop_back();
    return sources;
}

void check_options(const PackOptions& options) {
    if (std::ranges::all_of(sources_of(options), &std::string::empty, &ChannelSource::suffix)) {
        throw UsageError("give at least one channel a map, such as _ao for red");
    }
    if (options.suffix.find_first_of("/\\") != std::string::npos) throw UsageError("suffix: it can't name a folder");
}

/// The longest of the sources' suffixes that the file's name ends in, or nothing.
std::string suffix_of(const fs::path& file, const std::vector<ChannelSource>& sources) {
    const std::string stem = ascii_lower(file.stem().string());
    std::string longest;
    for (const ChannelSource& source : sources) {
        if (stem.ends_with(source.suffix) && source.suffix.size() > longest.size()) longest = source.suffix;
    }
    return longest;
}

std::string find_problem(const std::vector<std::string>& maps, const std::vector<ChannelSource>& sources) {
    std::string problem;
    for (std::size_t channel = 0; channel < sources.size(); ++channel) {
        const std::string& suffix = sources[channel].suffix;
        std::vector<std::string> found;
        std::ranges::copy_if(maps, std::back_inserter(found),
                             [&](auto& map) { return suffix_of(map, sources) == suffix; });
        if (suffix.empty() || found.size() == 1) continue;
        if (!problem.empty()) problem += "; ";
        problem += found.empty() ? std::format("the {} map for {} is missing", suffix, channel_names[channel])
                                 : std::format("{} and {} are both the {} map", found[0], found[1], suffix);
    }
    return problem;
}

/// A material is a folder and what is left of a map's name without its suffix.
PlannedItem material_of(const fs::path& map, std::size_t suffix_size, const PackOptions& options) {
    std::string stem = map.stem().string();
    stem.resize(stem.size() - suffix_size);
    stem.erase(stem.find_last_not_of(separators) + 1);
    std::string output = stem + options.suffix;
    if (stem.empty()) output.erase(0, output.find_first_not_of(separators));
    if (output.empty()) output = "channels";
    return {.name = (map.parent_path() / (stem.empty() ? output : stem)).generic_string(),
            .outputs = {(map.parent_path() / (output + ".png")).generic_string()},
            .is_complete = true};
}

std::vector<PlannedItem> plan_materials(const PackOptions& options, std::span<const std::string> inputs) {
    const std::vector<ChannelSource> sources = sources_of(options);
    std::map<std::string, PlannedItem> materials;
    for (const std::string& input : inputs) {
        const std::string suffix = suffix_of(input, sources);
        if (suffix.empty()) continue;
        const PlannedItem material = material_of(input, suffix.size(), options);
        const fs::path name = material.name;
        const std::string key = (name.parent_path() / ascii_lower(name.filename().string())).string();
        materials.try_emplace(key, material).first->second.inputs.push_back(input);
    }
    if (materials.empty() && !inputs.empty()) {
        return {{.name = inputs.front(),
                 .inputs = {inputs.front()},
                 .problem = "no image's name ends as a map's should: " + find_problem({}, sources)}};
    }
    std::vector<PlannedItem> items;
    for (auto& [key, material] : materials) {
        material.problem = find_problem(material.inputs, sources);
        items.push_back(std::move(material));
    }
    std::ranges::sort(items, {}, &PlannedItem::name);
    return items;
}

/// As large and as deep as the largest and deepest of the maps.
ImageInfo common_shape(std::span<const fs::path> maps) {
    ImageInfo shape;
    for (const fs::path& map : maps) {
        const ImageInfo info = read_image_info(map);
        const ImageSample type = std::max(shape.sample_type, info.sample_type);
        if (info.pixels() > shape.pixels()) shape = info;
        shape.sample_type = type;
    }
    return shape;
}

std::uint64_t estimate_memory(const PackOptions&, std::span<const fs::path> maps) {
    return image_memory(common_shape(maps)) * 3 / 2;
}

Image take_channel(const Image& map, const ChannelSource& source, const fs::path& file, Work& work) {
    if (!source.channel && !is_grey(map, work)) {
        throw FileError(file, std::format("is not grey, so say which channel to take, such as {}:r", source.suffix));
    }
    if (!source.channel && !is_opaque(map, work)) {
        throw FileError(
            file,
            std::format("has transparency, so say which channel to take: {0}:r for its grey, or {0}:a", source.suffix));
    }
    Image plane(map.width(), map.height(), 1, map.sample_type());
    if (source.channel != 3) {
        copy_channel(map, map.channels() < 3 ? 0 : source.channel.value_or(0), plane, 0, work);
    } else if (map.has_alpha()) {
        copy_channel(map, map.channels() - 1, plane, 0, work);
    } else {
        fill_channel(plane, 0, 1, work);
    }
    if (source.inverted) invert_channel(plane, 0, work);
    return plane;
}

/// Fills every channel that takes from this map.
void add_map(Item& item, const fs::path& file, const std::vector<ChannelSource>& sources, Image& packed, Work& work) {
    const StoredImage stored = read_image(file, work);
    const Image& map = stored.image;
    for (const std::string& note : stored.notes) item.note(std::format("{}: {}", file.filename().string(), note));
    if (map.size() != packed.size()) {
        item.note(std::format("{} was resized from {}×{} to {}×{}.", file.filename().string(), map.width(),
                              map.height(), packed.width(), packed.height()));
    }
    for (int channel = 0; channel < packed.channels(); ++channel) {
        if (sources[channel].suffix != suffix_of(file, sources)) continue;
        Image plane = take_channel(map, sources[channel], file, work);
        if (plane.is_float()) {
            Texture floats{.image = std::move(plane), .role = Role::data};
            const std::string loss = to_integers(floats, packed.sample_type(), work);
            if (!loss.empty()) item.note(std::format("{}: {}", file.filename().string(), loss));
            plane = std::move(floats.image);
        }
        if (plane.sample_type() != packed.sample_type()) plane = convert_pixels(plane, 1, packed.sample_type(), work);
        if (plane.size() != packed.size()) plane = resize(plane, packed.size(), {.role = Role::data}, work);
        copy_channel(plane, 0, packed, channel, work);
    }
}

Image start_packed(std::span<const fs::path> maps, const PackOptions& options, Work& work) {
    const std::vector<ChannelSource> sources = sources_of(options);
    const ImageInfo shape = common_shape(maps);
    const ImageSize size = fit_within({shape.width, shape.height}, options.max_size.value_or(max_image_side));
    Image packed(size.width, size.height, static_cast<int>(sources.size()),
                 std::min(shape.sample_type, ImageSample::uint16));
    for (int channel = 0; channel < packed.channels(); ++channel) {
        if (sources[channel].suffix.empty()) fill_channel(packed, channel, sources[channel].constant, work);
    }
    return packed;
}

Task<> pack(Item& item, const PackOptions& options) {
    const std::vector<ChannelSource> sources = sources_of(options);
    auto packed =
        co_await item.stage("Measuring", [&](Work& work) { return start_packed(item.inputs(), options, work); });
    for (const fs::path& map : item.inputs()) {
        co_await item.stage("Reading " + map.filename().string(),
                            [&](Work& work) { add_map(item, map, sources, packed, work); });
    }
    item.detail("width", packed->width());
    item.detail("height", packed->height());
    // It passes on to the next tool. A suffix such as _albedo says that the channels make up something else.
    if (!names_color_or_normals(std::format("0_{}.png", options.suffix)))
        item.detail("role", std::string(role_name(Role::data)));

    const fs::path first = item.input().lexically_relative(item.input_folder());
    const PlannedItem material = material_of(first, suffix_of(first, sources).size(), options);
    co_await item.write_as(material.outputs.front(), [&](Sink& sink, Work& work) { write_png(packed, sink, work); });
}

}  // namespace

Tool pack_channels_tool() {
    using Options = PackOptions;
    return ToolOf<Options>({.name = "pack-channels",
                            .menu = "Images/Pack channels",
                            .help = "Packs each material's grey maps into the channels of one texture.",
                            .extensions = image_tool_extensions(),
                            .version = 4,
                            .libraries = image_libraries()})
        .option("red", &Options::red,
                {.help = "The end of a map's name (_ao), its inverse (1-_gloss), one of its channels (_mask:g), or a "
                         "constant from 0 to 1. Without it, 0."})
        .option("green", &Options::green, {.help = "A map or a constant, as for red."})
        .option("blue", &Options::blue, {.help = "A map or a constant, as for red."})
        .option("alpha", &Options::alpha, {.help = "A map or a constant, as for red. Without it, there is no alpha."})
        .option("suffix", &Options::suffix, {.help = "What follows the material's name in the output's."})
        .option("max-size", &Options::max_size, about_max_size())
        .check(check_options)
        .plan(plan_materials)
        .memory(estimate_memory)
        .each(pack);
}

}  // namespace tw
