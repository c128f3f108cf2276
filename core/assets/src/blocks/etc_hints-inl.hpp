// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_ETC_HINTS) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_ETC_HINTS
#undef TICKWORK_BLOCKS_ETC_HINTS
#else
#define TICKWORK_BLOCKS_ETC_HINTS
#endif

#include <algorithm>

#include "blocks/statistics-inl.hpp"

// A transcoder makes ETC blocks from UASTC without a search: it decodes the pixels, and the block's hints name the
// settings to use for them. Here is that search. It follows what the transcoder will do with the decoded pixels, and
// judges the result against the source.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// ETC1 adds one of four amounts to all channels of a base colour: these two of some table, or their negatives.
inline constexpr std::array<std::array<float, 2>, 8> etc1_tables{
    {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}};

/// Keeps, for each lane, the hint with the smallest error.
struct BestHint {
    Word hint = word(0);
    Float error = all(1e30F);

    HWY_INLINE void consider(Word other, Float its_error) {
        hint = choose(its_error < error, other, hint);
        error = hn::Min(error, its_error);
    }
};

HWY_INLINE Float to_byte(Float value) { return hn::Clamp(value, all(0), all(255)); }

/// A block of one colour has its whole ETC1 block as the hint: differential, a table, one amount and a base.
HWY_INLINE Word solid_etc1_hint(const Color<3>& color) {
    BestHint best{};
    for (std::uint32_t choice = 0; choice < 32; ++choice) {
        const auto& [small, large] = etc1_tables[choice % 8];
        const Float amount = all(std::array{-large, -small, small, large}[choice / 8]);
        Float levels = all(0);
        Float error = all(0);
        for (int c = 2; c >= 0; --c) {
            const Float level = hn::Clamp(hn::Round((color[c] - amount) * all(31.0F / 255)), all(0), all(31));
            const Float miss = to_byte(hn::Floor(level * all(8.25F)) + amount) - color[c];
            levels = hn::MulAdd(levels, all(32), level);
            error = hn::MulAdd(miss, miss, error);
        }
        best.consider(word(1 | choice << 1) | hn::ShiftLeft<6>(to_word(levels)), error);
    }
    return best.hint;
}

/// A bias moves each channel of the two base colours by up to a level.
struct Etc1Bias {
    std::uint32_t code;
    std::array<std::array<int, 3>, 2> moves;
};

