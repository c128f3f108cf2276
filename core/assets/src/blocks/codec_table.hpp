#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <tickwork/assets/blocks.hpp>

namespace tw::blocks {

/// Rows of pixels. `top` is a multiple of 4.
struct Band {
    int top;
    int height;
};

/// All that differs by codec.
struct CodecFacts {
    Codec codec;
    std::string_view name;
    int block_side;          ///< 1 if it is uncompressed.
    std::size_t block_size;  ///< In bytes.
    int channels;            ///< With 4, the last is alpha.
    ImageSample sample_type;
    /// Null for a codec that is only read.
    void (*encode)(const Image& image, Band band, const CompressOptions& options, std::uint8_t* output);
    /// Fills `rgba`, which has the codec's sample type, from the rows that start at `encoded`.
    void (*decode)(const std::uint8_t* encoded, Image& rgba, Band band);
};

[[nodiscard]] const CodecFacts& facts_of(Codec codec);

}  // namespace tw::blocks
