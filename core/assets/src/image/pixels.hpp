#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include <tickwork/assets/image.hpp>

namespace tw {

/// Calls `body(top, bottom)` for strips of rows that each take a millisecond or so, on any idle worker.
void for_strips(const Image& image, Work& work, const std::function<void(int, int)>& body);

/// The value of white, and of an opaque alpha.
template <class T>
inline constexpr auto full_scale = [] {
    if constexpr (std::is_floating_point_v<T>) {
        return 1.0F;
    } else {
        return unsigned{std::numeric_limits<T>::max()};
    }
}();

/// Calls `body.operator()<T>()`, where `T` is the sample type.
template <class F>
decltype(auto) with_sample_type(ImageSample type, F&& body) {
    if (type == ImageSample::uint8) return body.template operator()<std::uint8_t>();
    if (type == ImageSample::uint16) return body.template operator()<std::uint16_t>();
    return body.template operator()<float>();
}

/// The sample type of a file that has 16 bits a channel, or fewer.
[[nodiscard]] inline ImageSample integer_sample(int bits) {
    return bits > 8 ? ImageSample::uint16 : ImageSample::uint8;
}

/// The same share of the full scale in another type. An integer is clamped and rounded.
template <class To, class From>
[[nodiscard]] To convert_sample(From value) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (std::is_floating_point_v<To>) {
        return static_cast<To>(value) / full_scale<From>;
    } else if constexpr (std::is_floating_point_v<From>) {
        return static_cast<To>(std::clamp<From>(value, 0, 1) * full_scale<To> + From{0.5});  // NOLINT(*-roundings)
    } else {
        return static_cast<To>(sizeof(To) == 2 ? value * 257U : (value + 128U) / 257);
    }
}

/// Calls `body(pixel)` for each pixel of some rows, with a pointer to its values. `Pixels` is `Image`, const or not.
template <class Pixels, class F>
void for_row_pixels(Pixels& image, int top, int bottom, F body) {
    with_sample_type(image.sample_type(), [&, channels = image.channels()]<class T> {
        const T* const end = image.template values<T>(bottom);
        for (auto* pixel = image.template values<T>(top); pixel != end; pixel += channels) body(pixel);
    });
}

/// The same for every pixel, on any idle worker.
template <class F>
void for_pixels(Image& image, Work& work, F body) {
    for_strips(image, work, [&](int top, int bottom) { for_row_pixels(image, top, bottom, body); });
}

/// The integer type that a value is counted in, for statistics and tables. A float is clamped to 16 bits.
template <class T>
using WholeSample = std::conditional_t<std::is_floating_point_v<T>, std::uint16_t, std::remove_const_t<T>>;

/// One value of a pixel, as a `WholeSample`.
[[nodiscard]] inline unsigned sample(const Image& image, int x, int y, int channel) {
    return with_sample_type(image.sample_type(), [&]<class T>() -> unsigned {
        return convert_sample<WholeSample<T>>(image.values<T>(y)[x * image.channels() + channel]);
    });
}

[[nodiscard]] inline unsigned max_sample(const Image& image) {
    return with_sample_type(image.sample_type(), []<class T> { return full_scale<WholeSample<T>>; });
}

/// Copies `count` values of `size` bytes each. The steps are the bytes from one value to the next.
void copy_strided(const std::uint8_t* from, std::ptrdiff_t from_step, std::uint8_t* to, std::ptrdiff_t to_step,
                  int count, std::size_t size);

/// Turns values from the processor's byte order to big-endian, or back.
void swap_big_endian(std::span<std::uint8_t> values, ImageSample type);

enum class Matte { black, white };

/// Recovers straight colour from colour that was blended over a matte. Premultiplied alpha is a black one.
void remove_matte(Image& image, Matte matte, Work& work);

/// Turns stored pixels upright. `orientation` is that of EXIF and TIFF, from 1 to 8.
[[nodiscard]] Image turn_upright(Image image, int orientation, Work& work);

[[nodiscard]] inline bool swaps_sides(int orientation) { return orientation >= 5 && orientation <= 8; }

}  // namespace tw
