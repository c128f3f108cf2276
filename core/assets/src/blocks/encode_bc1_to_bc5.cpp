// BC1 is a colour block and BC4 a channel block. BC3 is one of each, and BC5 is two channel blocks.

#include "blocks/codecs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/encode_bc1_to_bc5.cpp"
#include <hwy/foreach_target.h>

#include "blocks/line_fit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {
namespace {

/// Eight bytes of each lane's block.
using HalfBlock = std::array<Word, 2>;

HWY_INLINE Word pack_565(const Color<3>& color) {
    return hn::ShiftLeft<8>(to_word(color[0]) & word(0xf8)) | hn::ShiftLeft<3>(to_word(color[1]) & word(0xfc)) |
           hn::ShiftRight<3>(to_word(color[2]));
}

/// The stored code for an index: the two endpoints come first, and then the points between them.
HWY_INLINE Float code_of(Float index, Float steps) {
    return choose(index == steps, all(1), index + hn::Min(index, all(1)));
}

/// Joins eight codes, the first in the lowest bits.
HWY_INLINE Word join_codes(const Float* codes, int bits) {
    Float joined = all(0);
    for (int i = 7; i >= 0; --i) joined = hn::MulAdd(joined, all(static_cast<float>(1 << bits)), codes[i]);
    return to_word(joined);
}

/// Fits the first subset's colours.
template <std::size_t Count>
HWY_INLINE Line<3> fit_colors(Planes<3> planes, const Subsets<Count>& subsets, const Moments<3>& moments, Float steps) {
    const std::array<Grid, 3> grids{grid_of(5), grid_of(6), grid_of(5)};
    const auto line_for = [&](const IndexSums<3>& sums)
                              HWY_ATTR { return snap_line(ideal_line(moments, sums, steps), grids, {all(0), all(0)}); };
    const Plane places = project<3, 1>(planes, whole_block, {main_axis(scatter_of(moments))});
    StoredLine<3> best = line_for(sum_indices(planes, subsets, spread_indices(places, subsets, EvenIndices{steps}))[0]);
    // A block that varies less than the grid does may be best as one colour, with every index 1.
    keep_better(best, line_for({moments.count, moments.count, moments.sum}));
    const Plane indices = nearest_indices<3, 1>(planes, whole_block, {best.line}, EvenIndices{steps});
    keep_better(best, line_for(sum_indices(planes, subsets, indices)[0]));
    return best.line;
}

/// A decoder takes 3 steps if the first endpoint is the greater. If not it takes 2, and code 3 is transparent.
template <std::size_t Count>
HWY_NOINLINE HalfBlock encode_colors(Planes<3> planes, const Subsets<Count>& subsets) {
    constexpr bool cut_out = Count == 2;
    const Float steps = all(cut_out ? 2 : 3);
    const Line<3> line = fit_colors(planes, subsets, subset_moments(planes, subsets, block_moments(planes))[0], steps);
    const Plane indices = nearest_indices<3, 1>(planes, whole_block, {line}, EvenIndices{steps});

    const Word from = pack_565(line.from);
    const Word to = pack_565(line.to);
    const Mask swap = hn::RebindMask(floats, cut_out ? from > to : from < to);
    Plane codes;
    for (int i = 0; i < block_pixels; ++i) {
        codes[i] = code_of(choose(swap, steps - indices[i], indices[i]), steps);
        if constexpr (cut_out) codes[i] = choose(subsets.holds(1, i), all(3), codes[i]);
    }
    return {choose(swap, to | hn::ShiftLeft<16>(from), from | hn::ShiftLeft<16>(to)),
            join_codes(&codes[0], 2) | hn::ShiftLeft<16>(join_codes(&codes[8], 2))};
}

HWY_INLINE HalfBlock choose_half(Mask mask, const HalfBlock& yes, const HalfBlock& no) {
    return {choose(mask, yes[0], no[0]), choose(mask, yes[1], no[1])};
}

HWY_INLINE HalfBlock pack_channel(Float first, Float second, const Plane& codes) {
    const Word early = join_codes(&codes[0], 3);
    return {to_word(first) | hn::ShiftLeft<8>(to_word(second)) | hn::ShiftLeft<16>(early),
            hn::ShiftRight<16>(early) | hn::ShiftLeft<8>(join_codes(&codes[8], 3))};
}

/// From high to low, in `steps` steps. A shorter range is widened to a step for each value, which is exact.
HWY_INLINE Line<1> falling_line(const Range& range, Float steps) {
    const Float high = hn::Min(hn::Max(range.high, range.low + steps), all(255));
    return {{high}, {hn::Min(range.low, high - steps)}};
}

/// Fits seven steps, from high to low. Three starts are refitted, as the best line often leaves out an extreme.
/// A value of 0 or 255 stays exactly that.
HWY_INLINE StoredLine<1> fit_channel(Planes<1> plane, const Range& range) {
    const Float steps = all(7);
    const Moments<1> moments = block_moments(plane);
    const Line<1> full = falling_line(range, steps);
    const Mask free_top = range.high < all(255);
    const Mask free_bottom = range.low > all(0);
    const Float inset = hn::Round((range.high - range.low) * all(0.06F));

    StoredLine<1> best{full, all(1e9F)};
    const auto refit = [&](Float top, Float bottom) HWY_ATTR {
        const Plane indices = nearest_indices<1, 1>(plane, whole_block, {{{{top}, {bottom}}}}, EvenIndices{steps});
        const IdealLine<1> ideal = ideal_line(moments, sum_indices(plane, whole_block, indices)[0], steps);
        const Float low = hn::IfThenElseZero(free_bottom, hn::Clamp(hn::Round(ideal.line.to[0]), all(0), all(248)));
        const Float high = choose(free_top, hn::Clamp(hn::Round(ideal.line.from[0]), low + steps, all(255)), all(255));
        keep_better(best, {{{high}, {low}}, ideal.error + ideal.cost(0, high, low)});
    };
    refit(full.from[0], full.to[0]);
    refit(full.from[0] - inset, full.to[0]);
    refit(full.from[0], full.to[0] + inset);
    return best;
}

/// A decoder takes 7 steps if the first endpoint is the greater. If not it takes 5, and codes 6 and 7 are 0 and 255.
HWY_NOINLINE HalfBlock encode_channel(const Plane& values) {
    const Planes<1> plane(&values, 1);
    const Range range = range_of(values);
    const Mask flat = range.low == range.high;
    const HalfBlock constant{to_word(range.low * all(257)), word(0)};
    if (hn::AllTrue(floats, flat)) return constant;

    const StoredLine<1> seven = fit_channel(plane, range);
    Plane codes;
    Plane indices = nearest_indices<1, 1>(plane, whole_block, {seven.line}, EvenIndices{all(7)});
    for (int i = 0; i < block_pixels; ++i) codes[i] = code_of(indices[i], all(7));
    const HalfBlock block = choose_half(flat, constant, pack_channel(seven.line.from[0], seven.line.to[0], codes));

    const Mask has_extremes = hn::AndNot(flat, hn::Or(range.low == all(0), range.high == all(255)));
    if (!any(has_extremes)) return block;

    Range inner{all(255), all(0)};
    for (const Float& value : values) {
        inner.low = hn::MaskedMinOr(inner.low, value > all(0), inner.low, value);
        inner.high = hn::MaskedMaxOr(inner.high, value < all(255), inner.high, value);
    }
    const Line<1> five = falling_line(inner, all(5));
    const Float step = (five.from[0] - five.to[0]) * all(0.2F);
    indices = nearest_indices<1, 1>(plane, whole_block, {{{five.to, five.from}}}, EvenIndices{all(5)});
    Float error = all(0);
    for (int i = 0; i < block_pixels; ++i) {
        const Mask empty = values[i] == all(0);
        const Mask extreme = hn::Or(empty, values[i] == all(255));
        const Float miss = hn::IfThenZeroElse(extreme, five.to[0] + indices[i] * step - values[i]);
        error += miss * miss;
        codes[i] = choose(extreme, choose(empty, 6, 7), code_of(indices[i], all(5)));
    }
    return choose_half(hn::And(has_extremes, error < seven.error), pack_channel(five.to[0], five.from[0], codes),
                       block);
}

HWY_INLINE void store(const BlockRow& row, int first, const HalfBlock& block) {
    hn::StoreInterleaved2(block[0], block[1], words, row.output + first * 2);
}

HWY_INLINE void store(const BlockRow& row, int first, const HalfBlock& front, const HalfBlock& back) {
    hn::StoreInterleaved4(front[0], front[1], back[0], back[1], words, row.output + first * 4);
}

}  // namespace

