#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

#include <tickwork/assets/atlas.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/image_options.hpp"

namespace tw {
namespace {

constexpr const char* atlas_name = "atlas";
constexpr int max_page_size = 16384;
/// How many problems or notes the item's message holds. Its log has them all.
constexpr std::size_t most_named = 5;

struct PackOptions : AtlasOptions {
    bool no_trim = false;
};

void check_options(const PackOptions& options) {
    if (max_sprite_side(options) < 1) {
        throw UsageError(std::format("max-size: {} leaves no room inside the padding and extrusion", options.max_size));
    }
}

std::vector<PlannedItem> plan_atlas(const PackOptions&, std::span<const std::string> inputs) {
    if (inputs.empty()) return {};
    return {{.name = atlas_name,
             .inputs = {inputs.begin(), inputs.end()},
             .outputs = {atlas_page_name(atlas_name, 0) + ".png", atlas_page_name(atlas_name, 0) + ".json"},
             .stem = atlas_name}};
}

/// All sprites are held at once, beside one page. Nothing can cancel this, so it goes by a sample of their headers.
std::uint64_t estimate_memory(const PackOptions& options, std::span<const std::filesystem::path> inputs) {
    const std::size_t step = inputs.size() / 200 + 1;
    std::uint64_t bytes = image_memory({.width = options.max_size, .height = options.max_size});
    for (std::size_t i = 0; i < inputs.size(); i += step) {
        try {
            const ImageInfo info = read_image_info(inputs[i]);
            // Floats are held only while a sprite is read, but many may be read at once.
            bytes += (info.pixels() * 4 +
                      (info.sample_type == ImageSample::float32 ? info.decoded_size() + info.reader_bytes : 0)) *
                     step;
        } catch (const FileError&) {
            continue;  // Reading reports it, with all the others.
        }
    }
    return bytes;
}

/// Gives a sprite's reader the stop token alone, so that the bar counts sprites.
Sprite read_sprite(const std::filesystem::path& file, std::string name, const RoleEvidence& evidence,
                   const PackOptions& options, std::vector<std::string>& notes, const Work& parent) {
    Work work(parent.stop_token());
    Texture texture = read_texture(file, std::nullopt, work, evidence);
    notes = std::move(texture.notes);
    if (!texture.converted_from.empty())
        notes.push_back(std::format("Converted to sRGB from {}.", texture.converted_from));
    if (texture.image.sample_type() == ImageSample::uint16)
        notes.emplace_back("A page holds 8 bits a channel, so 16 were rounded.");
    if (std::string change = to_integers(texture, ImageSample::uint8, work); !change.empty())
        notes.push_back(std::move(change));
    // Solid colour shows under zero alpha too, so none of it may be trimmed or filled.
    const bool is_whole = texture.role == Role::color && !texture.alpha_is_opacity;
    Sprite sprite = make_sprite(std::move(name), std::move(texture.image), is_whole ? Role::data : texture.role,
                                !options.no_trim && !is_whole, work);
    const auto [width, height] = sprite.pixels.size();
    if (std::max(width, height) > max_sprite_side(options)) {
        throw FileError(file, std::format("{}×{} is too large: with a max-size of {}, a side may be {} pixels", width,
                                          height, options.max_size, max_sprite_side(options)));
    }
    return sprite;
}

/// An atlas that lacks a sprite breaks the game that loads it, so any problem fails it, once all are known.
void refuse_if_any(Item& item, std::vector<std::string> problems) {
    std::erase(problems, "");
    if (problems.empty()) return;
    std::string message = counted(problems.size(), "sprite") + " can't be packed.";
    for (std::size_t i = 0; i < problems.size(); ++i) {
        if (i < most_named) message += std::format(" {}.", problems[i]);
        item.log(problems[i] + '\n');
    }
    if (problems.size() > most_named) message += " The log has the rest.";
    throw std::runtime_error(message);
}

/// Says each thing once, with the first sprite that it is about.
void report_notes(Item& item, std::span<const Sprite> sprites, std::span<const std::vector<std::string>> notes) {
    std::map<std::string, std::vector<std::size_t>> subjects;
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        for (const std::string& note : notes[i]) {
            subjects[note].push_back(i);
            item.log(std::format("{}: {}\n", sprites[i].name, note));
        }
    }
    for (const auto& [note, about] : subjects | std::views::take(most_named)) {
        const std::string others = about.size() > 1 ? std::format(" and {} more", about.size() - 1) : "";
        item.note(std::format("{}{}: {}", sprites[about.front()].name, others, note));
    }
    if (subjects.size() > most_named) item.note("The log has the rest.");
}

std::vector<Sprite> read_sprites(Item& item, const PackOptions& options, Work& work) {
    const auto files = item.inputs();
    std::vector<Sprite> sprites(files.size());
    std::vector<std::string> problems(files.size());
    std::vector<std::vector<std::string>> notes(files.size());
    RoleSurvey& roles = role_survey_of(item, work);
    work.for_range(files.size(), [&](std::size_t i) {
        const std::string name = files[i].lexically_relative(item.input_folder()).generic_string();
        try {
            sprites[i] = read_sprite(files[i], name, roles.evidence(name, work), options, notes[i], work);
        } catch (const FileError& error) {
            problems[i] = std::format("{}: {}", name, error.cause());
        }
        work.progress(static_cast<double>(i + 1) / static_cast<double>(files.size()));
    });
    std::unordered_map<std::string, std::size_t> keys;
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        if (!problems[i].empty()) continue;
        const std::string key = atlas_key(sprites[i].name);
        constexpr std::string_view replacement = "\xEF\xBF\xBD";
        if (key.find(replacement) != std::string::npos && sprites[i].name.find(replacement) == std::string::npos) {
            notes[i].emplace_back("Its name isn't UTF-8, so its key has U+FFFD in place of the other bytes.");
        }
        if (const auto [other, is_new] = keys.emplace(key, i); !is_new) {
            problems[i] = std::format("{}: its name isn't UTF-8, and in JSON it would read the same as {}",
                                      sprites[i].name, sprites[other->second].name);
        }
    }
    refuse_if_any(item, std::move(problems));
    report_notes(item, sprites, notes);
    return sprites;
}

