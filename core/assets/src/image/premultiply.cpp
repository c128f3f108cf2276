#include <tickwork/assets/premultiply.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

#include "image/pixels.hpp"
#include "image/srgb.hpp"

namespace tw {
namespace {

/// By alpha, then by colour.
using ByteTable = std::array<std::array<std::uint8_t, 256>, 256>;

template <class F>
ByteTable table_in_light(F apply_alpha) {
    ByteTable table{};
    for (int value = 0; value < 256; ++value) {
        const double light = srgb_to_light(value / 255.0);
        for (int alpha = 1; alpha < 256; ++alpha) {
            table[alpha][value] = convert_sample<std::uint8_t>(light_to_srgb(apply_alpha(light, alpha / 255.0)));
        }
    }
    return table;
}

/// Only 8-bit codecs can be tagged sRGB, so nothing is lost by the table.
void apply(const ByteTable& table, Image& image, Work& work) {
    for_pixels(image, work, [&, colors = image.channels() - 1]<class T>(T* pixel) {
        const auto& row = table[convert_sample<std::uint8_t>(pixel[colors])];
        for (int c = 0; c < colors; ++c) pixel[c] = convert_sample<T>(row[convert_sample<std::uint8_t>(pixel[c])]);
    });
}

}  // namespace

Image premultiplied(const Image& image, bool srgb, Work& work) {
    Image result = crop(image, {0, 0, image.width(), image.height()}, work);
    if (!image.has_alpha()) return result;
    if (srgb) {
        static const ByteTable table = table_in_light(std::multiplies());
        apply(table, result, work);
        return result;
    }
    for_pixels(result, work, [colors = image.channels() - 1]<class T>(T* pixel) {
        const float alpha = std::clamp(convert_sample<float>(pixel[colors]), 0.0F, 1.0F);
        for (int c = 0; c < colors; ++c) pixel[c] = convert_sample<T>(convert_sample<float>(pixel[c]) * alpha);
    });
    return result;
}

void unpremultiply(Image& image, bool srgb, Work& work) {
    if (!image.has_alpha()) return;
    if (!srgb) return remove_matte(image, Matte::black, work);
    static const ByteTable table = table_in_light(std::divides());
    apply(table, image, work);
}

}  // namespace tw
