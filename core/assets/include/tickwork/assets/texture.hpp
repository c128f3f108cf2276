#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/role.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// An image that is ready to be filtered by its role: colour is sRGB, or linear light in floats, and the rest is as
/// stored. Normals run from 0 to 1.
struct Texture {
    Image image;
    /// The file, as `read_image_info` describes it.
    ImageInfo info;
    Role role = Role::color;
    std::string role_reason;
    /// As `may_be_height` says, for data.
    bool may_be_height = false;
    /// Green is the y of normals: in a normal map, or in data that holds only their x and y.
    bool has_normal_y = false;
    /// It is colour, and no material shows it regardless of its alpha.
    bool alpha_is_opacity = true;
    /// Its colours are still multiplied by alpha. It is then filtered as if alpha weren't opacity.
    bool is_premultiplied = false;
    /// The description of the profile that the colours were converted from, or empty.
    std::string converted_from;
    /// Sentences for the user: the reader's, and why a disputed role was chosen.
    std::vector<std::string> notes;
};

/// What becomes of a file's premultiplied colour. Only `keep` leaves light that has no alpha, such as a flame's, to
/// show.
enum class Premultiplied : std::uint8_t { undo, keep };

/// Detects the role, unless one is given, and converts colour that has another profile to sRGB.
/// Throws `FileError` if colour's profile is damaged.
[[nodiscard]] Texture to_texture(StoredImage stored, const std::filesystem::path& name, std::optional<Role> role,
                                 Work& work, const RoleEvidence& evidence = {},
                                 Premultiplied premultiplied = Premultiplied::undo);

/// `read_image`, then `to_texture`.
[[nodiscard]] Texture read_texture(const std::filesystem::path& file, std::optional<Role> role, Work& work,
                                   const RoleEvidence& evidence = {});

/// Reads a texture as 8-bit RGBA that fits a square of `max_side`, and is never enlarged.
/// It is faster than reading and resizing, most of all for JPEG. Bright floats are tone-mapped.
[[nodiscard]] Texture read_thumbnail(const std::filesystem::path& file, int max_side, Work& work,
                                     const RoleEvidence& evidence = {});

/// Returns colour as 8-bit RGB, blended over an sRGB background as image editors and browsers show it.
[[nodiscard]] Image flatten(const Image& image, std::array<std::uint8_t, 3> background, Work& work);

}  // namespace tw
