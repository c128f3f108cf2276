// A hidden pixel beside visible ones takes their mean. Any other takes the colour of its cell, which is the size of a
// compressed block, so that most hidden blocks are of one colour and cost a block encoder next to nothing.

#include <tickwork/assets/hidden_color.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr int cell_side = 4;
constexpr std::uint16_t unreached = 0xfff0;

struct Cell {
    std::array<std::uint16_t, 3> color{};
    /// To the nearest cell with a visible pixel. A step counts 2, or 3 if it is diagonal.
    std::uint16_t distance = unreached;
};

/// For an image whose pixels are `Colors` values of type `T`, and then alpha.
template <class T, int Colors>
class Spreader {
public:
    explicit Spreader(Image& image)
        : image_(image),
          columns_((image.width() + cell_side - 1) / cell_side),
          rows_((image.height() + cell_side - 1) / cell_side),
          cells_(static_cast<std::size_t>(columns_) * rows_) {}

    void run(Work& work) {
        for_strips(image_, work, [&](int top, int bottom) {
            for (int row = (top + cell_side - 1) / cell_side; row * cell_side < bottom; ++row) measure_cells(row);
        });
        sweep(1, work);
        sweep(-1, work);
        if (cells_.front().distance == unreached) return;
        for_strips(image_, work, [&](int top, int bottom) {
            for (int y = top; y < bottom; ++y) fill_row(y);
        });
    }

private:
    [[nodiscard]] T* pixel(int x, int y) const { return reinterpret_cast<T*>(image_.row(y)) + x * (Colors + 1); }
    [[nodiscard]] Cell& cell(int column, int row) { return cells_[row * columns_ + column]; }

    /// Sets `color` to the mean of a square's pixels, weighted by alpha. Returns false if none is visible.
    template <class Value>
    bool take_mean(int left, int top, int side, Value* color) const {
        std::array<std::uint64_t, Colors> sums{};
        std::uint64_t weight = 0;
        for (int y = std::max(top, 0); y < std::min(top + side, image_.height()); ++y) {
            for (int x = std::max(left, 0); x < std::min(left + side, image_.width()); ++x) {
                const T* values = pixel(x, y);
                const std::uint64_t alpha = values[Colors];
                if (alpha == 0) continue;  // Another worker may be writing its colour.
                for (int c = 0; c < Colors; ++c) sums[c] += alpha * values[c];
                weight += alpha;
            }
        }
        if (weight == 0) return false;
        for (int c = 0; c < Colors; ++c) color[c] = static_cast<Value>((sums[c] + weight / 2) / weight);
        return true;
    }

    void measure_cells(int row) {
        for (int column = 0; column < columns_; ++column) {
            Cell& here = cell(column, row);
            if (take_mean(column * cell_side, row * cell_side, cell_side, here.color.data())) here.distance = 0;
        }
    }

    /// Passes colours on to the cells that have no nearer one, in reading order or, with a `step` of -1, against it.
    void sweep(int step, Work& work) {
        for (int row = step > 0 ? 0 : rows_ - 1; row >= 0 && row < rows_; row += step) {
            work.check();
            for (int column = step > 0 ? 0 : columns_ - 1; column >= 0 && column < columns_; column += step) {
                Cell& here = cell(column, row);
                const auto offer = [&](int x, int y, int cost) {
                    if (x < 0 || x >= columns_ || y < 0 || y >= rows_) return;
                    const int distance = cell(x, y).distance + cost;
                    if (distance < here.distance) here = {cell(x, y).color, static_cast<std::uint16_t>(distance)};
                };
                if (here.distance == 0) continue;
                offer(column - step, row, 2);
                offer(column, row - step, 2);
                offer(column - 1, row - step, 3);
                offer(column + 1, row - step, 3);
            }
        }
    }

    void fill_row(int y) {
        const int width = image_.width();
        // Whether each column has a visible pixel in this row or the ones beside it, with a spare column at each end.
        std::vector<T> visible(width + 2);
        for (int other = std::max(y - 1, 0); other < std::min(y + 2, image_.height()); ++other) {
            const T* alpha = pixel(0, other) + Colors;
            for (int x = 0; x < width; ++x) visible[x + 1] |= alpha[x * (Colors + 1)];
        }
        const Cell* cells = &cell(0, y / cell_side);
        T* values = pixel(0, y);
        for (int x = 0; x < width; ++x, values += Colors + 1) {
            if (values[Colors] != 0) continue;
            if ((visible[x] | visible[x + 1] | visible[x + 2]) != 0) {
                take_mean(x - 1, y - 1, 3, values);
            } else {
                for (int c = 0; c < Colors; ++c) values[c] = static_cast<T>(cells[x / cell_side].color[c]);
            }
        }
    }

    Image& image_;
    int columns_;
    int rows_;
    std::vector<Cell> cells_;
};

template <class T, int Colors>
bool hides_one_color(const Image& image, Work& work) {
    using Pixel = std::array<T, Colors + 1>;
    const Pixel* first = nullptr;
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for (const Pixel& pixel : std::span(reinterpret_cast<const Pixel*>(image.row(y)), image.width())) {
            if (pixel[Colors] != 0) continue;
            if (!first) first = &pixel;
            if (pixel != *first) return false;
        }
    }
    return first != nullptr;
}

/// Calls `body.operator()<T, Colors>()` for an image that has alpha.
template <class F>
auto for_layout(const Image& image, F body) {
    if (image.depth() == 8) {
        return image.channels() == 4 ? body.template operator()<std::uint8_t, 3>()
                                     : body.template operator()<std::uint8_t, 1>();
    }
    return image.channels() == 4 ? body.template operator()<std::uint16_t, 3>()
                                 : body.template operator()<std::uint16_t, 1>();
}

}  // namespace

bool has_flat_hidden_color(const Image& image, Work& work) {
    return image.has_alpha() &&
           for_layout(image, [&]<class T, int Colors> { return hides_one_color<T, Colors>(image, work); });
}

void spread_visible_color(Image& image, Work& work) {
    if (image.has_alpha()) for_layout(image, [&]<class T, int Colors> { Spreader<T, Colors>(image).run(work); });
}

bool fill_hidden_color(Image& image, Work& work) {
    const bool flat = has_flat_hidden_color(image, work);
    if (flat) spread_visible_color(image, work);
    return flat;
}

}  // namespace tw
