#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/ui/previews.hpp>

#include "uploader.hpp"

// DDS and KTX files. One whose pixels we can't decode has its facts and no picture.

namespace tw {

[[nodiscard]] std::string pixels_text(ImageSize size);

[[nodiscard]] Preview describe_gpu_texture(Bytes bytes, const std::filesystem::path& name, const Uploader& upload,
                                           Work& work);

/// About the bytes of its top level, once decoded.
[[nodiscard]] std::uint64_t decoded_gpu_size(const std::filesystem::path& file);

/// Gives 8-bit RGBA.
[[nodiscard]] Image gpu_texture_thumbnail(const std::filesystem::path& file, int side, Work& work);

}  // namespace tw
