// Works out the hints that let a transcoder turn a UASTC block into BC1, ETC1 and ETC2 quickly.

#include "blocks/astc_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/uastc_hints.cpp"
#include <hwy/foreach_target.h>

#include "blocks/astc_precision-inl.hpp"
#include "blocks/etc_hints-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {
namespace {

constexpr auto second_subsets = [] {
    std::array<std::uint32_t, astc::first_astc_pattern> table{};
    for (int pattern = 0; pattern < astc::first_astc_pattern; ++pattern)
        table[pattern] = astc::patterns[pattern].members(1);
    return table;
}();

/// A bit for each mode that passes a test.
constexpr std::uint32_t modes_where(auto test) {
    std::uint32_t set = 0;
    for (int m = 0; m < astc::uastc_modes; ++m) set |= static_cast<std::uint32_t>(test(astc::modes[m])) << m;
    return set;
}

constexpr std::uint32_t split_modes = modes_where([](const astc::Mode& mode) { return mode.subsets > 1; });
constexpr std::uint32_t two_plane_modes = modes_where([](const astc::Mode& mode) { return mode.planes > 1; });
constexpr std::uint32_t alpha_modes = modes_where([](const astc::Mode& mode) { return mode.has_alpha(); });
constexpr std::uint32_t all_hint_modes = modes_where([](const astc::Mode& mode) { return mode.has_all_hints(); });

HWY_INLINE Word byte_of(Word value, int place) { return hn::ShiftRightSame(value, 8 * place) & word(255); }

/// Fitted blocks, as a transcoder sees them.
struct Decoded {
    Word mode;
    Float steps;
    Line<3> first_line;
    Plane first_indices;
    Mask one_color_line;  ///< `first_line` and `first_indices` give every pixel's colour.
    std::array<Plane, 4> planes;

    HWY_INLINE Mask is_among(std::uint32_t modes) const { return has_bit(word(modes) >> mode, 0); }

    HWY_INLINE explicit Decoded(const std::uint32_t* blocks) {
        const auto starts = hn::Iota(integers, 0) * hn::Set(integers, astc::block_words);
        const auto load = [&](std::size_t place) HWY_ATTR { return hn::GatherIndex(words, blocks + place, starts); };
        const Word header = load(0);
        mode = byte_of(header, 0);
        const AstcPrecision precision = astc_precision(mode);
        steps = precision.steps;
        const Word members =
            choose(is_among(split_modes), look_up(second_subsets, hn::ShiftRight<16>(header)), word(0));
        const Float apart = choose(is_among(two_plane_modes), to_float(byte_of(header, 1)), all(3));
        one_color_line = hn::AndNot(is_among(split_modes), apart == all(3));

        std::array<Plane, 2> weights;
        const Float per_radix = all(1) / (steps + all(1));
        for (int y = 0; y < 4; ++y) {
            const Word line = load(astc::indices_word + y);
            for (int x = 0; x < 4; ++x) {
                const Word both = byte_of(line, x);
                const int i = 4 * y + x;
                first_indices[i] = to_float(both & to_word(steps));
                weights[0][i] = precision.weight(first_indices[i]);
                weights[1][i] = choose(is_among(two_plane_modes),
                                       precision.weight(hn::Floor(to_float(both) * per_radix)), weights[0][i]);
            }
        }
        std::array<Word, 4> ends;
        for (std::size_t k = 0; k < ends.size(); ++k) ends[k] = load(astc::endpoints_word + k);
        for (int c = 0; c < 4; ++c) {
            const auto end = [&](int k) HWY_ATTR { return to_float(byte_of(ends[k], c)); };
            if (c < 3) first_line.from[c] = end(0);
            if (c < 3) first_line.to[c] = end(1);
            for (int i = 0; i < block_pixels; ++i) {
                const Mask second = has_bit(members, i);
                const Float weight = choose(apart == all(static_cast<float>(c)), weights[1][i], weights[0][i]);
                const Float mixed = hn::MulAdd(weight, choose(second, end(3) - end(2), end(1) - end(0)),
                                               choose(second, end(2), end(0)) * all(64));
                planes[c][i] = hn::Floor(hn::MulAdd(mixed, all(257.0F / 16384), all(32.0F / 16384)));
            }
        }
    }
};

/// Bit 0 tells a transcoder to take the block's line and indices for BC1 as they are. Bit 1 tells it to fit a line to
/// those indices. Without either it starts afresh, which is slower and, for a block of one line, hardly better.
HWY_INLINE Word bc1_hints(Planes<3> source, const Decoded& block) {
    if (!any(block.one_color_line)) return word(0);
    const Float steps = all(3);
    const Float scale = steps / block.steps;
    Plane indices;
    for (int i = 0; i < block_pixels; ++i) indices[i] = hn::Round(block.first_indices[i] * scale);
    const IdealLine<3> ideal = ideal_line(block_moments(source), sum_indices(source, whole_block, indices)[0], steps);
    Float as_is = ideal.error;
    Float refitted = ideal.error;
    for (std::size_t c = 0; c < 3; ++c) {
        const Grid grid = grid_of(c == 1 ? 6 : 5);
        const auto cost = [&](const Line<3>& line) HWY_ATTR {
            return ideal.cost(c, grid.nearest(line.from[c], all(0)), grid.nearest(line.to[c], all(0)));
        };
        as_is += cost(block.first_line);
        refitted += cost(ideal.line);
    }
    // On a line that is short beside BC1's grid, rounding moves the ends so far that the indices must be found anew.
    const Mask takes_line = hn::And(as_is < refitted * all(1.05F), as_is < ideal.error * all(1.3F));
    const Range used = range_of(indices);
    const Mask takes_indices = used.high - used.low == steps;
    return choose(hn::And(block.one_color_line, takes_indices), choose(takes_line, word(3), word(2)), word(0));
}

HWY_INLINE Word hints_of(Planes<3> source, const Decoded& block) {
    const Mask has_all = block.is_among(all_hint_modes);
    const Word bc1 = bc1_hints(source, block);
    const Word etc1 = etc1_hints(source, Planes<4>(block.planes).first<3>(), has_all);
    const Word etc2 = choose(block.is_among(alpha_modes), etc2_alpha_hint(block.planes[3]), word(0));
    return choose(has_all, bc1 | hn::ShiftLeft<2>(etc1) | hn::ShiftLeft<15>(etc2),
                  (bc1 & word(1)) | hn::ShiftLeft<1>(etc1 & word(255)) | hn::ShiftLeft<9>(etc2));
}

}  // namespace

void uastc_hints_row(const BlockRow& row) {
    for (int first = 0; first < row.blocks; first += lanes) {
        std::uint32_t* blocks = row.output + first * astc::block_words;
        const Decoded block(blocks);
        const Mask solid = block.is_among(1U << astc::solid_mode);
        Word hints = word(0);
        if (any(hn::Not(solid))) hints = hints_of(load_blocks<3>(row, first), block);
        if (any(solid)) hints = choose(solid, solid_etc1_hint(block.first_line.from), hints);
        HWY_ALIGN std::array<std::uint32_t, lanes> each;
        hn::Store(hints, words, each.data());
        for (int lane = 0; lane < lanes; ++lane) blocks[lane * astc::block_words + astc::hints_word] = each[lane];
    }
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {
HWY_EXPORT(uastc_hints_row);
}  // namespace tw::blocks

void tw::astc::add_uastc_hints(const blocks::BlockRow& row) {
    using namespace blocks;
    HWY_DYNAMIC_DISPATCH(uastc_hints_row)(row);
}
#endif
