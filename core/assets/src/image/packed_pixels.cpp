#include "image/packed_pixels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "image/pixels.hpp"

namespace tw {
namespace {

template <int Channels>
void look_up(const std::uint8_t* index, const std::uint8_t* end, const Palette& table, std::uint8_t* to) {
    for (const auto* entries = table.data(); index != end; to += Channels) {
        std::memcpy(to, entries[*index++].data(), Channels);
    }
}

Image expand_with_alpha(const Image& pairs, const Palette& palette, const Source& source) {
    Image indices(pairs.width(), pairs.height(), 1);
    copy_channel(pairs, 0, indices, 0, source.work());
    Image image = convert_pixels(expand_palette(indices, palette, source), channels_of(palette, true),
                                 ImageSample::uint8, source.work());
    copy_channel(pairs, 1, image, image.channels() - 1, source.work());
    return image;
}

}  // namespace

int channels_of(const Palette& palette, bool alpha_channel) {
    const bool grey =
        std::ranges::all_of(palette, [](auto color) { return color[0] == color[1] && color[1] == color[2]; });
    const bool opaque = std::ranges::all_of(palette, [](auto color) { return color[3] == 255; });
    return (grey ? 1 : 3) + (opaque && !alpha_channel ? 0 : 1);
}

Image expand_palette(const Image& indices, const Palette& palette, const Source& source) {
    if (indices.has_alpha()) return expand_with_alpha(indices, palette, source);
    Image image(indices.width(), indices.height(), channels_of(palette));
    Palette table = palette;
    if (image.channels() == 2) {
        for (auto& entry : table) entry[1] = entry[3];
    }
    const auto expand = std::array{look_up<1>, look_up<2>, look_up<3>, look_up<4>}[image.channels() - 1];
    for_strips(image, source.work(), [&](int top, int bottom) {
        if (table.size() < 256 && std::ranges::max(Bytes(indices.row(top), indices.row(bottom))) >= table.size()) {
            source.fail("is damaged: a pixel's colour is not in its palette");
        }
        expand(indices.row(top), indices.row(bottom), table, image.row(top));
    });
    return image;
}

void unpack_bits(const std::uint8_t* from, int bits, std::uint8_t* to, int count) {
    for (int i = 0; i < count; ++i) to[i] = from[i * bits / 8] >> (8 - bits - i * bits % 8) & ((1 << bits) - 1);
}

BitFields BitFields::usual(int size, bool alpha) {
    if (size == 2) return {size, {0x7c00, 0x03e0, 0x001f, alpha ? 0x8000U : 0}};
    return {size, {0xff0000, 0x00ff00, 0x0000ff, alpha && size == 4 ? 0xff000000 : 0}};
}

void BitFields::unpack(const std::uint8_t* from, std::uint8_t* to, int count) const {
    const int step = channels();
    for (int channel = 0; channel < step; ++channel) {
        const int shift = std::countr_zero(masks[channel]) % 32;
        const std::uint64_t largest = masks[channel] >> shift;
        if (largest == 255 && shift % 8 == 0 && shift / 8 < size) {
            copy_strided(from + shift / 8, size, to + channel, step, count, 1);
            continue;
        }
        for (int i = 0; i < count; ++i) {
            std::uint32_t pixel = 0;
            for (int byte = 0; byte < size; ++byte) pixel |= std::uint32_t{from[i * size + byte]} << 8 * byte;
            to[i * step + channel] = largest == 0 ? 0 : ((pixel >> shift & largest) * 255 + largest / 2) / largest;
        }
    }
}

bool fill_unused_alpha(Image& image, Work& work) {
    if (!image.has_alpha()) return false;
    const int alpha = image.channels() - 1;
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for (int x = 0; x < image.width(); ++x) {
            if (sample(image, x, y, alpha) != 0) return false;
        }
    }
    invert_channel(image, alpha, work);
    return true;
}

}  // namespace tw
