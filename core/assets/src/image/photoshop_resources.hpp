#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "image/extra_channels.hpp"
#include "image/source.hpp"

namespace tw {

/// What is used of Photoshop's image resources, which it writes into both PSD and TIFF.
struct PhotoshopResources {
    /// The channels after the colours, each `painted` or `spot`. Transparency may be listed first, or not at all.
    std::vector<ExtraChannel> channels;
    std::vector<std::uint8_t> profile;
    std::optional<std::uint64_t> transparent_index;
    bool claims_merged_image = true;
};

/// Reads from the source's position up to `end`.
[[nodiscard]] PhotoshopResources read_photoshop_resources(Source& source, std::uint64_t end);

}  // namespace tw
