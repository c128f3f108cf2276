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

/// The type of a channel's values, from the coarsest to the finest. Each is in the processor's byte order.
enum class ImageSample : std::uint8_t {
    uint8,
    uint16,
    /// 1 stands for an integer's maximum, but any finite value may occur. Colour is linear light, not sRGB.
    float32,
};

/// The bytes of one value.
[[nodiscard]] constexpr int sample_size(ImageSample type) { return 1 << static_cast<int>(type); }

/// Pixels in rows from the top, with no padding. Alpha is straight, never premultiplied.
/// Move-only, since a copy can be a gigabyte.
class Image {
public:
    Image() = default;

    /// Leaves the pixels unset. `channels` is 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA).
    Image(int width, int height, int channels, ImageSample type = ImageSample::uint8);

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] ImageSize size() const { return {width_, height_}; }
    [[nodiscard]] int channels() const { return channels_; }
    [[nodiscard]] ImageSample sample_type() const { return type_; }
    [[nodiscard]] bool is_float() const { return type_ == ImageSample::float32; }
    [[nodiscard]] bool has_alpha() const { return channels_ == 2 || channels_ == 4; }

    [[nodiscard]] std::size_t pixel_size() const { return static_cast<std::size_t>(channels_) * sample_size(type_); }
    [[nodiscard]] std::size_t row_size() const { return pixel_size() * width_; }

    [[nodiscard]] std::uint8_t* row(int y) { return pixels_.get() + row_size() * y; }
    [[nodiscard]] const std::uint8_t* row(int y) const { return pixels_.get() + row_size() * y; }
    /// A row's values, where `T` is the sample type.
    template <class T>
    [[nodiscard]] T* values(int y) {
        return reinterpret_cast<T*>(row(y));
    }
    template <class T>
    [[nodiscard]] const T* values(int y) const {
        return reinterpret_cast<const T*>(row(y));
    }
    [[nodiscard]] std::span<std::uint8_t> bytes() { return {pixels_.get(), row_size() * height_}; }
    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return {pixels_.get(), row_size() * height_}; }

private:
    int width_ = 0;
    int height_ = 0;
    int channels_ = 4;
    ImageSample type_ = ImageSample::uint8;
    std::unique_ptr<std::uint8_t[]> pixels_;
};

/// Returns a copy with the given channels and type. Grey is repeated into RGB, and a new alpha is opaque.
/// Fewer channels means dropping them: grey is taken from red. Values are only scaled, and clamped for an integer.
[[nodiscard]] Image convert_pixels(const Image& image, int channels, ImageSample type, Work& work);

/// Returns the image as 8-bit RGBA. One that already is costs nothing.
[[nodiscard]] Image to_rgba8(Image image, Work& work);

struct PixelRect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    bool operator==(const PixelRect&) const = default;
};

/// Returns a copy of a part that lies inside the image.
[[nodiscard]] Image crop(const Image& image, PixelRect part, Work& work);

/// Copies an image into one with the same channels and sample type, where it must fit with its corner at (x, y).
void paste(const Image& from, Image& to, int x, int y, Work& work);

/// Whether no pixel is transparent, even in part.
[[nodiscard]] bool is_opaque(const Image& image, Work& work);

/// Whether red, green and blue are within 2 of 255 of each other in every pixel.
[[nodiscard]] bool is_grey(const Image& image, Work& work);

/// Copies one channel between images of the same size and sample type.
void copy_channel(const Image& from, int from_channel, Image& to, int to_channel, Work& work);

/// Sets every value of one channel to `level`, from 0 to 1.
void fill_channel(Image& image, int channel, double level, Work& work);

/// Replaces each value of one channel by its distance from the maximum.
void invert_channel(Image& image, int channel, Work& work);

/// Turns an OpenGL normal map into a DirectX one, or back. The image has 3 or 4 channels.
inline void flip_green(Image& normals, Work& work) { invert_channel(normals, 1, work); }

}  // namespace tw
