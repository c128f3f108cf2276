#include <tickwork/assets/texture.hpp>

#include <algorithm>
#include <atomic>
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

void unsign_normals(StoredImage& stored, Work& work) {
    if (!holds_signed_normals(stored.image)) return;
    for_pixels(stored.image, work, []<class T>(T* pixel) {
        for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] + 1) / 2;
    });
    stored.notes.emplace_back("Its normals ran from -1 to 1, and now run from 0 to 1.");
}

/// Brings the alpha of float colour to between 0 and 1.
void settle_alpha(StoredImage& stored, Work& work) {
    Image& image = stored.image;
    const int alpha = image.channels() - 1;
    const auto ranges = channel_ranges(image, work);
    const auto [least, most] = ranges.at(alpha);
    if (stored.is_premultiplied && least == 0 && most == 0 && color_range(image, work).most > 0) {
        image = convert_pixels(image, alpha, image.sample_type(), work);
        stored.notes.emplace_back("Its alpha is 0 throughout, so it was taken as opaque.");
        return;
    }
    if (least >= 0 && most <= 1) return;
    if (exceeds_unit_range(ranges.at(alpha))) {
        stored.notes.push_back(std::format("Its alpha ran from {:.3g} to {:.3g}, and was clamped.", least, most));
    }
    for_pixels(image, work, [alpha]<class T>(T* pixel) { pixel[alpha] = std::clamp<T>(pixel[alpha], 0, 1); });
}

void make_alpha_straight(StoredImage& stored, Work& work) {
    std::atomic<bool> glows = false;
    for_pixels(stored.image, work, [&, alpha = stored.image.channels() - 1]<class T>(T* pixel) {
        if (pixel[alpha] == 0 && !glows && *std::max_element(pixel, pixel + alpha) > 0.01F) glows = true;
    });
    if (glows) stored.notes.emplace_back("It has light where its alpha is 0, which straight alpha doesn't show.");
    remove_matte(stored.image, Matte::black, work);
}

/// Why the way that the file stores its values shows them to be no picture, or nothing.
std::string why_stored_as_data(const StoredImage& stored, Work& work) {
    if (stored.holds_data) return "its channels aren't named as colours";
    const Image& image = stored.image;
    const bool is_lone_channel = image.is_float() && image.channels() == 1 && !stored.info.is_half;
    return is_lone_channel && exceeds_unit_range(image, work)
               ? "it is one channel of 32 bits beyond 0 to 1, as heights are"
               : "";
}

Texture with_role(StoredImage& stored, const std::filesystem::path& name, std::optional<Role> role,
                  const RoleEvidence& evidence, Premultiplied premultiplied, Work& work) {
    RoleChoice choice = role ? RoleChoice{*role, "it was given"} : detect_role(name, stored.image, evidence);
    if (choice.role == Role::color && !role && evidence.uses.empty() &&
        !names_color_or_normals(name.filename().string())) {
        if (std::string reason = why_stored_as_data(stored, work); !reason.empty())
            choice = {Role::data, std::move(reason)};
    }
    if (choice.is_disputed) {
        constexpr std::array roles{"colour", "data", "a normal map"};
        stored.notes.push_back(
            std::format("Taken as {}: {}.", roles.at(static_cast<std::size_t>(choice.role)), choice.reason));
    }
    const bool alpha_is_opacity = choice.role == Role::color && !is_solid(evidence);
    if (choice.role == Role::normal) unsign_normals(stored, work);
    if (alpha_is_opacity && stored.image.is_float() && stored.image.has_alpha()) settle_alpha(stored, work);
    const bool is_multiplied = alpha_is_opacity && stored.is_premultiplied && stored.image.has_alpha();
    const bool stays_multiplied = is_multiplied && premultiplied == Premultiplied::keep;
    if (is_multiplied && !stays_multiplied) make_alpha_straight(stored, work);
    return {.image = std::move(stored.image),
            .info = stored.info,
            .role = choice.role,
            .role_reason = std::move(choice.reason),
            .may_be_height = choice.role == Role::data && may_be_height(name, evidence),
            .has_normal_y = choice.role == Role::normal || choice.is_xy_normals,
            .alpha_is_opacity = alpha_is_opacity && !stays_multiplied,
            .is_premultiplied = stays_multiplied,
            .notes = std::move(stored.notes)};
}

void apply_profile(Texture& texture, Bytes profile, const std::filesystem::path& name, Work& work) {
    if (texture.role == Role::color) texture.converted_from = convert_to_srgb(texture.image, profile, name, work);
}

}  // namespace

Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role, Work& work,
                   const RoleEvidence& evidence, Premultiplied premultiplied) {
    Texture texture = with_role(stored, name, role, evidence, premultiplied, work);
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
    Texture texture = with_role(stored, file, std::nullopt, evidence, Premultiplied::undo, work);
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
