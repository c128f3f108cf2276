#include <tickwork/assets/texture.hpp>

#include <algorithm>
#include <format>
#include <utility>

#include <tickwork/assets/resample.hpp>

#include "image/color_profile.hpp"
#include "image/decoders.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

Texture with_role(StoredImage& stored, const std::filesystem::path& name, std::optional<Role> role,
                  const RoleEvidence& evidence) {
    RoleChoice choice = role ? RoleChoice{*role, "it was given"} : detect_role(name, stored.image, evidence);
    if (choice.is_disputed) {
        constexpr std::array roles{"colour", "data", "a normal map"};
        stored.notes.push_back(
            std::format("Taken as {}: {}.", roles.at(static_cast<std::size_t>(choice.role)), choice.reason));
    }
    return {.image = std::move(stored.image),
            .info = stored.info,
            .role = choice.role,
            .role_reason = std::move(choice.reason),
            .may_be_height = choice.role == Role::data && may_be_height(name, evidence),
            .has_normal_y = choice.role == Role::normal || choice.is_xy_normals,
            .alpha_is_opacity = choice.role == Role::color && !is_solid(evidence),
            .notes = std::move(stored.notes)};
}

void apply_profile(Texture& texture, Bytes profile, const std::filesystem::path& name, Work& work) {
    if (texture.role == Role::color) texture.converted_from = convert_to_srgb(texture.image, profile, name, work);
}

}  // namespace

Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role, Work& work,
                   const RoleEvidence& evidence) {
    Texture texture = with_role(stored, name, role, evidence);
    apply_profile(texture, stored.profile, name, work);
    return texture;
}

Texture read_texture(const std::filesystem::path& file, std::optional<Role> role, Work& work,
                     const RoleEvidence& evidence) {
    return to_texture(read_image(file, work), file, role, work, evidence);
}

Texture read_thumbnail(const std::filesystem::path& file, int max_side, Work& work, const RoleEvidence& evidence) {
    Source source(file, work);
    StoredImage stored = decode_image(source, {.enough_side = 2 * max_side});
    Texture texture = with_role(stored, file, std::nullopt, evidence);
    const ImageSize size = fit_within({stored.info.width, stored.info.height}, max_side);
    if (size != texture.image.size()) {
        const ResizeOptions how{
            .role = texture.role, .filter = Filter::box, .alpha_is_opacity = texture.alpha_is_opacity};
        texture.image = resize(texture.image, size, how, work);
    }
    apply_profile(texture, stored.profile, file, work);
    texture.image = to_rgba8(std::move(texture.image), work);
    return texture;
}

Image flatten(const Image& image, std::array<std::uint8_t, 3> background, Work& work) {
    Image rgba = convert_pixels(image, 4, ImageSample::uint8, work);
    for_pixels(rgba, work, [background](auto* pixel) {
        for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * pixel[3] + background[c] * (255 - pixel[3]) + 127) / 255;
    });
    return convert_pixels(rgba, 3, ImageSample::uint8, work);
}

}  // namespace tw
