#pragma once

// Buffer views that are compressed with meshoptimizer's codecs.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "model/document.hpp"

namespace tw::gltf {

/// The first is the one that we write. The second also allows a later vertex codec, and the colour filter.
inline constexpr std::array meshopt_extensions{"EXT_meshopt_compression", "KHR_meshopt_compression"};
inline constexpr const char* quantization_extension = "KHR_mesh_quantization";

/// What is done to a stream after it is decoded.
enum class StreamFilter { none, octahedral, quaternion, exponential, color };
inline constexpr std::array<std::string_view, 5> filter_names{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL",
                                                              "COLOR"};

/// The stride must be one that the filter allows.
void apply_filter(StreamFilter filter, std::span<std::uint8_t> bytes, std::size_t stride);

/// The name of the extension that compresses a buffer view, or null.
[[nodiscard]] const char* compression_of(const Json& view);

/// Fills `decoded_views`. The ranges of the views must have been checked.
void decode_views(Document& document, Work& work);

/// Whether any view is compressed.
[[nodiscard]] bool is_compressed(const Document& document);
/// Whether it is compressed and has been rounded too, so that rounding again would only add to the error.
[[nodiscard]] bool is_compressed_and_rounded(const Document& document);

}  // namespace tw::gltf
