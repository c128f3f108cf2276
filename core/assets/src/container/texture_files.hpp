#pragma once

#include <cstddef>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/texture_container.hpp>

#include "container/pixel_format.hpp"
#include "image/source.hpp"

namespace tw::container {

// Each reader takes a file that `check_container` has passed and found decodable, and a source over its bytes.
[[nodiscard]] GpuTexture read_dds(Bytes bytes, Source& source);
[[nodiscard]] GpuTexture read_ktx2(Bytes bytes, Source& source);

/// For a KTX2 file.
void check_packed_levels(Source& source);

void write_dds(const GpuTexture& texture, bool has_old_header, Sink& sink, Work& work);
void write_ktx2(const GpuTexture& texture, Sink& sink, Work& work);

[[nodiscard]] ImageSize level_size(const TextureShape& shape, std::uint32_t level);

/// The faces, layers and slices of a level.
[[nodiscard]] std::size_t images_in(const TextureShape& shape, std::uint32_t level);

/// Writes in pieces, to notice a cancel.
void write_long(Bytes bytes, Sink& sink, Work& work);

}  // namespace tw::container
