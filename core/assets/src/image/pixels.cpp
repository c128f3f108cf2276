#include "image/pixels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cfloat>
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
        std::array<T, 4> pixel = {from[0], from[From < 3 ? 0 : 1], from[From < 3 ? 0 : 2], T{full_scale<T>}};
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

void convert_values(const std::uint8_t* from, ImageSample from_type, std::uint8_t* to, ImageSample to_type, int count) {
    with_sample_type(from_type, [&]<class From> {
        with_sample_type(to_type, [&]<class To> {
            const auto* values = reinterpret_cast<const From*>(from);
            std::transform(values, values + count, reinterpret_cast<To*>(to),
                           [](From value) { return convert_sample<To>(value); });
        });
    });
}

template <class F>
bool all_pixels(const Image& image, Work& work, F holds) {
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        bool all = true;
        for_row_pixels(image, y, y + 1, [&](const auto* pixel) { all &= holds(pixel); });
        if (!all) return false;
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
    static constexpr auto copiers = []<std::size_t... Index>(std::index_sequence<Index...>) {
        return std::array{copy_values<Index + 1>...};
    }(std::make_index_sequence<4 * sizeof(float)>());
    copiers[size - 1](from, from_step, to, to_step, count);
}

void swap_big_endian(std::span<std::uint8_t> values, ImageSample type) {
    if constexpr (std::endian::native == std::endian::big) return;
    with_sample_type(type, [&]<class T> {
        for (std::size_t i = 0; i < values.size(); i += sizeof(T)) {
            for (std::size_t k = 0; k < sizeof(T) / 2; ++k) std::swap(values[i + k], values[i + sizeof(T) - 1 - k]);
        }
    });
}

Image convert_pixels(const Image& image, int channels, ImageSample type, Work& work) {
    Image result(image.width(), image.height(), channels, type);
    const auto convert = with_sample_type(image.sample_type(),
                                          [&]<class T> { return channel_converter<T>(image.channels(), channels); });
    for_strips(image, work, [&](int top, int bottom) {
        const int count = (bottom - top) * image.width();
        if (type == image.sample_type()) return convert(image.row(top), result.row(top), count);
        std::vector<std::uint8_t> strip(count * channels * sample_size(image.sample_type()));
        convert(image.row(top), strip.data(), count);
        convert_values(strip.data(), image.sample_type(), result.row(top), type, count * channels);
    });
    return result;
}

Image crop(const Image& image, PixelRect part, Work& work) {
    Image cut(part.width, part.height, image.channels(), image.sample_type());
    for_strips(cut, work, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) {
            std::memcpy(cut.row(y), image.row(part.y + y) + part.x * image.pixel_size(), cut.row_size());
        }
    });
    return cut;
}

void paste(const Image& from, Image& to, int x, int y, Work& work) {
    assert(from.channels() == to.channels() && from.sample_type() == to.sample_type() && "convert one of them first");
    for_strips(from, work, [&](int top, int bottom) {
        for (int row = top; row < bottom; ++row) {
            std::memcpy(to.row(y + row) + x * to.pixel_size(), from.row(row), from.row_size());
        }
    });
}

Image to_rgba8(Image image, Work& work) {
    if (image.channels() == 4 && image.sample_type() == ImageSample::uint8) return image;
    return convert_pixels(image, 4, ImageSample::uint8, work);
}

bool is_opaque(const Image& image, Work& work) {
    const int alpha = image.channels() - 1;
    return !image.has_alpha() ||
           all_pixels(image, work, [alpha]<class T>(const T* pixel) { return pixel[alpha] >= full_scale<T>; });
}

bool is_grey(const Image& image, Work& work) {
    const auto is_grey_pixel = []<class T>(const T* pixel) {
        const T low = std::min(std::min(pixel[0], pixel[1]), pixel[2]);
        const T high = std::max(std::max(pixel[0], pixel[1]), pixel[2]);
        return high - low <= static_cast<T>(2 * full_scale<T> / 255);
    };
    return image.channels() < 3 || all_pixels(image, work, is_grey_pixel);
}

void copy_channel(const Image& from, int from_channel, Image& to, int to_channel, Work& work) {
    assert(from.size() == to.size() && from.sample_type() == to.sample_type() && "resize or convert one first");
    const int size = sample_size(to.sample_type());
    for_strips(to, work, [&](int top, int bottom) {
        copy_strided(from.row(top) + from_channel * size, from.channels() * size, to.row(top) + to_channel * size,
                     to.channels() * size, (bottom - top) * to.width(), size);
    });
}

void fill_channel(Image& image, int channel, double level, Work& work) {
    for_pixels(image, work, [channel, level]<class T>(T* pixel) { pixel[channel] = convert_sample<T>(level); });
}

void invert_channel(Image& image, int channel, Work& work) {
    assert(channel >= 0 && channel < image.channels() && "the image has no such channel");
    for_pixels(image, work, [channel]<class T>(T* pixel) { pixel[channel] = full_scale<T> - pixel[channel]; });
}

void remove_matte(Image& image, Matte matte, Work& work) {
    for_pixels(image, work, [matte, colors = image.channels() - 1]<class T>(T* pixel) {
        using Number = decltype(+full_scale<T>);
        const Number alpha = pixel[colors];
        if (alpha <= 0 || alpha >= full_scale<T>) return;
        const Number showing = matte == Matte::white ? full_scale<T> - alpha : 0;
        for (int c = 0; c < colors; ++c) {
            if constexpr (std::is_floating_point_v<T>) {
                pixel[c] = std::clamp((pixel[c] - showing) / alpha, -FLT_MAX, FLT_MAX);
            } else {
                const Number own = std::clamp<Number>(pixel[c], showing, showing + alpha) - showing;
                pixel[c] = static_cast<T>((own * full_scale<T> + alpha / 2) / alpha);
            }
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
                  image.sample_type());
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
