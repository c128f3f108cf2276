#include "blocks/codec_table.hpp"

#include <Imath/half.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <type_traits>

#include "blocks/codecs.hpp"

namespace tw::blocks {
namespace {

using enum ImageSample;

int blocks_in(int pixels) { return (pixels + 3) / 4; }

Image convert_band(const Image& image, Band band, int channels, ImageSample type) {
    Work serial;
    return convert_pixels(crop(image, {0, band.top, image.width(), band.height}, serial), channels, type, serial);
}

/// Infinity becomes the largest finite value, and NaN becomes 0.
float from_half(std::uint16_t half) {
    const float value = imath_half_to_float(half);
    return std::isnan(value) ? 0 : std::clamp(value, -largest_half, largest_half);
}

/// Gives the rows of one band as 8-bit RGBA.
class ByteRows {
public:
    using Pixel = std::uint32_t;

    ByteRows(const Image& image, Band band) : image_(&image), top_(band.top) {
        if (image.sample_type() == uint8 && image.channels() >= 3) return;
        converted_ = convert_band(image, band, 4, uint8);
        image_ = &converted_;
        top_ = 0;
    }

    /// `y` counts from the band's top.
    void read(int y, Pixel* pixels) const {
        const std::uint8_t* row = image_->row(top_ + y);
        if (image_->channels() == 3) return rgb_to_rgba(row, pixels, image_->width());
        std::memcpy(pixels, row, image_->row_size());
    }

private:
    const Image* image_;
    int top_;
    Image converted_;
};

/// The same as half floats.
class HalfRows {
public:
    using Pixel = std::array<std::uint16_t, 4>;

    HalfRows(const Image& image, Band band) : floats_(convert_band(image, band, 4, float32)) {}

