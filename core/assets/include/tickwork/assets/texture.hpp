#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

struct RoleChoice {
    Role role = Role::color;
    /// For reports, such as `the name ends in "ao" and the pixels are grey`.
    std::string reason;
};

/// The end of the file's name suggests a role, and the pixels must agree. Anything else is colour.
[[nodiscard]] RoleChoice detect_role(const std::filesystem::path& name, const Image& image, Work& work);

/// An image that is ready to be filtered by its role: colour is sRGB, and the rest is as stored.
struct Texture {
    Image image;
    /// The file, as `read_image_info` describes it.
    ImageInfo info;
    Role role = Role::color;
    std::string role_reason;
    /// The description of the profile that the colours were converted from, or empty.
    std::string converted_from;
};

/// Detects the role, unless one is given, and converts colour that has another profile to sRGB.
/// Throws `FileError` if colour's profile is damaged.
[[nodiscard]] Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role,
                                 Work& work);

/// `read_image`, then `to_texture`.
[[nodiscard]] Texture read_texture(const std::filesystem::path& file, std::optional<Role> role, Work& work);

/// Reads a texture as 8-bit RGBA that fits a square of `max_side`, and is never enlarged.
/// It is faster than reading and resizing, most of all for JPEG.
[[nodiscard]] Texture read_thumbnail(const std::filesystem::path& file, int max_side, Work& work);

/// Returns colour as 8-bit RGB, blended over an sRGB background as image editors and browsers show it.
[[nodiscard]] Image flatten(const Image& image, std::array<std::uint8_t, 3> background, Work& work);

}  // namespace tw
