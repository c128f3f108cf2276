#pragma once

#include <string>
#include <vector>

#include "image/exr_file.hpp"

namespace tw {

/// Which of a file's channels make the image.
struct ExrLayout {
    enum class Values {
        color,
        /// RY, Y and BY, in the places of red, green and blue.
        luminance_chroma,
        /// Such as a lone Z, or the X, Y and Z of a vector.
        data,
    };

    int part = 0;
    Values values = Values::color;
    /// For each of the image's channels, its index in the part, or -1 for one that the file lacks.
    std::vector<int> channels;
    /// What was left out, as a sentence, or empty.
    std::string note;
};

/// Takes the unnamed layer if it has colour, or else a renderer's finished picture, or else the only layer.
/// Fails for deep data, and where nothing tells which of several layers or channels is meant.
[[nodiscard]] ExrLayout choose_layout(const ExrFile& file, const Source& source);

}  // namespace tw
