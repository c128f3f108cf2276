#pragma once

#include <string>

#include "common/cook_options.hpp"

namespace tw {

/// The size of a texture's top level.
struct TopLevel {
    ImageSize content;  ///< What the image is resampled to.
    ImageSize whole;    ///< With any padding.
};

/// Direct3D takes a block format only if the top level is whole blocks.
[[nodiscard]] TopLevel top_level_of(ImageSize source, bool has_blocks, const CookOptions& options);

/// Sentences on how and why the size changed, or nothing.
[[nodiscard]] std::string describe_change(ImageSize source, const TopLevel& top, const CookOptions& options);

}  // namespace tw
