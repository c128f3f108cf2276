#pragma once

#include <filesystem>
#include <vector>

#include <tickwork/assets/blocks.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// A 2D texture with its mip levels.
struct Dds {
    /// Never empty, and all of one codec. Each level has half the sides of the one before, rounded down.
    std::vector<EncodedImage> levels;
    /// Whether a GPU is to read the colours as sRGB. BC4, BC5 and the 16-bit codecs can't be.
    bool srgb = false;
};

/// Writes the file with a DX10 header, the only kind that can say sRGB or BC7.
void write_dds(const Dds& dds, Sink& sink, Work& work);

/// Reads a file in any `Codec`, with a DX10 header or an older one. Throws `FileError` for one that is damaged or cut
/// short, a cube, volume or array, in another pixel format, or over `max_image_side`. `name` is for that error.
[[nodiscard]] Dds read_dds(Bytes bytes, const std::filesystem::path& name, Work& work);
[[nodiscard]] Dds read_dds(const std::filesystem::path& file, Work& work);

}  // namespace tw
