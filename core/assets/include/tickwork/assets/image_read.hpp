#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// A file's content decides its format, never its name. Every function here throws `FileError` for a file that is
// damaged, cut short, of another kind, or over `max_image_side`. Where bytes are given, `name` is for that error.

namespace tw {

enum class ImageFormat { png, jpeg, webp, tiff, tga, bmp, psd, radiance, exr };

/// "PNG", "JPEG", "WebP" and so on.
[[nodiscard]] std::string_view format_name(ImageFormat format);

/// The extensions of the formats that are read, in lower case and with the dot.
[[nodiscard]] std::span<const std::string_view> image_extensions();

/// The format that the file's extension, in any letter case, stands for.
[[nodiscard]] std::optional<ImageFormat> image_format_by_name(const std::filesystem::path& file);

/// Whether the file's extension, in any letter case, is one of `image_extensions()`.
[[nodiscard]] bool has_image_extension(const std::filesystem::path& file);

/// The shape of the `Image` that a file gives: upright, with a palette or CMYK expanded to RGB.
struct ImageInfo {
    ImageFormat format = ImageFormat::png;
    int width = 0;
    int height = 0;
    int channels = 0;
    ImageSample sample_type = ImageSample::uint8;
    /// The file's floats are no finer than those of 16 bits.
    bool is_half = false;
    /// What the reader holds beside the image, where that can be more than a copy of it.
    std::uint64_t reader_bytes = 0;

    [[nodiscard]] std::uint64_t pixels() const { return static_cast<std::uint64_t>(width) * height; }
    [[nodiscard]] std::uint64_t decoded_size() const { return pixels() * channels * sample_size(sample_type); }
};

/// Reads the header alone, so damage further on goes unseen.
[[nodiscard]] ImageInfo read_image_info(const std::filesystem::path& file);
[[nodiscard]] ImageInfo read_image_info(Bytes bytes, const std::filesystem::path& name);

/// An image with the values that its file stores. `read_texture` also applies the profile where that is right.
struct StoredImage {
    Image image;
    ImageInfo info;
    /// The ICC profile that describes the values, or empty.
    std::vector<std::uint8_t> profile;
    /// What the reader decided or left out, as sentences for an item's message.
    std::vector<std::string> notes;
    /// The names of its channels say that it is no picture, as OpenEXR's Z does.
    bool holds_data = false;
    /// If the values are colour, they have been multiplied by alpha. OpenEXR doesn't say whether they are.
    bool is_premultiplied = false;
};

/// Reads a file's image and turns it upright. CMYK is converted to sRGB. An animation or several pages are refused.
/// Floats that are NaN or infinite are replaced, with a note.
[[nodiscard]] StoredImage read_image(const std::filesystem::path& file, Work& work);
[[nodiscard]] StoredImage read_image(Bytes bytes, const std::filesystem::path& name, Work& work);

}  // namespace tw
