#pragma once

#include <cstdint>
#include <filesystem>

#include <tickwork/assets/image_read.hpp>

#include "image/source.hpp"

namespace tw {

struct DecodeRequest {
    bool header_only = false;
    /// If not 0, the decoder may shrink the image, where that is faster, until its longer side is this long.
    int enough_side = 0;
    /// Leaves a PNG, JPEG or WebP as it is stored, whatever orientation its EXIF data gives.
    bool ignore_exif = false;
};

/// A file's image before it is turned upright.
struct Decoded : StoredImage {
    int orientation = 1;
};

// Each starts at the beginning of the source.
[[nodiscard]] Decoded decode_png(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_jpeg(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_webp(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_tiff(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_tga(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_bmp(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_psd(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_radiance(Source& source, const DecodeRequest& request);
[[nodiscard]] Decoded decode_exr(Source& source, const DecodeRequest& request);

/// TGA has no signature, so this judges by whether the first bytes make sense as its header.
[[nodiscard]] bool looks_like_tga(Bytes start);

/// Decodes by content and turns the result upright.
[[nodiscard]] StoredImage decode_image(Source& source, const DecodeRequest& request);

/// Fails unless each side is from 1 to `max_image_side`.
[[nodiscard]] ImageInfo checked_info(const Source& source, std::int64_t width, std::int64_t height, int channels,
                                     ImageSample type = ImageSample::uint8);

[[nodiscard]] inline Image allocate(const ImageInfo& info) {
    return {info.width, info.height, info.channels, info.sample_type};
}

/// Reports that `done` rows of `all` are decoded, and notices a cancel.
void rows_done(const Source& source, int done, int all);

/// The orientation in EXIF data, with or without its "Exif" prefix, or 1.
[[nodiscard]] int exif_orientation(Bytes exif);

}  // namespace tw
