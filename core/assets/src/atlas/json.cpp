// In this format a frame's "w" and "h" are the sprite's own, also where it lies turned on the page.

#include <tickwork/assets/atlas.hpp>

#include <format>
#include <utility>

#include <nlohmann/json.hpp>

#include <tickwork/base/file.hpp>

namespace tw {
namespace {

using Json = nlohmann::json;

std::string rect_json(const PixelRect& rect) {
    return std::format(R"({{"x": {}, "y": {}, "w": {}, "h": {}}})", rect.x, rect.y, rect.width, rect.height);
}

std::string size_json(ImageSize size) { return std::format(R"({{"w": {}, "h": {}}})", size.width, size.height); }

std::string frame_json(const AtlasFrame& frame, const Sprite& sprite) {
    return std::format(R"({}: {{"frame": {}, "rotated": {}, "trimmed": {}, "spriteSourceSize": {}, "sourceSize": {}}})",
                       atlas_key(sprite.name),
                       rect_json({frame.rect.x, frame.rect.y, sprite.part.width, sprite.part.height}), frame.rotated,
                       sprite.pixels.size() != sprite.source_size, rect_json(sprite.part),
                       size_json(sprite.source_size));
}

}  // namespace

std::string atlas_page_name(std::string_view atlas, std::size_t number) { return std::format("{}-{}", atlas, number); }

std::string atlas_key(const std::string& name) {
    return Json(name).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A frame is one line, so that a change to a sprite reads well in a diff.
std::string atlas_page_json(std::string_view atlas, std::span<const AtlasPage> pages, std::size_t number,
                            std::span<const Sprite> sprites) {
    std::string text = "{\n  \"frames\": {";
    const char* separator = "\n    ";
    for (const AtlasFrame& frame : pages[number].frames) {
        text += std::exchange(separator, ",\n    ");
        text += frame_json(frame, sprites[frame.sprite]);
    }
    Json meta{{"app", "Tickwork"},
              {"version", "1"},
              {"image", atlas_page_name(atlas, number) + ".png"},
              {"format", "RGBA8888"},
              {"size", {{"w", pages[number].size.width}, {"h", pages[number].size.height}}},
              {"scale", "1"}};
    for (std::size_t other = 1; number == 0 && other < pages.size(); ++other) {
        meta["related_multi_packs"].push_back(atlas_page_name(atlas, other) + ".json");
    }
    return text + "\n  },\n  \"meta\": " + meta.dump() + "\n}\n";
}

std::vector<AtlasOutline> read_atlas_outlines(std::string_view json, const std::filesystem::path& file) {
    std::vector<AtlasOutline> outlines;
    try {
        const Json document = Json::parse(json);
        for (const auto& [name, entry] : document.at("frames").get_ref<const Json::object_t&>()) {
            const auto number = [&](const char* key) {
                const auto value = entry.at("frame").at(key).get<double>();
                if (value < 0 || value > max_image_side) {
                    throw FileError(file, std::format(R"(the frame "{}" has a "{}" of {})", name, key, value));
                }
                return static_cast<int>(value);
            };
            const bool rotated = entry.value("rotated", false);
            outlines.push_back(
                {name, {number("x"), number("y"), number(rotated ? "h" : "w"), number(rotated ? "w" : "h")}, rotated});
        }
    } catch (const Json::exception& error) {
        throw FileError(file, std::format("not an atlas in the JSON hash format: {}", error.what()));
    }
    return outlines;
}

}  // namespace tw