    void read(int y, Pixel* pixels) const {
        floats_to_halves(floats_.values<float>(y), pixels->data(), std::size_t{4} * floats_.width());
    }

private:
    Image floats_;
};

template <class Rows>
void copy_rows(const Image& image, Band band, const CompressOptions& /*options*/, std::uint8_t* output) {
    const Rows rows(image, band);
    for (int y = 0; y < band.height; ++y) rows.read(y, reinterpret_cast<Rows::Pixel*>(output) + y * image.width());
}

template <int Channels, ImageSample Type>
void copy_values(const Image& image, Band band, const CompressOptions& /*options*/, std::uint8_t* output) {
    const Image converted = convert_band(image, band, Channels, Type);
    std::ranges::copy(converted.bytes(), output);
}

template <int Channels>
void widen_values(const std::uint8_t* encoded, Image& rgba, Band band) {
    Image stored(rgba.width(), band.height, Channels, rgba.sample_type());
    std::memcpy(stored.row(0), encoded, stored.bytes().size());
    Work serial;
    paste(convert_pixels(stored, 4, rgba.sample_type(), serial), rgba, 0, band.top, serial);
}

void widen_halves(const std::uint8_t* encoded, Image& rgba, Band band) {
    const auto* halves = reinterpret_cast<const std::uint16_t*>(encoded);
    std::transform(halves, halves + 4 * rgba.width() * band.height, rgba.values<float>(band.top), from_half);
}

/// Lays the band's rows of blocks end to end, so that a narrow image fills the encoders' lanes too.
/// A block that reaches past the image repeats its last column and row.
template <class Rows, class Encode>
void encode_blocks(const Image& image, Band band, std::size_t block_size, std::uint8_t* output, Encode encode) {
    using Pixel = Rows::Pixel;
    const int padded_width = 4 * blocks_in(image.width());
    const int count = blocks_in(image.width()) * blocks_in(band.height);
    const std::size_t room = (count + group_blocks - 1) / group_blocks * group_blocks;
    const std::size_t stride = 4 * room;
    const auto pixels = std::make_unique_for_overwrite<Pixel[]>(4 * stride);
    const auto encoded = std::make_unique_for_overwrite<std::uint32_t[]>(4 * room);

    const Rows rows(image, band);
    for (int y = 0; y < 4 * blocks_in(band.height); ++y) {
        Pixel* row = &pixels[y % 4 * stride + y / 4 * padded_width];
        rows.read(std::min(y, band.height - 1), row);
        std::fill(row + image.width(), row + padded_width, row[image.width() - 1]);
    }
    for (int y = 0; y < 4; ++y) std::fill_n(pixels.get() + y * stride + 4 * count, 4 * (room - count), Pixel{});

    if constexpr (std::is_same_v<Rows, HalfRows>) {
        encode(HalfBlockRow{pixels[0].data(), stride, count, encoded.get()});
    } else {
        encode(BlockRow{pixels.get(), stride, count, encoded.get()});
    }
    std::memcpy(output, encoded.get(), count * block_size);
}

template <std::size_t BlockSize, auto Decode>
void decode_blocks(const std::uint8_t* block, Image& rgba, Band band) {
    for (int top = band.top; top < band.top + band.height; top += 4) {
        for (int left = 0; left < rgba.width(); left += 4, block += BlockSize) {
            const auto tile = Decode(block);
            const int count = 4 * std::min(4, rgba.width() - left);
            for (int y = 0; y < std::min(4, band.top + band.height - top); ++y) {
                if constexpr (std::is_same_v<decltype(tile), const HalfTile>) {
                    float* values = rgba.values<float>(top + y) + 4 * left;
                    for (int i = 0; i < count; ++i) values[i] = from_half(tile[4 * y + i / 4][i % 4]);
                } else {
                    std::memcpy(rgba.row(top + y) + 4 * left, &tile[4 * y], count);
                }
            }
        }
    }
}

/// The row of a codec with blocks of 4×4. `Decode`'s tile says whether it holds bytes or half floats. `Encode` takes a
/// row of blocks, and may take the options after it. It is null for a codec that is only read.
template <std::size_t BlockSize, auto Encode, auto Decode>
constexpr CodecFacts block_codec(Codec codec, std::string_view name, int channels) {
    constexpr bool has_halves = std::is_same_v<decltype(Decode(nullptr)), HalfTile>;
    CodecFacts facts{
        codec, name, 4, BlockSize, channels, has_halves ? float32 : uint8, nullptr, decode_blocks<BlockSize, Decode>};
    if constexpr (!std::is_null_pointer_v<decltype(Encode)>) {
        facts.encode = [](const Image& image, Band band, const CompressOptions& options, std::uint8_t* output) {
            using Rows = std::conditional_t<has_halves, HalfRows, ByteRows>;
            encode_blocks<Rows>(image, band, BlockSize, output, [&](const auto& row) {
                if constexpr (std::is_invocable_v<decltype(Encode), decltype(row)>) {
                    Encode(row);
                } else {
                    Encode(row, options);
                }
            });
        };
    }
    return facts;
}

void cutting_bc1(const BlockRow& row, const CompressOptions& options) {
    encode_bc1(row, static_cast<int>(std::ceil(options.alpha_cutoff * 255)));
}

template <auto Encode>
void pinning_alpha(const BlockRow& row, const CompressOptions& options) {
    Encode(row, options.alpha_is_opacity);
}

constexpr auto table = std::to_array<CodecFacts>({
    block_codec<8, cutting_bc1, decode_bc1>(Codec::bc1, "BC1", 4),
    block_codec<16, nullptr, decode_bc2>(Codec::bc2, "BC2", 4),
    block_codec<16, encode_bc3, decode_bc3>(Codec::bc3, "BC3", 4),
    block_codec<8, encode_bc4, decode_bc4>(Codec::bc4, "BC4", 1),
    block_codec<16, encode_bc5, decode_bc5>(Codec::bc5, "BC5", 2),
    block_codec<16, encode_bc6h, decode_bc6h>(Codec::bc6h, "BC6H", 3),
    block_codec<16, nullptr, decode_bc6h_signed>(Codec::bc6h_signed, "signed BC6H", 3),
    block_codec<16, pinning_alpha<encode_bc7>, decode_bc7>(Codec::bc7, "BC7", 4),
    block_codec<16, pinning_alpha<encode_astc>, decode_astc>(Codec::astc, "ASTC", 4),
    block_codec<16, pinning_alpha<encode_uastc>, decode_uastc>(Codec::uastc, "UASTC", 4),
    {Codec::rgba8, "RGBA8", 1, 4, 4, uint8, copy_rows<ByteRows>, widen_values<4>},
    {Codec::r16, "R16", 1, 2, 1, uint16, copy_values<1, uint16>, widen_values<1>},
    {Codec::rgba16, "RGBA16", 1, 8, 4, uint16, copy_values<4, uint16>, widen_values<4>},
    {Codec::rgba16f, "RGBA16F", 1, 8, 4, float32, copy_rows<HalfRows>, widen_halves},
    {Codec::r32f, "R32F", 1, 4, 1, float32, copy_values<1, float32>, widen_values<1>},
    {Codec::rgba32f, "RGBA32F", 1, 16, 4, float32, copy_values<4, float32>, widen_values<4>},
});

constexpr bool has_every_codec_in_order() {
    for (std::size_t index = 0; index < table.size(); ++index) {
        if (table[index].codec != static_cast<Codec>(index)) return false;
    }
    return table.size() == codec_count;
}
static_assert(has_every_codec_in_order(), "give each Codec its row, in the order of the enum");

}  // namespace

const CodecFacts& facts_of(Codec codec) { return table.at(static_cast<std::size_t>(codec)); }

}  // namespace tw::blocks
