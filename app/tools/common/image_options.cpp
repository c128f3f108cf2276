#include "image_options.hpp"

#include <format>

namespace tw {

std::vector<std::string> image_tool_extensions() { return {image_extensions().begin(), image_extensions().end()}; }

std::vector<std::pair<std::string, std::optional<Role>>> role_choices() {
    return {{"auto", std::nullopt}, {"color", Role::color}, {"data", Role::data}, {"normal", Role::normal}};
}

About about_role() {
    return {.help =
                "What the values mean, which decides how they are filtered. Auto goes by the materials that use a "
                "file, its siblings, its name and its pixels."};
}

About about_max_size() {
    return {.help = "Shrinks an image until neither side is longer. Smaller ones stay as they are.",
            .units = "px",
            .min = 1,
            .max = max_image_side};
}

std::uint64_t image_memory(const ImageInfo& info) {
    constexpr std::uint64_t buffers = 1 << 20;
    return info.pixels() * 4 * sample_size(info.sample_type) * 5 / 2 + info.reader_bytes + buffers;
}

std::vector<std::string> notes_on_reading(const Texture& texture) {
    std::vector<std::string> notes = texture.notes;
    if (!texture.converted_from.empty())
        notes.push_back(std::format("Converted to sRGB from {}.", texture.converted_from));
    return notes;
}

Texture read_item_texture(Item& item, std::optional<Role> role, Work& work, Premultiplied premultiplied) {
    RoleEvidence evidence;
    if (!role) evidence = role_survey_of(item, work).evidence(item, item.input(), work);
    Texture texture = to_texture(read_image(item.input(), work), item.input(), role, work, evidence, premultiplied);
    for (std::string& note : notes_on_reading(texture)) item.note(std::move(note));
    report_role(item, texture);
    return texture;
}

}  // namespace tw
