#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <tickwork/base/work.hpp>

namespace tw {

/// The longest side of an image that is read or made.
inline constexpr int max_image_side = 32768;

/// What a texture's values mean, which decides how they are filtered and compressed.
enum class Role { color, data, normal };

/// "color", "data" or "normal".
[[nodiscard]] std::string_view role_name(Role role);

struct ImageSize {
    int width = 0;
    int height = 0;

    bool operator==(const ImageSize&) const = default;
};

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
    [[nodiscard]] ImageSize size() const { return {width_, height_}; }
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

/// Returns a copy with the given channels and depth. Grey is repeated into RGB, and a new alpha is opaque.
/// Fewer channels means dropping them: grey is taken from red.
[[nodiscard]] Image convert_pixels(const Image& image, int channels, int depth, Work& work);

/// Returns the image as 8-bit RGBA. One that already is costs nothing.
[[nodiscard]] Image to_rgba8(Image image, Work& work);

/// Whether no pixel is transparent, even in part.
[[nodiscard]] bool is_opaque(const Image& image, Work& work);

/// Whether red, green and blue are within 2 of 255 of each other in every pixel.
[[nodiscard]] bool is_grey(const Image& image, Work& work);

/// Copies one channel between images of the same size and depth.
void copy_channel(const Image& from, int from_channel, Image& to, int to_channel, Work& work);

/// Sets every value of one channel to `level`, from 0 to 1.
void fill_channel(Image& image, int channel, double level, Work& work);

/// Replaces each value of one channel by its distance from the maximum.
void invert_channel(Image& image, int channel, Work& work);

/// Turns an OpenGL normal map into a DirectX one, or back. The image has 3 or 4 channels.
inline void flip_green(Image& normals, Work& work) { invert_channel(normals, 1, work); }

}  // namespace tw
