#pragma once

#include <array>

namespace tw {

struct GridCell {
    int column = 0;
    int row = 0;
};

/// Where the faces lie in a cross of four columns and three rows.
inline constexpr std::array<GridCell, 6> cross_cells{{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}};

}  // namespace tw
