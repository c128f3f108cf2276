#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/texture_container.hpp>

namespace tw {

struct TextureSize {
    ImageSize pixels;
    /// A plain image counts uncompressed and with all its mips. There is none for a pixel format that is not known.
    std::optional<std::uint64_t> gpu_bytes;
};

[[nodiscard]] TextureSize texture_size_of(const ImageInfo& info);
[[nodiscard]] TextureSize texture_size_of(const ContainerInfo& info);

/// Reads no pixels. Gives nothing for a file that isn't named as a texture, and throws `FileError` for a bad one.
[[nodiscard]] std::optional<TextureSize> read_texture_size(const std::filesystem::path& file, Work& work);

}  // namespace tw