/// All but code 10, which moves everything down by two levels. The first moves nothing.
inline constexpr auto etc1_biases = [] {
    std::array<Etc1Bias, 31> biases{{
        {13, {}},
        {2, {{{-1, 0, 0}, {}}}},
        {5, {{{0, -1, 0}, {}}}},
        {6, {{{0, 0, -1}, {}}}},
        {7, {{{1, 0, 0}, {}}}},
        {11, {{{0, 1, 0}, {}}}},
        {15, {{{0, 0, 1}, {}}}},
        {18, {{{}, {-1, 0, 0}}}},
        {19, {{{}, {0, -1, 0}}}},
        {20, {{{}, {0, 0, -1}}}},
        {21, {{{}, {1, 0, 0}}}},
        {24, {{{}, {0, 1, 0}}}},
        {8, {{{}, {0, 0, 1}}}},
        {27, {{{-1, -1, -1}, {}}}},
        {31, {{{1, 1, 1}, {}}}},
        {30, {{{}, {-1, -1, -1}}}},
        {29, {{{}, {1, 1, 1}}}},
        {28, {{{1, 1, 1}, {-1, -1, -1}}}},
    }};
    // The other codes spell, in base 3, one move for both colours.
    std::size_t next = 18;
    for (const int code : {0, 1, 3, 4, 9, 12, 14, 16, 17, 22, 23, 25, 26}) {
        const std::array<int, 3> move{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
        biases[next++] = {static_cast<std::uint32_t>(code), {move, move}};
    }
    return biases;
}();

/// Something for each half of a block.
using HalfColors = std::array<Color<3>, 2>;

/// The halves are the left and the right one or, flipped, the upper and the lower.
constexpr int half_pixel(bool flip, int half, int i) { return flip ? 8 * half + i : 2 * half + i % 2 + i / 2 * 4; }

HWY_INLINE HalfColors half_means(Planes<3> planes, bool flip) {
    HalfColors means{};
    for (int half = 0; half < 2; ++half) {
        for (int c = 0; c < 3; ++c) {
            for (int i = 0; i < 8; ++i) means[half][c] += planes[c][half_pixel(flip, half, i)];
            means[half][c] *= all(0.125F);
        }
    }
    return means;
}

/// The base colours that a transcoder arrives at, and the hints that lead it there.
struct Etc1Bases {
    HalfColors colors;
    Mask differential;
    Word bias;
};

/// What it costs that a base misses the mean. The amounts make up for much of a miss in brightness.
HWY_INLINE Float base_cost(const Color<3>& miss) {
    const Float sum = miss[0] + miss[1] + miss[2];
    return dot(miss, miss) - sum * sum * all(0.3F);
}

/// The bases are the decoded means, rounded, then biased. Both have 4 bits, or they have 5 and lie near each other.
HWY_INLINE Etc1Bases etc1_bases(const HalfColors& decoded, const HalfColors& source, Mask has_bias) {
    const auto level_of = [](Float mean, Float last)
                              HWY_ATTR { return hn::Floor(hn::MulAdd(mean, last, all(127.5625F)) * all(1.0F / 255)); };
    Etc1Bases bases;
    bases.differential = everywhere(true);
    for (int c = 0; c < 3; ++c) {
        const Float apart = level_of(decoded[1][c], all(31)) - level_of(decoded[0][c], all(31));
        bases.differential = hn::And(bases.differential, hn::AbsDiff(apart, all(-0.5F)) < all(4));
    }
    const Float last = choose(bases.differential, 31, 15);
    const Float gap = choose(bases.differential, 8.25F, 17);
    // Where there is a bias, a level at either end first moves in by one.
    const Float margin = choose(has_bias, 1, 0);
    HalfColors levels;
    std::array<HalfColors, 3> misses;
    for (int half = 0; half < 2; ++half) {
        for (int c = 0; c < 3; ++c) {
            levels[half][c] = hn::Clamp(level_of(decoded[half][c], last), margin, last - margin);
            for (int move = 0; move < 3; ++move) {
                misses[move][half][c] =
                    hn::Floor((levels[half][c] + all(static_cast<float>(move - 1))) * gap) - source[half][c];
            }
        }
    }
    BestHint best{};
    HWY_UNROLL(31)
    for (const auto& [code, moves] : etc1_biases) {
        Float cost = all(0);
        std::uint32_t tag = code;
        for (int half = 0; half < 2; ++half) {
            Color<3> miss;
            for (int c = 0; c < 3; ++c) {
                miss[c] = misses[moves[half][c] + 1][half][c];
                tag |= (moves[half][c] + 1) << (8 + 6 * half + 2 * c);
            }
            cost += base_cost(miss);
        }
        best.consider(word(tag), cost);
    }
    bases.bias = best.hint & word(31);
    for (int c = 0; c < 3; ++c) {
        for (int half = 0; half < 2; ++half) {
            const Float move = to_float(hn::ShiftRightSame(best.hint, 8 + 6 * half + 2 * c) & word(3)) - all(1);
            levels[half][c] += hn::IfThenElseZero(has_bias, move);
        }
        const Float near = hn::Clamp(levels[1][c], levels[0][c] - all(4), levels[0][c] + all(3));
        bases.colors[0][c] = hn::Floor(levels[0][c] * gap);
        bases.colors[1][c] = hn::Floor(choose(bases.differential, near, levels[1][c]) * gap);
    }
    return bases;
}

/// A transcoder gives each pixel the amount that is nearest by this measure, times 256.
HWY_INLINE Float etc1_luma(Float red, Float green, Float blue) {
    return hn::MulAdd(red, all(54), hn::MulAdd(green, all(183), blue * all(19)));
}

/// The best table for one half, and its error less the squares of the source's values.
HWY_INLINE BestHint etc1_table(Planes<3> source, const Plane& lumas, const Color<3>& base, bool flip, int half) {
    std::array<Float, 8> above;
    std::array<Float, 8> ideal;
    Float fixed = all(0);
    const Float base_luma = etc1_luma(base[0], base[1], base[2]);
    for (int i = 0; i < 8; ++i) {
        const int pixel = half_pixel(flip, half, i);
        Float sum = all(0);
        for (int c = 0; c < 3; ++c) {
            const Float miss = source[c][pixel] - base[c];
            sum += miss;
            fixed = hn::MulAdd(miss, miss, fixed);
        }
        above[i] = hn::AbsDiff(lumas[pixel], base_luma);
        ideal[i] = choose(lumas[pixel] < base_luma, hn::Neg(sum), sum);
    }
    BestHint best{};
    for (std::uint32_t table = 0; table < 8; ++table) {
        const auto& [small, large] = etc1_tables[table];
        Float error = fixed;
        for (int i = 0; i < 8; ++i) {
            const Float amount = choose(above[i] > all(128 * (small + large)), large, small);
            error = hn::MulAdd(amount, hn::MulSub(amount, all(3), ideal[i] + ideal[i]), error);
        }
        best.consider(word(table), error);
    }
    return best;
}

/// From the lowest bit: flip, differential, two tables and the bias.
HWY_INLINE Word etc1_hints(Planes<3> source, Planes<3> decoded, Mask has_bias) {
    Plane lumas;
    for (int i = 0; i < block_pixels; ++i) lumas[i] = etc1_luma(decoded[0][i], decoded[1][i], decoded[2][i]);
    BestHint best{};
    for (const bool flip : {false, true}) {
        const Etc1Bases bases = etc1_bases(half_means(decoded, flip), half_means(source, flip), has_bias);
        Word hints = choose(bases.differential, word(2), word(0)) | word(flip ? 1 : 0) | hn::ShiftLeft<8>(bases.bias);
        Float error = all(0);
        for (int half = 0; half < 2; ++half) {
            const BestHint table = etc1_table(source, lumas, bases.colors[half], flip, half);
            hints |= hn::ShiftLeftSame(table.hint, 2 + 3 * half);
            error += table.error;
        }
        best.consider(hints, error);
    }
    return best.hint;
}

/// ETC2's alpha is a centre plus a multiple of one of these four, or of their complements (-1 minus each).
struct AlphaTable {
    std::uint32_t number;
    std::array<float, 4> amounts;
};

/// Those of the sixteen tables that differ most.
inline constexpr std::array<AlphaTable, 6> alpha_tables{{{13, {0, 1, 2, 9}},
                                                         {0, {2, 5, 8, 14}},
                                                         {2, {1, 4, 7, 12}},
                                                         {4, {2, 5, 7, 11}},
                                                         {11, {1, 4, 6, 9}},
                                                         {14, {3, 5, 7, 8}}}};

/// A table in the low four bits, and a multiplier above them. An alpha of 0 or 255 stays so.
HWY_INLINE Word etc2_alpha_hint(const Plane& alpha) {
    const auto [low, high] = range_of(alpha);
    // A transcoder needs no hint for one value, but takes a hint of 0 to mean opaque.
    const Word any_hint = word(1 << 4 | 13);
    if (!any(low < high)) return any_hint;
    BestHint best{};
    for (const auto& [number, amounts] : alpha_tables) {
        const float span = 2 * amounts[3] + 1;
        const Float centre = hn::Round(low + (high - low) * all((amounts[3] + 1) / span));
        for (const float extra : {0.0F, 1.0F}) {
            const Float multiplier = hn::Clamp(hn::Floor((high - low) * all(1 / span)) + all(extra), all(1), all(15));
            std::array<Float, 8> values;
            for (int k = 0; k < 4; ++k) {
                values[k] = to_byte(hn::MulAdd(multiplier, all(amounts[k]), centre));
                values[4 + k] = to_byte(hn::MulAdd(multiplier, all(-1 - amounts[k]), centre));
            }
            const Mask loses_pin =
                hn::Or(hn::And(low == all(0), values[7] > low), hn::And(high == all(255), values[3] < high));
            Float error = choose(loses_pin, 2e6F, 0);
            for (const Float& value : alpha) {
                Float miss = hn::AbsDiff(value, values[0]);
                for (int k = 1; k < 8; ++k) miss = hn::Min(miss, hn::AbsDiff(value, values[k]));
                error = hn::MulAdd(miss, miss, error);
            }
            best.consider(word(number) | hn::ShiftLeft<4>(to_word(multiplier)), error);
        }
    }
    return choose(low < high, best.hint, any_hint);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