void report_layout(Item& item, std::span<const AtlasPage> pages) {
    std::int64_t repeats = 0;
    std::size_t turned = 0;
    for (const AtlasPage& page : pages) {
        repeats += std::ranges::count_if(page.frames, &AtlasFrame::repeat);
        turned += std::ranges::count_if(page.frames, &AtlasFrame::rotated);
    }
    const double fill = atlas_fill(pages);
    item.detail("sprites", static_cast<std::int64_t>(item.inputs().size()));
    item.detail("duplicates", repeats);
    item.detail("pages", static_cast<std::int64_t>(pages.size()));
    item.detail("fill", std::round(fill * 1e4) / 1e4);
    item.note(std::format("{} on {}, {:.1f} % full.", counted(item.inputs().size(), "sprite"),
                          counted(pages.size(), "page"), fill * 100));
    if (turned > 0) item.note(std::format("With {} turned, it is for PixiJS, not Phaser.", counted(turned, "sprite")));
}

Task<> pack(Item& item, const PackOptions& options) {
    auto sprites = co_await item.stage("Reading", [&](Work& work) { return read_sprites(item, options, work); });
    auto pages = co_await item.stage("Packing", [&](Work& work) {
        std::vector<AtlasPage> layout = pack_atlas(*sprites, options, work);
        report_layout(item, layout);
        return layout;
    });
    for (std::size_t number = 0; number < pages->size(); ++number) {
        co_await item.write_as(atlas_page_name(atlas_name, number) + ".png", [&](Sink& sink, Work& work) {
            write_png(draw_atlas_page((*pages)[number], *sprites, options, work), sink, work);
        });
        co_await item.write_as(atlas_page_name(atlas_name, number) + ".json", [&](Sink& sink, Work&) {
            sink.write(atlas_page_json(item.output_name(atlas_name), *pages, number, *sprites));
        });
    }
}

}  // namespace

Tool pack_atlas_tool() {
    using Options = PackOptions;
    return ToolOf<Options>({.name = "pack-atlas",
                            .menu = "Images/Pack atlas",
                            .help = "Packs sprites into atlas pages, with JSON that Phaser and PixiJS load.",
                            .extensions = image_tool_extensions(),
                            .version = 4,
                            .libraries = image_libraries()})
        .option<int>("max-size", &Options::max_size,
                     {.help = "The longest side of a page. More pages are added as needed.",
                      .units = "px",
                      .min = 1,
                      .max = max_page_size})
        .option<int>("padding", &Options::padding,
                     {.help = "Empty space around each sprite's border.", .units = "px", .min = 0, .max = 256})
        .option<int>("extrude", &Options::extrude,
                     {.help = "A border that repeats each sprite's edge, so that filtering never reaches past it.",
                      .units = "px",
                      .min = 0,
                      .max = 256})
        .option("no-trim", &Options::no_trim, {.help = "Keeps each sprite's transparent margins."})
        .option<bool>(
            "rotate", &Options::rotate,
            {.help =
                 "For PixiJS only: turns a sprite by a quarter where it then fits better. Phaser draws it sideways."})
        .option<bool>("power-of-two", &Options::power_of_two, {.help = "Makes each page's sides powers of two."})
        .check(check_options)
        .survey(role_survey())
        .plan(plan_atlas)
        .memory(estimate_memory)
        .each(pack);
}

}  // namespace tw
