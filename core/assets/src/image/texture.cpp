#include <tickwork/assets/texture.hpp>

#include <algorithm>
#include <format>
#include <utility>

#include <tickwork/assets/light.hpp>
#include <tickwork/assets/resample.hpp>

#include "image/color_profile.hpp"
#include "image/decoders.hpp"
#include "image/pixels.hpp"
#include "image/role_pixels.hpp"

namespace tw {
namespace {

/// Brings floats to the form that the role's filters expect.
void settle_floats(StoredImage& stored, Role role, bool alpha_is_opacity, Work& work) {
    Image& image = stored.image;
    if (role == Role::normal && holds_signed_normals(image)) {
        for_pixels(image, work, []<class T>(T* pixel) {
            for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] + 1) / 2;
        });
        stored.notes.emplace_back("Its normals ran from -1 to 1, and now run from 0 to 1.");
    }
    if (!alpha_is_opacity || !image.has_alpha()) return;
    for_pixels(image, work,
               [alpha = image.channels() - 1]<class T>(T* pixel) { pixel[alpha] = std::clamp<T>(pixel[alpha], 0, 1); });
    if (stored.is_premultiplied) remove_matte(image, Matte::black, work);
}

Texture with_role(StoredImage& stored, const std::filesystem::path& name, std::optional<Role> role,
                  const RoleEvidence& evidence, Work& work) {
    RoleChoice choice = role ? RoleChoice{*role, "it was given"} : detect_role(name, stored.image, evidence);
    if (stored.holds_data && choice.role == Role::color && !role && evidence.uses.empty() &&
        !names_color_or_normals(name.filename().string())) {
        choice = {Role::data, "its channels aren't named as colours"};
    }
    if (choice.is_disputed) {
        constexpr std::array roles{"colour", "data", "a normal map"};
        stored.notes.push_back(
            std::format("Taken as {}: {}.", roles.at(static_cast<std::size_t>(choice.role)), choice.reason));
    }
    const bool alpha_is_opacity = choice.role == Role::color && !is_solid(evidence);
    if (stored.image.is_float()) settle_floats(stored, choice.role, alpha_is_opacity, work);
    return {.image = std::move(stored.image),
            .info = stored.info,
            .role = choice.role,
            .role_reason = std::move(choice.reason),
            .may_be_height = choice.role == Role::data && may_be_height(name, evidence),
            .has_normal_y = choice.role == Role::normal || choice.is_xy_normals,
            .alpha_is_opacity = alpha_is_opacity,
            .notes = std::move(stored.notes)};
}

void apply_profile(Texture& texture, Bytes profile, const std::filesystem::path& name, Work& work) {
    if (texture.role == Role::color) texture.converted_from = convert_to_srgb(texture.image, profile, name, work);
}

}  // namespace

Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role, Work& work,
                   const RoleEvidence& evidence) {
    Texture texture = with_role(stored, name, role, evidence, work);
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
    Texture texture = with_role(stored, file, std::nullopt, evidence, work);
    const ImageSize size = fit_within({stored.info.width, stored.info.height}, max_side);
    if (size != texture.image.size()) {
        const ResizeOptions how{
            .role = texture.role, .filter = Filter::box, .alpha_is_opacity = texture.alpha_is_opacity};
        texture.image = resize(texture.image, size, how, work);
    }
    apply_profile(texture, stored.profile, file, work);
    to_integers(texture, ImageSample::uint8, work);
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
