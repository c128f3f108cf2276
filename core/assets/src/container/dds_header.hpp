#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "container/checks.hpp"
#include "container/pixel_format.hpp"

namespace tw::container {

/// A DDS header of either age. The pixel format is given by the first of `dxgi`, `code` and `pixel_bits` that is set.
struct DdsHeader {
    TextureShape shape;
    std::uint32_t dxgi = 0;
    std::string code;  ///< Four letters, or a Direct3D 9 format's number in four bytes.
    std::uint32_t pixel_bits = 0;
    std::array<std::uint32_t, 4> channel_masks{};
    bool has_plain_masks = false;  ///< They hold colours or alpha, and no indices, signed values or YUV.
    bool is_premultiplied = false;
};

/// Leaves the source at the first pixel, after any palette.
[[nodiscard]] DdsHeader read_dds_header(Source& source);

/// None for a pixel format that has no decoder here.
[[nodiscard]] std::optional<PixelFormat> pixel_format_of(const DdsHeader& header);

}  // namespace tw::container
