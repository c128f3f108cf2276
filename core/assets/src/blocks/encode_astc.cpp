// One fit serves ASTC and UASTC. As in BC7, the modes fall into three families: one line, a line and a separate
// channel, and a line for each of two subsets. A block's statistics predict the best of each family, and the smallest
// true error wins.

#include <cstring>
#include <vector>

#include "blocks/astc_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/encode_astc.cpp"
#include <hwy/foreach_target.h>

#include "blocks/astc_choice-inl.hpp"
#include "blocks/cutout-inl.hpp"
#include "blocks/partition-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {
namespace {

using Best = BestEncoding<astc::block_words>;

/// The first `Size` patterns.
template <std::size_t Size>
constexpr PartitionTable<2, Size> partitions([](int number, std::size_t subset) {
    return astc::patterns[number].members(subset);
});

/// Which patterns a search goes through.
enum class Search { common, all };

/// Makes a fit the best encoding of some lanes. Without a fourth channel, the lines are opaque.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE void store(const Choice& choice, const std::array<Line<Channels>, Count>& lines, const Plane& indices,
                      Mask where, Best& best) {
    const auto put = [&](std::size_t place, Word value)
                         HWY_ATTR { best.bits[place] = choose(where, value, best.bits[place]); };
    const auto bytes = [](const Float* values, std::size_t count) HWY_ATTR {
        const Float three = hn::MulAdd(hn::MulAdd(values[2], all(256), values[1]), all(256), values[0]);
        return to_word(three) | hn::ShiftLeft<24>(count == 4 ? to_word(values[3]) : word(255));
    };
    put(0, choice.mode | hn::ShiftLeft<8>(choice.channel) | hn::ShiftLeft<16>(choice.pattern));
    for (std::size_t s = 0; s < Count; ++s) {
        put(astc::endpoints_word + 2 * s, bytes(lines[s].from.data(), Channels));
        put(astc::endpoints_word + 2 * s + 1, bytes(lines[s].to.data(), Channels));
    }
    for (std::size_t y = 0; y < 4; ++y) put(astc::indices_word + y, bytes(&indices[4 * y], 4));
}

void fit_solid(const RgbaPlanes& planes, Best& best) {
    const Color<4> color{planes[0][0], planes[1][0], planes[2][0], planes[3][0]};
    store<4, 1>({.mode = word(astc::solid_mode)}, {{{color, color}}}, {}, best.accept(everywhere(true), all(0)), best);
}

/// Fits the blocks of one kind. With three channels, they are opaque.
template <std::size_t Channels, LastChannel Last = LastChannel::any>
class Fitter {
public:
    HWY_INLINE Fitter(const RgbaPlanes& rgba, ModeRules rules, Best& best)
        : planes_(Planes<4>(rgba).first<Channels>()),
          block_(shape_of(planes_)),
          grey_(is_grey(block_.moments[0])),
          rules_(rules),
          best_(best) {}

    HWY_NOINLINE void try_one_line() {
        try_shape(predict_mode<Channels, 1, 1>(layout_of(block_), rules_), block_, everywhere(true));
    }

    /// Only a line's last channel can be pinned, so pinned alpha is always the one apart.
    HWY_NOINLINE void try_separate_channel() {
        const auto scatter = scatter_of(block_.moments[0]);
        Layout layout = layout_of(block_);
        Choice choice{};
        for (std::size_t apart = Last == LastChannel::pinned_alpha ? 3 : 0; apart < Channels; ++apart) {
            const auto axis = main_axis(without_channel(scatter, apart));
            layout.channel = word(apart);
            layout.along = axis.along + scatter[apart][apart];
            layout.across = axis.across;
            choice.consider(predict_mode<Channels, 1, 2>(layout, rules_));
        }
        const Mask among = best_.worth_trying(choice.error, 1.2F);
        if (any(among)) try_two_planes(choice, among);
    }

    /// Of the partitions, one splits the block best along its main axis, and one across it.
    template <Search How>
    HWY_NOINLINE void try_subsets() {
        Choice choice{};
        for (const Axis<Channels>& axis : {block_.axes[0], second_axis(block_)}) {
            consider_split(project<Channels, 1>(planes_, whole_block, {axis}), How, choice);
        }
        const Mask among = best_.worth_trying(choice.error, 1.2F);
        if (any(among)) try_shape(choice, split(choice.pattern), among);
    }

    /// Parts clear pixels from opaque ones. Pinned alpha favours that more than a block's statistics show.
    HWY_NOINLINE void try_alpha_split() {
        Choice choice{};
        consider_split(alpha_sides(planes_[3]), Search::all, choice);
        try_shape(choice, split(choice.pattern), everywhere(true));
    }

private:
    template <std::size_t Count>
    HWY_INLINE Layout layout_of(const Shape<Channels, Count>& shape, Word pattern = word(0)) const {
        Layout layout{
            .pattern = pattern, .along = shape.along, .across = shape.across, .across_hues = all(0), .is_grey = grey_};
        if constexpr (Channels == 4) {
            for (const Moments<4>& moments : shape.moments) layout.across_hues += hue_spread(moments);
        }
        return layout;
    }

    HWY_INLINE Shape<Channels, 2> split(Word pattern) const {
        return shape_of(planes_, subsets_of(partitions<astc::first_triple_pattern>, pattern), block_.moments[0]);
    }

    HWY_NOINLINE void consider_split(const Plane& values, Search search, Choice& choice) const {
        Word pattern;
        if (rules_.only_uastc || search == Search::common) {
            // UASTC's mode 7 has more patterns, but loses much on its way to BC7.
            best_split<partitions<astc::first_mode_7_pattern>>(values, pattern);
        } else {
            best_split<partitions<astc::first_triple_pattern>>(values, pattern);
        }
        choice.consider(predict_mode<Channels, 2, 1>(layout_of(split(pattern), pattern), rules_));
    }

