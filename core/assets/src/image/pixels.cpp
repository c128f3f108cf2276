#include "image/pixels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

namespace tw {
namespace {

template <std::size_t Size>
void copy_values(const std::uint8_t* from, std::ptrdiff_t from_step, std::uint8_t* to, std::ptrdiff_t to_step,
                 int count) {
    for (int i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, Size);
}

template <class T, int From, int To>
void convert_channels(const std::uint8_t* from_bytes, std::uint8_t* to_bytes, int count) {
    const T* from = reinterpret_cast<const T*>(from_bytes);
    T* to = reinterpret_cast<T*>(to_bytes);
    for (int i = 0; i < count; ++i, from += From, to += To) {
        std::array<T, 4> pixel = {from[0], from[From < 3 ? 0 : 1], from[From < 3 ? 0 : 2], full_scale<T>};
        if constexpr (From % 2 == 0) pixel[3] = from[From - 1];
        if constexpr (To == 2) pixel[1] = pixel[3];
        std::memcpy(to, pixel.data(), To * sizeof(T));
    }
}

template <class T>
auto channel_converter(int from, int to) {
    constexpr auto converters = []<int... Pair>(std::integer_sequence<int, Pair...>) {
        return std::array{convert_channels<T, Pair / 4 + 1, Pair % 4 + 1>...};
    }(std::make_integer_sequence<int, 16>());
    return converters[(from - 1) * 4 + to - 1];
}

void convert_depth(const std::uint8_t* from, std::uint8_t* to, int to_depth, int count) {
    if (to_depth == 16) {
        std::transform(from, from + count, reinterpret_cast<std::uint16_t*>(to), [](unsigned v) { return v * 257; });
    } else {
        const auto* wide = reinterpret_cast<const std::uint16_t*>(from);
        std::transform(wide, wide + count, to, [](unsigned v) { return (v + 128) / 257; });
    }
}

template <class F>
bool all_pixels(const Image& image, Work& work, F holds) {
    const auto row_holds = [&, channels = image.channels()](const auto* pixel) {
        bool all = true;
        for (const auto* end = pixel + image.width() * channels; pixel != end; pixel += channels) all &= holds(pixel);
        return all;
    };
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        const std::uint8_t* row = image.row(y);
        if (!(image.depth() == 8 ? row_holds(row) : row_holds(reinterpret_cast<const std::uint16_t*>(row)))) {
            return false;
        }
    }
    return true;
}

}  // namespace

void for_strips(const Image& image, Work& work, const std::function<void(int, int)>& body) {
    constexpr int strip_pixels = 1 << 16;
    const int rows = strip_pixels / image.width();
    work.for_range((image.height() + rows - 1) / rows, [&](std::size_t strip) {
        const int top = static_cast<int>(strip) * rows;
        body(top, std::min(top + rows, image.height()));
    });
}

void copy_strided(const std::uint8_t* from, std::ptrdiff_t from_step, std::uint8_t* to, std::ptrdiff_t to_step,
                  int count, std::size_t size) {
    static constexpr std::array copiers = {copy_values<1>, copy_values<2>, copy_values<3>, copy_values<4>,
                                           copy_values<5>, copy_values<6>, copy_values<7>, copy_values<8>};
    copiers[size - 1](from, from_step, to, to_step, count);
}

void swap_big_endian(std::span<std::uint8_t> values) {
    if constexpr (std::endian::native == std::endian::little) {
        for (std::size_t i = 0; i < values.size(); i += 2) std::swap(values[i], values[i + 1]);
    }
}

Image convert_pixels(const Image& image, int channels, int depth, Work& work) {
    Image result(image.width(), image.height(), channels, depth);
    const auto convert = image.depth() == 8 ? channel_converter<std::uint8_t>(image.channels(), channels)
                                            : channel_converter<std::uint16_t>(image.channels(), channels);
    for_strips(image, work, [&](int top, int bottom) {
        const int count = (bottom - top) * image.width();
        if (depth == image.depth()) return convert(image.row(top), result.row(top), count);
        std::vector<std::uint8_t> strip(count * channels * image.depth() / 8);
        convert(image.row(top), strip.data(), count);
        convert_depth(strip.data(), result.row(top), depth, count * channels);
    });
    return result;
}

