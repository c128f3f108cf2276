#include "image/png_filter.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "image/pixels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/png_filter.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tw::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t margin = 64;
using Tag = hn::CappedTag<std::uint8_t, margin>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;

enum PngFilter { none, sub, up, average, paeth };

/// Whichever neighbour is nearest to left + above - corner.
HWY_INLINE Vector paeth_guess(Vector left, Vector above, Vector corner) {
    const Vector left_miss = hn::AbsDiff(above, corner);
    const Vector above_miss = hn::AbsDiff(left, corner);
    const auto opposed = hn::Xor(hn::Lt(above, corner), hn::Lt(left, corner));
    const Vector corner_miss =
        hn::IfThenElse(opposed, hn::AbsDiff(left_miss, above_miss), hn::SaturatedAdd(left_miss, above_miss));
    return hn::IfThenElse(hn::Lt(hn::Min(above_miss, corner_miss), left_miss),
                          hn::IfThenElse(hn::Lt(corner_miss, above_miss), corner, above), left);
}

/// Both rows have a margin of zeros on either side.
struct Rows {
    const std::uint8_t* current;
    const std::uint8_t* above;
    std::size_t size;
    std::size_t pixel_size;
};

/// Writes the differences, and up to a margin more, and returns the sum of their magnitudes.
template <PngFilter Kind>
std::uint64_t apply_filter(Rows rows, std::uint8_t* differences) {
    const hn::Repartition<std::uint64_t, Tag> totals;
    auto total = hn::Zero(totals);
    for (std::size_t i = 0; i < rows.size; i += hn::Lanes(tag)) {
        const Vector left = hn::LoadU(tag, rows.current + i - rows.pixel_size);
        const Vector above = hn::LoadU(tag, rows.above + i);
        Vector guess = hn::Zero(tag);
        if (Kind == sub) guess = left;
        if (Kind == up) guess = above;
        if (Kind == average) guess = hn::Add(hn::And(left, above), hn::ShiftRight<1>(hn::Xor(left, above)));
        if (Kind == paeth) guess = paeth_guess(left, above, hn::LoadU(tag, rows.above + i - rows.pixel_size));
        Vector difference = hn::Sub(hn::LoadU(tag, rows.current + i), guess);
        if (rows.size - i < hn::Lanes(tag)) difference = hn::IfThenElseZero(hn::FirstN(tag, rows.size - i), difference);
        hn::StoreU(difference, tag, differences + i);
        total = hn::Add(total, hn::SumsOf8(hn::Min(difference, hn::Sub(hn::Zero(tag), difference))));
    }
    return hn::ReduceSum(totals, total);
}

std::vector<std::uint8_t> filter_rows(const Image& image, int top, int bottom) {
    constexpr std::array filters = {apply_filter<none>, apply_filter<sub>, apply_filter<up>, apply_filter<average>,
                                    apply_filter<paeth>};
    const std::size_t size = image.row_size();
    std::vector<std::uint8_t> current(margin + size + margin);
    std::vector<std::uint8_t> above = current;
    std::vector<std::uint8_t> trial = current;
    std::vector<std::uint8_t> best = current;
    std::vector<std::uint8_t> filtered;
    filtered.reserve((1 + size) * (bottom - top));

    for (int y = std::max(top - 1, 0); y < bottom; ++y) {
        current.swap(above);
        std::memcpy(&current[margin], image.row(y), size);
        swap_big_endian({&current[margin], size}, image.sample_type());
        if (y < top) continue;

        std::uint64_t least = UINT64_MAX;
        for (std::size_t kind = 0; kind < filters.size(); ++kind) {
            const std::uint64_t cost =
                filters[kind]({&current[margin], &above[margin], size, image.pixel_size()}, &trial[1]);
            if (cost >= least) continue;
            least = cost;
            trial[0] = static_cast<std::uint8_t>(kind);
            best.swap(trial);
        }
        filtered.insert(filtered.end(), best.data(), best.data() + 1 + size);
    }
    return filtered;
}

}  // namespace
}  // namespace tw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw {

HWY_EXPORT(filter_rows);

std::vector<std::uint8_t> filter_png_rows(const Image& image, int top, int bottom) {
    return HWY_DYNAMIC_DISPATCH(filter_rows)(image, top, bottom);
}

std::vector<std::uint8_t> unfiltered_png_rows(const Image& image, int top, int bottom) {
    const std::size_t size = image.row_size();
    std::vector<std::uint8_t> rows((1 + size) * (bottom - top));
    for (int y = top; y < bottom; ++y) {
        std::uint8_t* values = &rows[(1 + size) * (y - top) + 1];
        std::memcpy(values, image.row(y), size);
        swap_big_endian({values, size}, image.sample_type());
    }
    return rows;
}

}  // namespace tw
#endif
