#include <Imath/half.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "container/pixel_format.hpp"

namespace tw::container {
namespace {

float finite(float value) { return std::isnan(value) ? 0 : std::clamp(value, -FLT_MAX, FLT_MAX); }

std::uint32_t bits_of(const std::uint8_t* pixel, PixelLayout::Field field) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, pixel + field.offset / 8, (field.offset % 8 + field.bits + 7) / 8);
    return static_cast<std::uint32_t>(bits >> field.offset % 8 & ((std::uint64_t{1} << field.bits) - 1));
}

float value_of(const std::uint8_t* pixel, PixelLayout::Field field, const PixelLayout& layout) {
    const std::uint32_t bits = bits_of(pixel, field);
    if (!layout.is_float) return static_cast<float>(bits) / static_cast<float>((1 << field.bits) - 1);
    if (layout.exponent.bits > 0) {
        constexpr int bias = 15;
        return std::ldexp(static_cast<float>(bits),
                          static_cast<int>(bits_of(pixel, layout.exponent)) - bias - field.bits);
    }
    if (field.bits == 32) return finite(std::bit_cast<float>(bits));
    // A float of 10 or 11 bits is a half float without its sign and its last digits.
    return finite(imath_half_to_float(static_cast<std::uint16_t>(bits << std::max(15 - field.bits, 0))));
}

/// A piece is short enough to be a row of an image.
template <class F>
void for_pieces(std::size_t count, Work& work, F body) {
    constexpr std::size_t piece = max_image_side;
    work.for_range((count + piece - 1) / piece,
                   [&](std::size_t index) { body(index * piece, std::min(piece, count - index * piece)); });
}

/// Fills an image whose codec has four uncompressed channels. Pixels that have only red are grey.
void unpack_pixels(Bytes stored, const PixelLayout& layout, EncodedImage& rgba, Work& work) {
    const bool is_grey = layout.rgba[1].bits == 0 && layout.rgba[2].bits == 0;
    const std::size_t pixel_size = encoded_size(rgba.codec(), {1, 1});
    for_pieces(stored.size() / layout.bytes, work, [&](std::size_t first, std::size_t count) {
        Image row(static_cast<int>(count), 1, 4, ImageSample::float32);
        auto* values = row.values<float>(0);
        for (std::size_t index = first; index < first + count; ++index) {
            for (std::size_t c = 0; c < 4; ++c) {
                const PixelLayout::Field field = layout.rgba[is_grey && c < 3 ? 0 : c];
                const float absent = c == 3 ? 1 : 0;
                *values++ = field.bits == 0 ? absent : value_of(&stored[index * layout.bytes], field, layout);
            }
        }
        Work serial;
        const EncodedImage packed = compress(row, rgba.codec(), {}, serial);
        std::ranges::copy(packed.bytes(), &rgba.bytes()[first * pixel_size]);
    });
}

}  // namespace

EncodedImage PixelFormat::read(Bytes stored, ImageSize size, Work& work) const {
    EncodedImage image(codec, size);
    if (layout) {
        unpack_pixels(stored, *layout, image, work);
        return image;
    }
    for_pieces(stored.size(), work, [&](std::size_t first, std::size_t count) {
        const std::span<std::uint8_t> piece = image.bytes().subspan(first, count);
        std::memcpy(piece.data(), &stored[first], count);
        if (codec != Codec::r32f && codec != Codec::rgba32f) return;
        const std::span values(reinterpret_cast<float*>(piece.data()), count / sizeof(float));
        std::ranges::transform(values, values.begin(), finite);
    });
    return image;
}

}  // namespace tw::container