void bc1_row(const BlockRow& row, int least_alpha) {
    for (int first = 0; first < row.blocks; first += lanes) {
        const auto planes = load_blocks<4>(row, first);
        const Planes<3> colors = Planes<4>(planes).first<3>();
        const Float least = all(static_cast<float>(least_alpha));
        HalfBlock block = encode_colors(colors, whole_block);
        if (const Mask has_holes = range_of(planes[3]).low < least; any(has_holes)) {
            Subsets<2> holes;
            for (int i = 0; i < block_pixels; ++i) holes.later[0][i] = planes[3][i] < least;
            block = choose_half(has_holes, encode_colors(colors, holes), block);
        }
        store(row, first, block);
    }
}

void bc3_row(const BlockRow& row) {
    for (int first = 0; first < row.blocks; first += lanes) {
        const auto planes = load_blocks<4>(row, first);
        store(row, first, encode_channel(planes[3]), encode_colors(Planes<4>(planes).first<3>(), whole_block));
    }
}

void bc4_row(const BlockRow& row) {
    for (int first = 0; first < row.blocks; first += lanes) {
        store(row, first, encode_channel(load_blocks<1>(row, first)[0]));
    }
}

void bc5_row(const BlockRow& row) {
    for (int first = 0; first < row.blocks; first += lanes) {
        const auto planes = load_blocks<2>(row, first);
        store(row, first, encode_channel(planes[0]), encode_channel(planes[1]));
    }
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {

HWY_EXPORT(bc1_row);
HWY_EXPORT(bc3_row);
HWY_EXPORT(bc4_row);
HWY_EXPORT(bc5_row);

void encode_bc1(const BlockRow& row, int least_alpha) { HWY_DYNAMIC_DISPATCH(bc1_row)(row, least_alpha); }
void encode_bc3(const BlockRow& row) { HWY_DYNAMIC_DISPATCH(bc3_row)(row); }
void encode_bc4(const BlockRow& row) { HWY_DYNAMIC_DISPATCH(bc4_row)(row); }
void encode_bc5(const BlockRow& row) { HWY_DYNAMIC_DISPATCH(bc5_row)(row); }

}  // namespace tw::blocks
#endif
