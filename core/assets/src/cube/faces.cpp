#include <tickwork/assets/cube.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

#include <tickwork/base/file.hpp>

#include "cube/directions.hpp"
#include "cube/edges.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

/// Faces that lie in a grid.
struct Sheet {
    int columns;
    int rows;
    std::array<GridCell, 6> cells;
};

constexpr std::array<Sheet, 4> sheets{{
    {4, 3, cross_cells},
    {3, 4, {{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {1, 3}}}},
    {6, 1, {{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}}},
    {1, 6, {{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}}}},
}};

const Sheet* sheet_of(ImageSize size) {
    const auto* const sheet = std::ranges::find_if(sheets, [&](const Sheet& each) {
        return size.width % each.columns == 0 && size.height == size.width / each.columns * each.rows;
    });
    return sheet == sheets.end() ? nullptr : sheet;
}

/// Whether each cell that holds no face is nearly all of one colour.
bool are_gaps_blank(const Image& image, const Sheet& sheet) {
    constexpr int places = 16;
    const int side = image.width() / sheet.columns;
    int odd = 0;
    for (int cell = 0; cell < sheet.columns * sheet.rows; ++cell) {
        const int column = cell % sheet.columns;
        const int row = cell / sheet.columns;
        if (std::ranges::any_of(sheet.cells, [&](GridCell face) { return face.column == column && face.row == row; }))
            continue;
        for (int index = 0; index < places * places; ++index) {
            const int x = column * side + (2 * (index % places) + 1) * side / (2 * places);
            const int y = row * side + (2 * (index / places) + 1) * side / (2 * places);
            bool differs = false;
            for (int c = 0; c < image.channels(); ++c) {
                const double gap = 1.0 * sample(image, x, y, c) - sample(image, side / 8, side / 8, c);
                differs |= std::abs(gap) > 0.02 * max_sample(image);
            }
            const bool is_clear = image.has_alpha() && sample(image, x, y, image.channels() - 1) == 0;
            odd += differs && !is_clear ? 1 : 0;
        }
    }
    return odd <= places * places / 2;
}

/// As `std::atan2` to within 1e-6, and the same on every processor, which the system's own is not.
inline float angle_of(float y, float x) {
    constexpr float quarter_turn = std::numbers::pi_v<float> / 2;
    const float ratio = std::min(std::abs(x), std::abs(y)) / std::max(std::max(std::abs(x), std::abs(y)), 1e-20F);
    const float square = ratio * ratio;
    float angle = 0;
    for (const float term : {0.0028662257F, -0.0161657367F, 0.0429096138F, -0.0752896400F, 0.1065626393F,
                             -0.1420889944F, 0.1999355085F, -0.3333314528F, 1.0F}) {
        angle = angle * square + term;
    }
    angle *= ratio;
    if (std::abs(y) > std::abs(x)) angle = quarter_turn - angle;
    if (x < 0) angle = 2 * quarter_turn - angle;
    return y < 0 ? -angle : angle;
}

/// Where the pixels of a face's row lie in the panorama. Each is a pixel further on, so that none is below 0.
struct RowPlaces {
    std::vector<float> across;
    std::vector<float> down;
};

void place_row(ImageSize panorama, std::size_t face, int y, RowPlaces& places) {
    constexpr float half_turn = std::numbers::pi_v<float>;
    const auto side = static_cast<int>(places.across.size());
    const auto place = [side](int pixel) { return static_cast<float>(2 * pixel + 1) / static_cast<float>(side) - 1; };
    const cube::Direction middle = cube::direction_of({face, 0, place(y)});
    const cube::Direction right = cube::direction_of({face, 1, place(y)});
    const auto width = static_cast<float>(panorama.width);
    const auto height = static_cast<float>(panorama.height);
    for (int x = 0; x < side; ++x) {
        const auto along = [&](int axis) { return middle[axis] + (right[axis] - middle[axis]) * place(x); };
        const float level = std::sqrt(along(0) * along(0) + along(2) * along(2));
        places.across[x] = (angle_of(along(2), -along(0)) / (2 * half_turn) + 0.5F) * width + 0.5F;
        places.down[x] = angle_of(level, along(1)) / half_turn * height + 0.5F;
    }
}

