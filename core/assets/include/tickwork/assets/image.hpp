#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tw {

/// The longest side of an image that is read or made.
inline constexpr int max_image_side = 32768;

/// What a texture's values mean, which decides how they are filtered and compressed.
enum class Role { color, data, normal };

/// Pixels in rows from the top, with no padding. Alpha is straight, never premultiplied.
/// Move-only, since a copy can be a gigabyte.
class Image {
public:
    Image() = default;

    /// Leaves the pixels unset. `channels` is 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA).
    /// `depth` is 8 or 16 bits a channel; 16-bit values are in the processor's byte order.
    Image(int width, int height, int channels, int depth = 8);

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] int channels() const { return channels_; }
    [[nodiscard]] int depth() const { return depth_; }
    [[nodiscard]] bool has_alpha() const { return channels_ == 2 || channels_ == 4; }

    [[nodiscard]] std::size_t pixel_size() const { return static_cast<std::size_t>(channels_) * depth_ / 8; }
    [[nodiscard]] std::size_t row_size() const { return pixel_size() * width_; }

    [[nodiscard]] std::uint8_t* row(int y) { return pixels_.get() + row_size() * y; }
    [[nodiscard]] const std::uint8_t* row(int y) const { return pixels_.get() + row_size() * y; }
    [[nodiscard]] std::span<std::uint8_t> bytes() { return {pixels_.get(), row_size() * height_}; }
    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return {pixels_.get(), row_size() * height_}; }

private:
    int width_ = 0;
    int height_ = 0;
    int channels_ = 4;
    int depth_ = 8;
    std::unique_ptr<std::uint8_t[]> pixels_;
};

}  // namespace tw