    template <std::size_t Count>
    HWY_INLINE void try_shape(const Choice& choice, const Shape<Channels, Count>& shape, Mask among) {
        const auto fit = fit_shape<Last>(planes_, shape, astc_precision(choice.mode));
        const Mask wins = best_.accept(among, fit.error);
        if (any(wins)) store(choice, fit.lines, fit.indices, wins, best_);
    }

    HWY_INLINE void try_two_planes(const Choice& choice, Mask among) {
        constexpr std::size_t last = Channels - 1;
        const Float channel = to_float(choice.channel);
        const auto traded = with_channel_last(planes_, channel);
        const Planes<last> rest = Planes<Channels>(traded).template first<last>();
        const Planes<1> single = Planes<Channels>(traded).template last<1>();
        const AstcPrecision precision = astc_precision(choice.mode);
        const auto first = fit_lines(rest, shape_of(rest), precision);
        const auto second = fit_shape<Last>(single, shape_of(single), precision);
        const Mask wins = best_.accept(among, first.error + second.error);
        if (!any(wins)) return;

        const auto trade_back = [&](const Color<last>& others, Float apart) HWY_ATTR {
            Color<Channels> color;
            color[last] = apart;
            for (std::size_t c = 0; c < last; ++c) {
                const Mask trades = channel == all(static_cast<float>(c));
                color[c] = choose(trades, apart, others[c]);
                color[last] = choose(trades, others[c], color[last]);
            }
            return color;
        };
        const Line<Channels> line{trade_back(first.lines[0].from, second.lines[0].from[0]),
                                  trade_back(first.lines[0].to, second.lines[0].to[0])};
        Plane indices;
        for (int i = 0; i < block_pixels; ++i) {
            indices[i] = hn::MulAdd(second.indices[i], precision.steps + all(1), first.indices[i]);
        }
        store<Channels, 1>(choice, {line}, indices, wins, best_);
    }

    Planes<Channels> planes_;
    Shape<Channels, 1> block_;
    Mask grey_;
    ModeRules rules_;
    Best& best_;
};

/// Blocks whose errors, as sums of squares, are under these skip a search for a partition.
struct GoodEnough {
    float for_common;
    float for_all;
};

template <std::size_t Channels, LastChannel Last = LastChannel::any>
void fit_kind(RowEncoder<astc::block_words>& encoder, BlockKind kind, bool universal, GoodEnough good_enough) {
    using Kind = Fitter<Channels, Last>;
    const auto run = [&](float over, ModeRules rules, std::initializer_list<void (Kind::*)()> attempts) HWY_ATTR {
        const auto on_group = [&](const RgbaPlanes& rgba, Best& best) HWY_ATTR {
            Kind fitter(rgba, rules, best);
            for (const auto attempt : attempts) (fitter.*attempt)();
        };
        encoder.run(on_group, kind, over, rules.spacing == Spacing::at_ends);
    };
    const ModeRules usual{.only_uastc = universal};
    const ModeRules drawn{.only_uastc = universal, .spacing = Spacing::at_ends};
    run(0, usual, {&Kind::try_one_line, &Kind::try_separate_channel});
    run(16, drawn, {&Kind::try_one_line, &Kind::try_separate_channel});
    run(100, drawn, {&Kind::template try_subsets<Search::all>});
    run(good_enough.for_common, usual, {&Kind::template try_subsets<Search::common>});
    if (!universal) {
        // Of the modes with two planes, UASTC's are those with four indices.
        run(good_enough.for_all, {.only_uastc = true, .spacing = Spacing::near_indices}, {&Kind::try_separate_channel});
        run(good_enough.for_all, usual, {&Kind::template try_subsets<Search::all>});
    }
    if constexpr (Last == LastChannel::pinned_alpha) run(300, usual, {&Kind::try_alpha_split});
}

}  // namespace

/// The row's output takes an `astc::Block` for each block. If `universal`, only the modes of UASTC are used.
void fit_astc_row(const BlockRow& row, bool pin_alpha, bool universal) {
    RowEncoder<astc::block_words> encoder(row, pin_alpha);
    encoder.run(fit_solid, solid);
    fit_kind<3>(encoder, opaque_grey, universal, {16, 2000});
    fit_kind<3>(encoder, opaque_color, universal, {200, 2000});
    fit_kind<4>(encoder, translucent, universal, {32, 100});
    fit_kind<4, LastChannel::pinned_alpha>(encoder, cutout, universal, {32, 100});
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {
namespace {

HWY_EXPORT(fit_astc_row);

void encode(const BlockRow& row, bool pin_alpha, bool universal) {
    std::vector<std::uint32_t> fitted((row.blocks + group_blocks) * astc::block_words);
    BlockRow to_fit = row;
    to_fit.output = fitted.data();
    HWY_DYNAMIC_DISPATCH(fit_astc_row)(to_fit, pin_alpha, universal);
    if (universal) astc::add_uastc_hints(to_fit);
    for (std::ptrdiff_t number = 0; number < row.blocks; ++number) {
        astc::Block block;
        std::memcpy(&block, &fitted[number * astc::block_words], sizeof block);
        const BlockBits bits = universal ? astc::pack_uastc(block) : astc::pack_astc(block);
        std::memcpy(row.output + 4 * number, bits.data(), sizeof bits);
    }
}

}  // namespace

void encode_astc(const BlockRow& row, bool pin_alpha) { encode(row, pin_alpha, false); }

void encode_uastc(const BlockRow& row, bool pin_alpha) { encode(row, pin_alpha, true); }

}  // namespace tw::blocks
#endif
