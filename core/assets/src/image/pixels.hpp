#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include <tickwork/assets/image.hpp>

namespace tw {

/// Calls `body(top, bottom)` for strips of rows that each take a millisecond or so, on any idle worker.
void for_strips(const Image& image, Work& work, const std::function<void(int, int)>& body);

template <class T>
inline constexpr unsigned full_scale = std::numeric_limits<std::remove_cvref_t<T>>::max();

/// Calls `body(pixel)` for every pixel, with a pointer to its 8- or 16-bit values.
template <class F>
void for_pixels(Image& image, Work& work, F body) {
    for_strips(image, work, [&](int top, int bottom) {
        const auto visit = [&, channels = image.channels()](auto* pixel, const auto* end) {
            for (; pixel != end; pixel += channels) body(pixel);
        };
        if (image.depth() == 8) return visit(image.row(top), image.row(bottom));
        visit(reinterpret_cast<std::uint16_t*>(image.row(top)), reinterpret_cast<std::uint16_t*>(image.row(bottom)));
    });
}

/// One value of a pixel, at the image's own depth.
[[nodiscard]] inline unsigned sample(const Image& image, int x, int y, int channel) {
    const int index = x * image.channels() + channel;
    return image.depth() == 8 ? image.row(y)[index] : reinterpret_cast<const std::uint16_t*>(image.row(y))[index];
}

[[nodiscard]] inline unsigned max_sample(const Image& image) { return (1U << image.depth()) - 1; }

/// Copies `count` values of `size` bytes each. The steps are the bytes from one value to the next.
void copy_strided(const std::uint8_t* from, std::ptrdiff_t from_step, std::uint8_t* to, std::ptrdiff_t to_step,
                  int count, std::size_t size);

/// Turns 16-bit values from the processor's byte order to big-endian, or back.
void swap_big_endian(std::span<std::uint8_t> values);

enum class Matte { black, white };

/// Recovers straight colour from colour that was blended over a matte. Premultiplied alpha is a black one.
void remove_matte(Image& image, Matte matte, Work& work);

/// Turns stored pixels upright. `orientation` is that of EXIF and TIFF, from 1 to 8.
[[nodiscard]] Image turn_upright(Image image, int orientation, Work& work);

[[nodiscard]] inline bool swaps_sides(int orientation) { return orientation >= 5 && orientation <= 8; }

}  // namespace tw
