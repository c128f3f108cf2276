#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include <tickwork/assets/blocks.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// A texture as a GPU takes it, apart from the file that holds it.
struct GpuTexture {
    /// One mip level's images: one for a plain texture, or else its faces, layers or slices.
    using Level = std::vector<EncodedImage>;

    /// Never empty, and all of one codec. Each level has half the sides of the one before, rounded down.
    std::vector<Level> levels;
    /// Each level has six faces, in the order +X, -X, +Y, -Y, +Z, -Z.
    bool is_cube = false;
    /// Whether a GPU is to read the colours as sRGB. See `can_be_srgb`.
    bool srgb = false;
    /// Whether alpha holds anything but 1. Some loaders pick a smaller GPU format if it doesn't.
    bool has_alpha = true;
    bool is_premultiplied = false;

    [[nodiscard]] const EncodedImage& top() const { return levels.front().front(); }
};

/// The files that a texture is written as.
enum class TextureFile : std::uint8_t {
    dds,   ///< With the DX10 header.
    dx9,   ///< DDS with the old header, which has no sRGB tag.
    ktx2,  ///< Compressed with Zstandard.
};

/// ".dds" or ".ktx2".
[[nodiscard]] std::string_view extension_of(TextureFile file);

[[nodiscard]] bool can_hold(TextureFile file, Codec codec);

/// Writes a plain texture or a cube, in a codec that the file can hold.
void write_gpu_texture(const GpuTexture& texture, TextureFile file, Sink& sink, Work& work);

/// Whether the bytes start as a DDS or KTX2 file does.
[[nodiscard]] bool is_gpu_texture(Bytes bytes);

/// Reads a DDS or KTX2 file. Uncompressed pixels in a format that is no `Codec` are widened to one.
/// Throws `FileError` for a file that is damaged, cut short or over `max_image_side`, or whose pixel format has no
/// decoder here: `check_container` says so beforehand. `name` is for that error.
[[nodiscard]] GpuTexture read_gpu_texture(Bytes bytes, const std::filesystem::path& name, Work& work);

/// Unpacks the levels of a KTX2 file that `check_container` has passed, in little memory, and keeps nothing.
/// Throws `FileError` for damage inside them.
void check_packed_levels(const std::filesystem::path& file, Work& work);
void check_packed_levels(Bytes bytes, const std::filesystem::path& name, Work& work);

/// One level as a shader sees it, in RGBA: BC5 gets its z, and alpha is straight.
/// A cube's faces are laid out as a cross, and layers or slices in rows. Gaps are transparent.
[[nodiscard]] Image decode_level(const GpuTexture& texture, std::size_t level, Work& work);

}  // namespace tw
