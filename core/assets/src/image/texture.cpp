#include <tickwork/assets/texture.hpp>

#include <utility>

#include <tickwork/assets/resample.hpp>

#include "image/color_profile.hpp"
#include "image/decoders.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

Texture with_role(StoredImage& stored, const std::filesystem::path& name, std::optional<Role> role, Work& work) {
    RoleChoice choice = role ? RoleChoice{*role, "it was given"} : detect_role(name, stored.image, work);
    return {std::move(stored.image), stored.info, choice.role, std::move(choice.reason)};
}

void apply_profile(Texture& texture, Bytes profile, const std::filesystem::path& name, Work& work) {
    if (texture.role == Role::color) texture.converted_from = convert_to_srgb(texture.image, profile, name, work);
}

}  // namespace

Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role, Work& work) {
    Texture texture = with_role(stored, name, role, work);
    apply_profile(texture, stored.profile, name, work);
    return texture;
}

Texture read_texture(const std::filesystem::path& file, std::optional<Role> role, Work& work) {
    return to_texture(read_image(file, work), file, role, work);
}

Texture read_thumbnail(const std::filesystem::path& file, int max_side, Work& work) {
    Source source(file, work);
    StoredImage stored = decode_image(source, {.enough_side = 2 * max_side});
    Texture texture = with_role(stored, file, std::nullopt, work);
    const ImageSize size = fit_within({stored.info.width, stored.info.height}, max_side);
    if (size != texture.image.size()) {
        texture.image = resize(texture.image, size, {.role = texture.role, .filter = Filter::box}, work);
    }
    apply_profile(texture, stored.profile, file, work);
    texture.image = to_rgba8(std::move(texture.image), work);
    return texture;
}

Image flatten(const Image& image, std::array<std::uint8_t, 3> background, Work& work) {
    Image rgba = convert_pixels(image, 4, 8, work);
    for_pixels(rgba, work, [background](auto* pixel) {
        for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * pixel[3] + background[c] * (255 - pixel[3]) + 127) / 255;
    });
    return convert_pixels(rgba, 3, 8, work);
}

}  // namespace tw
