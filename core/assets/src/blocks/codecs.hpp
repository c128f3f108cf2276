#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tw::blocks {

/// The encoders take this many blocks at a time, at most.
inline constexpr int group_blocks = 16;

/// Four rows of RGBA pixels, and room for their blocks. Both are padded to a multiple of `group_blocks`.
struct BlockRow {
    const std::uint32_t* pixels;
    std::size_t stride;  ///< In pixels.
    int blocks;
    std::uint32_t* output;
};

/// The same with four finite half floats for each pixel.
struct HalfBlockRow {
    const std::uint16_t* pixels;
    std::size_t stride;  ///< In pixels.
    int blocks;
    std::uint32_t* output;
};

/// Rounds `count` values, and clamps those beyond the largest half float.
void floats_to_halves(const float* floats, std::uint16_t* halves, std::size_t count);

/// Adds an opaque alpha to `count` RGB pixels.
void rgb_to_rgba(const std::uint8_t* rgb, std::uint32_t* rgba, std::size_t count);

/// A pixel whose alpha is under `least_alpha` becomes transparent.
void encode_bc1(const BlockRow& row, int least_alpha);
void encode_bc3(const BlockRow& row);
void encode_bc4(const BlockRow& row);
void encode_bc5(const BlockRow& row);
/// The unsigned format. A negative value counts as 0.
void encode_bc6h(const HalfBlockRow& row);
/// With `pin_alpha`, every alpha of 0 or 255 stays exactly that.
void encode_bc7(const BlockRow& row, bool pin_alpha);
void encode_astc(const BlockRow& row, bool pin_alpha);
void encode_uastc(const BlockRow& row, bool pin_alpha);

using Rgba = std::array<std::uint8_t, 4>;
/// A block's pixels in reading order.
using Tile = std::array<Rgba, 16>;
using HalfTile = std::array<std::array<std::uint16_t, 4>, 16>;

[[nodiscard]] Tile decode_bc1(const std::uint8_t* block);
[[nodiscard]] Tile decode_bc2(const std::uint8_t* block);
[[nodiscard]] Tile decode_bc3(const std::uint8_t* block);
[[nodiscard]] Tile decode_bc4(const std::uint8_t* block);
[[nodiscard]] Tile decode_bc5(const std::uint8_t* block);
[[nodiscard]] HalfTile decode_bc6h(const std::uint8_t* block);
[[nodiscard]] HalfTile decode_bc6h_signed(const std::uint8_t* block);
[[nodiscard]] Tile decode_bc7(const std::uint8_t* block);
/// Any 4x4 block of the LDR profile. An illegal or HDR block is magenta, as on a GPU.
[[nodiscard]] Tile decode_astc(const std::uint8_t* block);
/// Gives what Basis Universal's transcoder does. An illegal block is magenta.
[[nodiscard]] Tile decode_uastc(const std::uint8_t* block);

}  // namespace tw::blocks
