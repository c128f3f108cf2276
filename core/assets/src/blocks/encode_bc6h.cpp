// Each block is fitted with one line and, unless that is nearly exact, with two. The smallest error in logarithms wins.
// The fit is BC7's, on a copy of the block that is scaled to span 0 to 255.

#include <algorithm>

#include "blocks/codecs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/encode_bc6h.cpp"
#include <hwy/foreach_target.h>

#include "blocks/bc6h_grid-inl.hpp"
#include "blocks/bc6h_partition-inl.hpp"
#include "blocks/bc7_fit-inl.hpp"
#include "blocks/bc7_pack-inl.hpp"
HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {
namespace {

using RgbPlanes = std::array<Plane, 3>;

/// How much one of the format's numbers grows when the light doubles.
constexpr float stop = 1024 * 64.0F / 31;

/// Each half float becomes the middle of the numbers that decode to it.
HWY_INLINE RgbPlanes load_numbers(const HalfBlockRow& row, int first) {
    const auto number = [](Word half) HWY_ATTR {
        const Word size = hn::IfThenZeroElse(hn::TestBit(half, word(0x8000)), half & word(0x7fff));
        return (hn::Min(to_float(size), all(bc6h::largest_half)) + all(0.5F)) * all(64.0F / 31);
    };
    RgbPlanes planes;
    for (int y = 0; y < 4; ++y) {
        // A pixel is two words, so a load gives pairs of pixels, from half of the blocks.
        const auto* line = reinterpret_cast<const std::uint32_t*>(row.pixels + (y * row.stride + first * 4) * 4);
        std::array<Word, 4> early;
        std::array<Word, 4> late;
        hn::LoadInterleaved4(words, line, early[0], early[1], early[2], early[3]);
        hn::LoadInterleaved4(words, line + 4 * lanes, late[0], late[1], late[2], late[3]);
        for (int x = 0; x < 4; ++x) {
            const auto part = [&](int k) HWY_ATTR {
                return x < 2 ? hn::ConcatEven(words, late[k], early[k]) : hn::ConcatOdd(words, late[k], early[k]);
            };
            const Word red_green = part(x % 2 * 2);
            planes[0][y * 4 + x] = number(red_green);
            planes[1][y * 4 + x] = number(hn::ShiftRight<16>(red_green));
            planes[2][y * 4 + x] = number(part(x % 2 * 2 + 1));
        }
    }
    return planes;
}

/// Measures errors as ratios of light. Some light is added to both sides, or next to nothing would be far from black.
class Judge {
public:
    HWY_INLINE Judge(const RgbPlanes& numbers, Float added) : added_(light(added)) {
        for (std::size_t c = 0; c < 3; ++c) {
            for (int i = 0; i < block_pixels; ++i) wanted_[c][i] = logarithm(numbers[c][i]);
        }
    }

    /// The sum of squared errors, in stops.
    template <std::size_t Count>
    HWY_INLINE Float error(const Subsets<Count>& subsets, const std::array<Line<3>, Count>& lines, const Plane& indices,
                           Float steps) const {
        std::array<std::array<Float, Count>, 3> starts;
        std::array<std::array<Float, Count>, 3> slopes;
        for (std::size_t c = 0; c < 3; ++c) {
            for (std::size_t s = 0; s < Count; ++s) {
                starts[c][s] = lines[s].from[c];
                slopes[c][s] = (lines[s].to[c] - lines[s].from[c]) * all(1.0F / 64);
            }
        }
        const Float weight_per_step = all(64) / steps;
        Color<3> errors{};
        for (int i = 0; i < block_pixels; ++i) {
            const Float weight = hn::Round(indices[i] * weight_per_step);
            for (std::size_t c = 0; c < 3; ++c) {
                const Float decoded = hn::MulAdd(weight, subsets.pick(i, slopes[c]), subsets.pick(i, starts[c]));
                const Float miss = to_float(logarithm(decoded) - wanted_[c][i]);
                errors[c] += miss * miss;
            }
        }
        return (errors[0] + errors[1] + errors[2]) * all(0x1p-46F);
    }

private:
    /// A half's bits, moved to their place in a float.
    HWY_INLINE static Float light(Float number) {
        return hn::BitCast(floats, to_word(number * all(0x1p23F / stop)) + word((127 - 15) << 23));
    }
    /// A float's bits are nearly its logarithm, with 23 of them after the point.
    HWY_INLINE Word logarithm(Float number) const { return hn::BitCast(words, light(number) + added_); }

    Float added_;
    std::array<std::array<Word, block_pixels>, 3> wanted_;
};

/// A block as whole numbers from 0 to 255, for which the sums of a fit are exact.
struct ScaledBlock {
    RgbPlanes planes;
    Color<3> origin;
    Float unit;

    /// Numbers under `floor` are raised to it, but no higher than their channel goes.
    HWY_INLINE ScaledBlock(const RgbPlanes& numbers, const std::array<Range, 3>& ranges, Float floor) : unit(all(1)) {
        for (std::size_t c = 0; c < 3; ++c) {
            origin[c] = hn::Clamp(floor, ranges[c].low, ranges[c].high);
            unit = hn::Max(unit, (ranges[c].high - origin[c]) * all(1.0F / 255));
        }
        const Float scale = all(1) / unit;
        for (std::size_t c = 0; c < 3; ++c) {
            for (int i = 0; i < block_pixels; ++i) {
                planes[c][i] = hn::Round(hn::ZeroIfNegative(numbers[c][i] - origin[c]) * scale);
            }
        }
    }

    HWY_INLINE Float number(std::size_t channel, Float scaled) const {
        return hn::Clamp(origin[channel] + scaled * unit, all(0), all(65535));
    }
    HWY_INLINE Float scaled(std::size_t channel, Float number) const {
        return hn::Round((number - origin[channel]) / unit);
    }
};

/// The best encoding of each lane's block so far.
struct Best {
    Float error;
    Float mode;
    Bc7Fields fields;  ///< The endpoints are levels.
};

/// The least-squares lines for indices that span each subset, in the format's numbers. They are turned round here if
/// their anchors need it, because the other endpoints are stored relative to the first.
template <std::size_t Count>
HWY_INLINE std::array<IdealLine<3>, Count> ideal_lines(const ScaledBlock& block, const Shape<3, Count>& shape,
                                                       Word anchors, Float steps) {
    const Planes<3> planes(block.planes);
    Plane indices = spread_indices(project(planes, shape.subsets, shape.axes), shape.subsets, EvenIndices{steps});
    const auto mirror = mirrors(indices, steps, shape.subsets, anchors);
    for (int i = 0; i < block_pixels; ++i) indices[i] = hn::AbsDiff(shape.subsets.pick(i, mirror), indices[i]);
    const auto sums = sum_indices(planes, shape.subsets, indices);
    std::array<IdealLine<3>, Count> ideals;
    for (std::size_t s = 0; s < Count; ++s) {
        ideals[s] = ideal_line(shape.moments[s], sums[s], steps);
        Line<3>& line = ideals[s].line;
        for (std::size_t c = 0; c < 3; ++c) {
            line.from[c] = block.number(c, line.from[c]);
            line.to[c] = block.number(c, line.to[c]);
        }
    }
    return ideals;
}

template <std::size_t Count>
HWY_NOINLINE void try_lines(const ScaledBlock& block, const Shape<3, Count>& shape, Word partition, const Judge& judge,
                            Mask among, Best& best) {
    const Float steps = all(Count == 1 ? 15 : 7);
    const Word anchors = Count == 1 ? word(1) : look_up(bc7_anchors<2>, partition);
    const auto ideals = ideal_lines(block, shape, anchors, steps);
    const HalfGrid grid = choose_grid(ideals);
    const auto levels = snap_levels(ideals, grid);
    std::array<Line<3>, Count> lines;
    std::array<Line<3>, Count> scaled;
    for (std::size_t s = 0; s < Count; ++s) {
        for (std::size_t c = 0; c < 3; ++c) {
            lines[s].from[c] = grid.value(levels[s].from[c]);
            lines[s].to[c] = grid.value(levels[s].to[c]);
            scaled[s].from[c] = block.scaled(c, lines[s].from[c]);
            scaled[s].to[c] = block.scaled(c, lines[s].to[c]);
        }
    }
    Plane indices = nearest_indices(Planes<3>(block.planes), shape.subsets, scaled, EvenIndices{steps});
    const Float lower_half = hn::Floor(steps * all(0.5F));
    for (int i = 0; i < block_pixels; ++i) {
        indices[i] = hn::MaskedMinOr(indices[i], has_bit(anchors, i), indices[i], lower_half);
    }

    const Float error = judge.error(shape.subsets, lines, indices, steps);
    const Mask wins = hn::And(among, error < best.error);
    if (!any(wins)) return;
    Bc7Fields fields;
    const PackedIndices packed = store_lines(fields, 0, levels, indices, steps, shape.subsets, anchors);
    const auto keep = [&](auto& kept, auto value) HWY_ATTR { kept = choose(wins, value, kept); };
    keep(best.error, error);
    keep(best.mode, grid.mode);
    keep(best.fields.partition, partition);
    keep(best.fields.indices[0].low, packed.low);
    keep(best.fields.indices[0].high, packed.high);
    for (std::size_t c = 0; c < 3; ++c) {
        for (std::size_t end = 0; end < 2 * Count; ++end) {
            keep(best.fields.endpoints[c][end / 2][end % 2], fields.endpoints[c][end / 2][end % 2]);
        }
    }
}

/// Under this error, which is a 250th of a stop for each value, nothing more is tried.
constexpr float good_enough = 3.0F * block_pixels / (250 * 250);

HWY_NOINLINE void try_block(const ScaledBlock& block, const Judge& judge, Mask among, Best& best) {
    const Planes<3> planes(block.planes);
    const Shape<3, 1> whole = shape_of(planes);
    try_lines(block, whole, word(0), judge, among, best);
    among = hn::And(among, best.error > all(good_enough));
    if (!any(among)) return;
    const Word partition = best_partition(planes, whole.moments[0]);
    try_lines(block, shape_of(planes, subsets_of(bc7_partitions<2>, partition), whole.moments[0]), partition, judge,
              among, best);
}

HWY_INLINE Bc7Bits pack(const Best& best) {
    Bc7Bits blocks{};
    for (std::size_t m = 0; m < bc6h::modes.size(); ++m) {
        const Mask where = best.mode == all(static_cast<float>(m));
        if (!any(where)) continue;
        const bc6h::Mode& mode = bc6h::modes[m];
        BitWriter writer;
        writer.put(word(mode.number), mode.number_bits());
        for (const bc6h::Field& field : mode.fields()) {
            const auto& endpoints = best.fields.endpoints[field.channel];
            Word level = endpoints[field.endpoint / 2][field.endpoint % 2];
            if (field.endpoint > 0 && mode.has_differences()) level -= endpoints[0][0];
            writer.put(hn::ShiftRightSame(level, field.first_bit) & word((1U << field.bits) - 1), field.bits);
        }
        if (mode.subsets == 2) writer.put(best.fields.partition, bc6h::partition_bits);
        writer.put(best.fields.indices[0], block_pixels * mode.index_bits() - mode.subsets);
        for (std::size_t k = 0; k < blocks.size(); ++k) blocks[k] = choose(where, writer.bits()[k], blocks[k]);
    }
    return blocks;
}

}  // namespace

void bc6h_row(const HalfBlockRow& row) {
    for (int first = 0; first < row.blocks; first += lanes) {
        const RgbPlanes numbers = load_numbers(row, first);
        const std::array<Range, 3> ranges{range_of(numbers[0]), range_of(numbers[1]), range_of(numbers[2])};
        const Float darkest = hn::Min(hn::Min(ranges[0].low, ranges[1].low), ranges[2].low);
        const Float brightest = hn::Max(hn::Max(ranges[0].high, ranges[1].high), ranges[2].high);
        // Light is faint if it is under both 1/128 and a 16th of the block's brightest.
        const Float faint = hn::Clamp(brightest - all(4 * stop), all(0), all((15 - 7) * stop));
        const Judge judge(numbers, faint);
        Best best{.error = all(1e30F)};
        try_block(ScaledBlock(numbers, ranges, all(0)), judge, everywhere(true), best);

        // Black is many stops under faint light. Lines that need not reach it serve the other pixels better.
        const Float floor = faint - all(2.5F * stop);
        const Mask among = hn::And(darkest<floor, best.error> all(good_enough));
        if (any(among)) try_block(ScaledBlock(numbers, ranges, floor), judge, among, best);

        const Bc7Bits bits = pack(best);
        hn::StoreInterleaved4(bits[0], bits[1], bits[2], bits[3], words, row.output + first * 4);
    }
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {

HWY_EXPORT(bc6h_row);

void encode_bc6h(const HalfBlockRow& row) { HWY_DYNAMIC_DISPATCH(bc6h_row)(row); }

}  // namespace tw::blocks
#endif
