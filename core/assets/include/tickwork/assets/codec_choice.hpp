#pragma once

#include <string>

#include <tickwork/assets/blocks.hpp>
#include <tickwork/assets/texture.hpp>

namespace tw {

struct CodecChoice {
    Codec codec = Codec::bc7;
    /// A sentence for the user, if it isn't the usual codec for the role.
    std::string note;
};

/// What becomes of an image's size.
enum class Sizing {
    kept,       ///< It is resampled only if the codec needs whole blocks.
    padded,     ///< It is padded instead.
    resampled,  ///< It is resampled whatever the codec.
};

/// The smallest codec that keeps what the texture means.
[[nodiscard]] CodecChoice choose_codec(const Texture& texture, Sizing sizing, Work& work);

/// The nearest to that choice among the codecs of the old DDS header.
[[nodiscard]] CodecChoice for_old_header(CodecChoice choice, Role role, bool has_alpha);

/// What BC5 would lose of a normal map, since a shader rebuilds z for a unit vector that faces outwards.
/// Each is a share of the pixels that hold a vector, from 0 to 1.
struct NormalFlaws {
    double backward = 0;
    double too_short = 0;
};

[[nodiscard]] NormalFlaws measure_normals(const Image& normals, Work& work);

/// Brings the vectors of an RGB or RGBA normal map to unit length. Padding that holds no vector stays as it is.
void normalize_normals(Image& normals, Work& work);

}  // namespace tw
