#include "atlas/rect_packer.hpp"

#include <algorithm>
#include <climits>
#include <optional>
#include <utility>

namespace tw {
namespace {

struct Space {
    int left;
    int top;
    int right;
    int bottom;

    [[nodiscard]] bool holds(ImageSize size) const { return right - left >= size.width && bottom - top >= size.height; }
    [[nodiscard]] bool contains(const Space& other) const {
        return left <= other.left && top <= other.top && right >= other.right && bottom >= other.bottom;
    }
    [[nodiscard]] bool overlaps(const Space& other) const {
        return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }
    [[nodiscard]] bool touches(const Space& other) const {
        return left <= other.right && other.left <= right && top <= other.bottom && other.top <= bottom;
    }
};

/// The empty part of a bin, as all the rectangles in it that can't be made larger. They overlap.
class FreeSpace {
public:
    explicit FreeSpace(ImageSize bin) : spaces_{{0, 0, bin.width, bin.height}} {}

    [[nodiscard]] bool empty() const { return spaces_.empty(); }

    [[nodiscard]] std::optional<Space> find(ImageSize size) const {
        std::pair best{INT_MAX, INT_MAX};
        for (const Space& space : spaces_) {
            if (space.top <= best.first && space.holds(size)) best = std::min(best, {space.top, space.left});
        }
        const auto [top, left] = best;
        if (top == INT_MAX) return std::nullopt;
        return Space{left, top, left + size.width, top + size.height};
    }

    /// Also forgets the spaces that can't hold `least`.
    void take(const Space& taken, ImageSize least) {
        pieces_.clear();
        neighbours_.clear();
        std::erase_if(spaces_, [&](const Space& space) {
            if (!space.holds(least)) return true;
            if (!space.touches(taken)) return false;
            if (!space.overlaps(taken)) {
                neighbours_.push_back(space);
                return false;
            }
            for (const Space& piece : {Space{space.left, space.top, taken.left, space.bottom},
                                       Space{taken.right, space.top, space.right, space.bottom},
                                       Space{space.left, space.top, space.right, taken.top},
                                       Space{space.left, taken.bottom, space.right, space.bottom}}) {
                if (piece.holds(least)) add_piece(piece);
            }
            return true;
        });
        // Every piece touches what was taken, so only a space that does too can contain one.
        for (const Space& piece : pieces_) {
            if (!is_inside(piece, neighbours_)) spaces_.push_back(piece);
        }
    }

private:
    static bool is_inside(const Space& piece, const std::vector<Space>& others) {
        return std::ranges::any_of(others, [&](const Space& other) { return other.contains(piece); });
    }

    void add_piece(const Space& piece) {
        if (is_inside(piece, pieces_)) return;
        std::erase_if(pieces_, [&](const Space& other) { return piece.contains(other); });
        pieces_.push_back(piece);
    }

    std::vector<Space> spaces_;
    std::vector<Space> pieces_;
    std::vector<Space> neighbours_;
};

/// For each box, the least width and height of those from it on.
std::vector<ImageSize> least_sizes(std::span<const Box> boxes, bool rotate) {
    std::vector<ImageSize> sizes(boxes.size() + 1, {INT_MAX, INT_MAX});
    for (std::size_t i = boxes.size(); i-- > 0;) {
        auto [width, height] = boxes[i].size;
        if (rotate) width = height = std::min(width, height);
        sizes[i] = {std::min(sizes[i + 1].width, width), std::min(sizes[i + 1].height, height)};
    }
    return sizes;
}

}  // namespace

Packing pack_boxes(std::span<const Box> boxes, ImageSize bin, bool rotate, Work& work) {
    const std::vector<ImageSize> least = least_sizes(boxes, rotate);
    FreeSpace free(bin);
    Packing packing;
    for (std::size_t i = 0; i < boxes.size() && !free.empty(); ++i) {
        work.check();
        const auto [width, height] = boxes[i].size;
        const std::optional<Space> upright = free.find({width, height});
        const std::optional<Space> turned = rotate ? free.find({height, width}) : std::nullopt;
        const bool rotated = turned && (!upright || turned->bottom < upright->bottom);
        const std::optional<Space> place = rotated ? turned : upright;
        if (!place) continue;
        free.take(*place, least[i + 1]);
        packing.boxes.push_back({boxes[i].id, place->left, place->top, rotated});
        packing.extent = {std::max(packing.extent.width, place->right), std::max(packing.extent.height, place->bottom)};
        packing.area += 1LL * width * height;
    }
    return packing;
}

}  // namespace tw
