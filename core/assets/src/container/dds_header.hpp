#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "container/checks.hpp"

namespace tw::container {

/// A DDS header of either age. The pixel format is given by the first of `dxgi`, `code` and `pixel_bits` that is set.
struct DdsHeader {
    TextureShape shape;
    std::uint32_t dxgi = 0;
    std::string code;  ///< Four letters, or a Direct3D 9 format's number in four bytes.
    std::uint32_t pixel_bits = 0;
    std::array<std::uint32_t, 4> channel_masks{};
};

/// Leaves the source at the first pixel, after any palette.
[[nodiscard]] DdsHeader read_dds_header(Source& source);

/// None for a pixel format that is not known.
[[nodiscard]] std::optional<Block> block_of(const DdsHeader& header);

}  // namespace tw::container
