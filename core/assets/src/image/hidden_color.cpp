// A hidden pixel beside visible ones takes their mean. Any other takes the colour of its cell, which is the size of a
// compressed block, so that most hidden blocks are of one colour and cost a block encoder next to nothing.

#include <tickwork/assets/hidden_color.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr int cell_side = 4;
constexpr int straight_step = 2;
constexpr int diagonal_step = 3;
constexpr std::uint16_t unreached = 0xfff0;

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
        for_cell_rows(work, &Spreader::measure_cells);
        sweep(1, work);
        sweep(-1, work);
        if (cells_.front().distance != unreached) for_cell_rows(work, &Spreader::fill_cells);
    }

private:
    static constexpr bool is_float = std::is_floating_point_v<T>;
    using Sum = std::conditional_t<is_float, double, std::uint64_t>;

    struct Cell {
        std::array<T, Colors> color{};
        /// To the nearest cell with a visible pixel.
        std::uint16_t distance = unreached;
        bool has_hidden = false;
    };

    [[nodiscard]] T* pixel(int x, int y) const { return reinterpret_cast<T*>(image_.row(y)) + x * (Colors + 1); }
    [[nodiscard]] Cell& cell(int column, int row) { return cells_[row * columns_ + column]; }

    void for_cell_rows(Work& work, void (Spreader::*body)(int)) {
        for_strips(image_, work, [&](int top, int bottom) {
            for (int row = (top + cell_side - 1) / cell_side; row * cell_side < bottom; ++row) (this->*body)(row);
        });
    }

    /// Calls `body(values, x, y)` for each pixel of a cell.
    template <class F>
    void for_cell_pixels(int column, int row, F body) const {
        const int left = column * cell_side;
        const int top = row * cell_side;
        const auto visit = [&](int width, int height) {
            const std::size_t stride = image_.row_size() / sizeof(T);
            T* const corner = pixel(left, top);
            for (int y = 0; y < height; ++y) {
#pragma GCC unroll 4
                for (int x = 0; x < width; ++x) body(corner + y * stride + x * (Colors + 1), left + x, top + y);
            }
        };
        // Whole cells, with their constant sides, compile to much faster code.
        if (column + 1 < columns_ && row + 1 < rows_) return visit(cell_side, cell_side);
        visit(std::min(cell_side, image_.width() - left), std::min(cell_side, image_.height() - top));
    }

    /// Sets `color` to the mean of a square's pixels, weighted by alpha. Returns false if none is visible.
    bool take_mean(int left, int top, int side, T* color) const {
        std::array<Sum, Colors> sums{};
        Sum weight = 0;
        for (int y = std::max(top, 0); y < std::min(top + side, image_.height()); ++y) {
            for (int x = std::max(left, 0); x < std::min(left + side, image_.width()); ++x) {
                const T* values = pixel(x, y);
                const Sum alpha = values[Colors];
                if (alpha <= 0) continue;  // Another worker may be writing its colour.
                for (int c = 0; c < Colors; ++c) sums[c] += alpha * values[c];
                weight += alpha;
            }
        }
        if (weight == 0) return false;
        for (int c = 0; c < Colors; ++c) color[c] = static_cast<T>((sums[c] + (is_float ? 0 : weight / 2)) / weight);
        return true;
    }

    void measure_cells(int row) {
        for (int column = 0; column < columns_; ++column) {
            Cell& here = cell(column, row);
            T least = full_scale<T>;
            T most = 0;
            for_cell_pixels(column, row, [&](const T* values, int, int) {
                least = std::min(least, values[Colors]);
                most = std::max(most, values[Colors]);
            });
            here.has_hidden = least == 0;
            if (most == 0) continue;
            here.distance = 0;
            // Only far pixels get the colour of a cell with nothing hidden, so one of its pixels will do.
            take_mean(column * cell_side, row * cell_side, here.has_hidden ? cell_side : 1, here.color.data());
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
                    if (distance < here.distance) here = {cell(x, y).color, static_cast<std::uint16_t>(distance), true};
                };
                if (here.distance == 0) continue;
                offer(column - step, row, straight_step);
                offer(column, row - step, straight_step);
                offer(column - 1, row - step, diagonal_step);
                offer(column + 1, row - step, diagonal_step);
            }
        }
    }

    /// A quick test, which may also pass for any pixel at the image's border.
    [[nodiscard]] bool is_beside_visible(int x, int y) const {
        if (x == 0 || y == 0 || x + 1 == image_.width() || y + 1 == image_.height()) return true;
        decltype(+full_scale<T>) alphas = 0;
        for (int other = y - 1; other <= y + 1; ++other) {
            const T* alpha = pixel(x, other) + Colors;
            alphas += alpha[-Colors - 1] + alpha[0] + alpha[Colors + 1];
        }
        return alphas != 0;
    }

    void fill_cells(int row) {
        for (int column = 0; column < columns_; ++column) {
            const Cell& here = cell(column, row);
            if (!here.has_hidden) continue;
            const auto paint = [color = here.color](T* values, int, int) {
                std::memcpy(values, color.data(), sizeof color);
            };
            if (here.distance > diagonal_step) {
                for_cell_pixels(column, row, paint);
                continue;
            }
            for_cell_pixels(column, row, [&](T* values, int x, int y) {
                if (values[Colors] == 0 && !(is_beside_visible(x, y) && take_mean(x - 1, y - 1, 3, values)))
                    paint(values, x, y);
            });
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
    return with_sample_type(image.sample_type(), [&]<class T> {
        return image.channels() == 4 ? body.template operator()<T, 3>() : body.template operator()<T, 1>();
    });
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