/// Mixes the four pixels around each place.
template <class T>
void sample_row(const Image& panorama, const RowPlaces& places, T* values) {
    const auto [width, height] = panorama.size();
    const int channels = panorama.channels();
    const T* const first_row = panorama.values<T>(0);
    const std::ptrdiff_t stride = std::ptrdiff_t{width} * channels;
    for (std::size_t x = 0; x < places.across.size(); ++x) {
        const int right = static_cast<int>(places.across[x]);
        const int below = static_cast<int>(places.down[x]);
        const int left_at = (right == 0 ? width - 1 : right - 1) * channels;
        const int right_at = (right == width ? 0 : right) * channels;
        const T* const upper = first_row + std::max(below - 1, 0) * stride;
        const T* const lower = first_row + std::min(below, height - 1) * stride;
        const double to_right = places.across[x] - static_cast<float>(right);
        const double to_below = places.down[x] - static_cast<float>(below);
        for (int c = 0; c < channels; ++c) {
            const auto in_row = [&](const T* row) {
                return row[left_at + c] * (1 - to_right) + row[right_at + c] * to_right;
            };
            const double value = in_row(upper) * (1 - to_below) + in_row(lower) * to_below;
            *values++ = static_cast<T>(std::is_integral_v<T> ? value + 0.5 : value);
        }
    }
}

Image project(const Image& panorama, std::size_t face, int side, Work& work) {
    Image image(side, side, panorama.channels(), panorama.sample_type());
    for_strips(image, work, [&](int top, int bottom) {
        RowPlaces places{std::vector<float>(side), std::vector<float>(side)};
        for (int y = top; y < bottom; ++y) {
            place_row(panorama.size(), face, y, places);
            with_sample_type(image.sample_type(), [&]<class T> { sample_row(panorama, places, image.values<T>(y)); });
        }
    });
    return image;
}

}  // namespace

// Each face is drawn at twice its size and then halved, so that no pixel of the panorama, such as a sun, is missed.
std::vector<Image> project_panorama(const Image& panorama, int side, ResizeOptions options, Work& work) {
    options.wrap = false;
    Image shrunk;
    if (panorama.width() > 6 * side) shrunk = resize(panorama, {6 * side, 3 * side}, options, work);
    const Image& source = shrunk.width() > 0 ? shrunk : panorama;
    options.filter = Filter::box;
    std::vector<Image> faces;
    for (std::size_t face = 0; face < 6; ++face) {
        work.progress(static_cast<double>(face) / 6);
        faces.push_back(resize(project(source, face, 2 * side, work), {side, side}, options, work));
    }
    return faces;
}

bool is_panorama(ImageSize size) {
    return size.width > size.height && std::abs(size.width - 2 * size.height) <= 1 + size.width / 100;
}

bool is_sheet_of_faces(ImageSize size) { return sheet_of(size) != nullptr; }

std::vector<Image> cut_out_faces(const Image& image, const std::filesystem::path& name, Work& work) {
    assert(is_sheet_of_faces(image.size()) && "ask is_sheet_of_faces first");
    const Sheet& sheet = *sheet_of(image.size());
    const int side = image.width() / sheet.columns;
    std::vector<Image> faces;
    faces.reserve(6);
    for (const auto [column, row] : sheet.cells)
        faces.push_back(crop(image, {column * side, row * side, side, side}, work));
    if (sheet.rows == 4) {
        // An upright cross has -Z below the bottom face, and so upside down, though some programs don't turn it.
        constexpr int half_turn = 3;
        const double unturned = cube::difference_across_edges(faces);
        faces.back() = turn_upright(std::move(faces.back()), half_turn, work);
        if (unturned < 0.7 * cube::difference_across_edges(faces) && unturned < 0.05) {
            faces.back() = turn_upright(std::move(faces.back()), half_turn, work);
        }
    }
    if (!are_gaps_blank(image, sheet) && !do_edges_meet(faces)) {
        throw FileError(name,
                        "has the proportions of a cross, but its corners aren't blank and its faces' edges don't meet; "
                        "the top and the bottom belong in the second column");
    }
    return faces;
}

}  // namespace tw
