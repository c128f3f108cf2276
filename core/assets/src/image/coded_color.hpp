#pragma once

#include <cstdint>
#include <vector>

#include "image/source.hpp"

namespace tw {

/// A colour space by its numbers in ITU-T H.273, as in a PNG's cICP chunk.
struct CodedColor {
    int primaries = 1;
    int curve = 13;
    /// Without it, black is 16 and white is 235, of 255.
    bool full_range = true;
};

/// Returns an ICC profile for the space, or nothing if it is unspecified. Fails for HDR and for unknown numbers.
[[nodiscard]] std::vector<std::uint8_t> profile_of(const CodedColor& color, const Source& source);

}  // namespace tw
