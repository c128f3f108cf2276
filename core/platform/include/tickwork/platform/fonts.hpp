#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tickwork/base/work.hpp>

namespace tw {

struct FontFace {
    std::vector<std::uint8_t> file;
    int index = 0;  ///< Among the faces of that file.
};

/// The system's most fitting faces that together have the letters, as far as any do. All have plain outlines.
/// The first call may take seconds, to index the system's fonts.
[[nodiscard]] std::vector<FontFace> find_fonts_with(std::u32string letters, Work& work);

}  // namespace tw