Image to_rgba8(Image image, Work& work) {
    if (image.channels() == 4 && image.depth() == 8) return image;
    return convert_pixels(image, 4, 8, work);
}

bool is_opaque(const Image& image, Work& work) {
    const int alpha = image.channels() - 1;
    return !image.has_alpha() ||
           all_pixels(image, work, [alpha]<class T>(const T* pixel) { return pixel[alpha] == full_scale<T>; });
}

bool is_grey(const Image& image, Work& work) {
    return image.channels() < 3 || all_pixels(
                                       image, work,
                                       []<class T>(const T* pixel) {
                                           const unsigned low = std::min(std::min(pixel[0], pixel[1]), pixel[2]);
                                           const unsigned high = std::max(std::max(pixel[0], pixel[1]), pixel[2]);
                                           return high - low <= 2 * full_scale<T> / 255;
                                       });
}

void copy_channel(const Image& from, int from_channel, Image& to, int to_channel, Work& work) {
    assert(from.size() == to.size() && from.depth() == to.depth() && "resize or convert one of the images first");
    const int size = to.depth() / 8;
    for_strips(to, work, [&](int top, int bottom) {
        copy_strided(from.row(top) + from_channel * size, from.channels() * size, to.row(top) + to_channel * size,
                     to.channels() * size, (bottom - top) * to.width(), size);
    });
}

void fill_channel(Image& image, int channel, double level, Work& work) {
    const long value = std::lround(level * max_sample(image));
    for_pixels(image, work, [channel, value]<class T>(T* pixel) { pixel[channel] = static_cast<T>(value); });
}

void invert_channel(Image& image, int channel, Work& work) {
    assert(channel >= 0 && channel < image.channels() && "the image has no such channel");
    for_pixels(image, work, [channel]<class T>(T* pixel) { pixel[channel] = full_scale<T> - pixel[channel]; });
}

void remove_matte(Image& image, Matte matte, Work& work) {
    for_pixels(image, work, [matte, colors = image.channels() - 1]<class T>(T* pixel) {
        const unsigned alpha = pixel[colors];
        if (alpha == 0 || alpha == full_scale<T>) return;
        const unsigned showing = matte == Matte::white ? full_scale<T> - alpha : 0;
        for (int c = 0; c < colors; ++c) {
            const unsigned own = std::clamp<unsigned>(pixel[c], showing, showing + alpha) - showing;
            pixel[c] = static_cast<T>((own * full_scale<T> + alpha / 2) / alpha);
        }
    });
}

Image turn_upright(Image image, int orientation, Work& work) {
    if (orientation < 2 || orientation > 8) return image;
    const bool swapped = swaps_sides(orientation);
    const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

    const std::size_t size = image.pixel_size();
    const std::uint8_t* corner = image.row(from_bottom ? image.height() - 1 : 0);
    if (from_right) corner += image.row_size() - size;
    std::ptrdiff_t across = static_cast<std::ptrdiff_t>(size) * (from_right ? -1 : 1);
    std::ptrdiff_t down = static_cast<std::ptrdiff_t>(image.row_size()) * (from_bottom ? -1 : 1);
    if (swapped) std::swap(across, down);

    Image upright(swapped ? image.height() : image.width(), swapped ? image.width() : image.height(), image.channels(),
                  image.depth());
    constexpr int tile_width = 16;  // Few enough stored rows at a time to stay in the cache.
    for_strips(upright, work, [&](int top, int bottom) {
        for (int x = 0; x < upright.width(); x += tile_width) {
            for (int y = top; y < bottom; ++y) {
                copy_strided(corner + y * down + x * across, across, upright.row(y) + x * size,
                             static_cast<std::ptrdiff_t>(size), std::min(tile_width, upright.width() - x), size);
            }
        }
    });
    return upright;
}

}  // namespace tw
