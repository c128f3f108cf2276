#pragma once

#include <cstdint>

#include <tickwork/assets/texture_container.hpp>

#include "image/source.hpp"

namespace tw::container {

/// The smallest piece of a pixel format that takes whole bytes.
struct Block {
    std::uint32_t bytes = 0;
    std::uint32_t width = 1;
    std::uint32_t height = 1;
    std::uint32_t depth = 1;
};

/// Fails for a side of 0, an absurd size, or more levels than the size has. After it, no count of bytes overflows.
void check_shape(const TextureShape& shape, const Source& source);

/// The bytes of one mip level, with all its layers and faces.
[[nodiscard]] std::uint64_t level_bytes(const TextureShape& shape, const Block& block, std::uint32_t level);

// Each takes a source that stands at the start of a file with its signature.
[[nodiscard]] ContainerInfo check_dds(Source& source);
[[nodiscard]] ContainerInfo check_ktx(Source& source);
[[nodiscard]] ContainerInfo check_ktx2(Source& source);

}  // namespace tw::container
