#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

struct Box {
    ImageSize size;
    std::size_t id = 0;
};

struct PlacedBox {
    std::size_t id = 0;
    int x = 0;
    int y = 0;
    bool rotated = false;
};

struct Packing {
    std::vector<PlacedBox> boxes;
    /// How far the boxes reach from the top left corner.
    ImageSize extent;
    long long area = 0;
};

/// Puts each box in turn where its bottom edge is highest, and passes over those that don't fit.
[[nodiscard]] Packing pack_boxes(std::span<const Box> boxes, ImageSize bin, bool rotate, Work& work);

}  // namespace tw
