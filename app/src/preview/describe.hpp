#pragma once

// Turns files into previews, on a worker. Each function throws `FileError` for a bad file, and leaves the preview's
// name and file size to its caller.

#include <cstdint>
#include <filesystem>
#include <optional>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/role_search.hpp>

#include "preview_evidence.hpp"
#include "uploader.hpp"

namespace tw {

/// A click on a file must not use up the machine's memory, so an image that decodes to more than this is refused.
inline constexpr std::uint64_t largest_preview_bytes = 2'200'000'000;

/// About how much memory decoding an image takes, going by its header or its length.
[[nodiscard]] std::uint64_t decoded_size(const std::filesystem::path& file);

/// An atlas page gets its outlines from the JSON file beside it.
[[nodiscard]] Preview describe_image(const std::filesystem::path& file, const RoleCache& roles, const Uploader& upload,
                                     Work& work);
/// For what a tool has made, with the role that the tool gave it, if any.
[[nodiscard]] Preview describe_image(Bytes bytes, const std::filesystem::path& name, std::optional<Role> role,
                                     const Uploader& upload, Work& work);
/// Shows an atlas's JSON file as its page. Any other file gives an empty preview.
[[nodiscard]] Preview describe_atlas_frames(const std::filesystem::path& file, const RoleCache& roles,
                                            const Uploader& upload, Work& work);
/// Of a long sound it measures only the start, and leaves the rest to `Preview::read_more`.
[[nodiscard]] Preview describe_sound(const std::filesystem::path& file, Work& work);
/// The lines around `line`, or the first ones for 0. A file that isn't text gives an empty preview.
[[nodiscard]] Preview describe_text(const std::filesystem::path& file, std::uint64_t line, Work& work);

/// 8-bit RGBA that fits a square of `side`.
[[nodiscard]] Image image_thumbnail(const std::filesystem::path& file, int side, SharedSearch& roles, Work& work);
/// Empty for a sound so long that decoding it would hold up other thumbnails.
[[nodiscard]] Image sound_thumbnail(const std::filesystem::path& file, int side, Work& work);

}  // namespace tw
