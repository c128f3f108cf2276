#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/image.hpp>

namespace tw {

/// Where a sprite is on its atlas page.
struct AtlasOutline {
    std::string name;
    /// The pixels that it covers there, so a rotated sprite's sides are already swapped.
    PixelRect rect;
    bool rotated = false;
};

/// Reads the frames of a page in TexturePacker's JSON hash format, in the order of their names.
/// Throws `FileError`, naming `file`, for any other text.
[[nodiscard]] std::vector<AtlasOutline> read_atlas_outlines(std::string_view json, const std::filesystem::path& file);

}  // namespace tw
