#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "container/checks.hpp"
#include "container/pixel_format.hpp"

namespace tw::container {

inline constexpr std::string_view ktx2_signature = "\xABKTX 20\xBB\r\n\x1A\n";

enum class Supercompression : std::uint8_t { none = 0, zstandard = 2, zlib = 3, other };

// Values in the data format descriptor.
inline constexpr std::uint8_t linear_transfer = 1, srgb_transfer = 2, premultiplied_flag = 1;
inline constexpr std::uint8_t etc1s_model = 163, uastc_model = 166, uastc_rgb = 0, uastc_rgba = 3;

struct Ktx2Header {
    struct Level {
        std::uint64_t offset = 0;
        std::uint64_t length = 0;
        std::uint64_t unpacked_length = 0;
    };

    TextureShape shape;
    std::uint32_t vulkan_format = 0;
    Supercompression scheme = Supercompression::none;
    std::uint8_t color_model = 0;
    bool srgb = false;
    bool is_premultiplied = false;
    bool has_alpha = true;  ///< Only UASTC says.
    std::vector<Level> levels;
    /// 0 if the pixel format doesn't say.
    std::uint64_t gpu_bytes = 0;
};

/// Checks that every level lies inside the file, and has a length that fits its size.
[[nodiscard]] Ktx2Header read_ktx2_header(Source& source);

}  // namespace tw::container
