#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <tickwork/assets/blocks.hpp>

namespace tw::container {

/// A format's numbers in one registry, or 0 where it has none.
struct FormatNumbers {
    std::uint32_t linear = 0;
    std::uint32_t srgb = 0;

    [[nodiscard]] bool has(std::uint32_t number) const { return number != 0 && (number == linear || number == srgb); }
};

/// How the containers name a codec.
struct CodecNames {
    Codec codec;
    FormatNumbers dxgi;
    FormatNumbers vulkan;
    std::uint8_t color_model;  ///< In KTX2's data format descriptor.
    /// In the old DDS header: codes of four letters, or a Direct3D 9 format's number as one character.
    std::array<std::string_view, 2> older_codes;
};

[[nodiscard]] const CodecNames& names_of(Codec codec);

/// Where the channels lie in an uncompressed pixel, which is read as one little-endian number.
struct PixelLayout {
    struct Field {
        int offset = 0;
        int bits = 0;  ///< 0 if there is no such channel.
    };

    int bytes = 0;
    std::array<Field, 4> rgba;
    Field exponent;  ///< One that red, green and blue share.
    bool is_float = false;
};

/// A file's pixel format, if we can decode it.
struct PixelFormat {
    std::string name;
    /// What it is read as.
    Codec codec = Codec::rgba8;
    bool srgb = false;
    /// Given if the pixels aren't stored as the codec has them.
    std::optional<PixelLayout> layout;

    /// The bytes that an image takes in the file.
    [[nodiscard]] std::size_t stored_size(ImageSize size) const;
    /// Takes that many bytes.
    [[nodiscard]] EncodedImage read(Bytes stored, ImageSize size, Work& work) const;
};

[[nodiscard]] std::optional<PixelFormat> dxgi_format(std::uint32_t number);
[[nodiscard]] std::optional<PixelFormat> older_format(std::string_view code);
/// From the bit masks of red, green, blue and alpha, as the old DDS header has them.
[[nodiscard]] std::optional<PixelFormat> masked_format(int pixel_bits, const std::array<std::uint32_t, 4>& masks);
/// A format that Vulkan has no number for goes by its colour model.
[[nodiscard]] std::optional<PixelFormat> vulkan_format(std::uint32_t number, std::uint8_t color_model);

}  // namespace tw::container
