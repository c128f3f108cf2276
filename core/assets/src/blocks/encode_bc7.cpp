// BC7's modes fall into three families: one line, a line and a separate channel, and a line for each of several
// subsets. A block's statistics predict the best mode, channel and partition within a family. Each family's one
// candidate is then fitted, and the smallest true error wins.

#include "blocks/codecs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/encode_bc7.cpp"
#include <hwy/foreach_target.h>

#include "blocks/bc7_fit-inl.hpp"
#include "blocks/bc7_pack-inl.hpp"
#include "blocks/bc7_partition-inl.hpp"
#include "blocks/cutout-inl.hpp"
#include "blocks/row_encoder-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {
namespace {

using Best = BestEncoding<4>;

/// Mode 5 holds any one colour exactly, a third of the way between the endpoints on either side of it.
void encode_solid(const RgbaPlanes& planes, Best& best) {
    const Grid grid = grid_of(bc7::modes[5].color_bits);
    Bc7Fields fields;
    for (int c = 0; c < 3; ++c) {
        const Float value = planes[c][0];
        const Float from = grid.nearest(value, all(0));
        const Float to = grid.nearest(value + (value - from) * all(1.5F), all(0));
        fields.endpoints[c][0] = {to_word(from), to_word(to)};
    }
    fields.endpoints[3][0].fill(to_word(planes[3][0]));
    fields.rotation = word(0);
    constexpr std::uint32_t every_index_1 = 0x2aaaaaab;
    fields.indices = {{{word(every_index_1), word(0)}, {word(0), word(0)}}};
    pack_mode<5>(fields, best.accept(everywhere(true), all(0)), best.bits);
}

/// Mode 6: one line with 16 points.
template <LastChannel Last, std::size_t Channels>
HWY_INLINE void try_one_line(Planes<Channels> planes, const Shape<Channels, 1>& block, Best& best) {
    Precision precision = precision_of(bc7::modes[6]);
    precision.odd_parity = everywhere(Channels == 3);
    const auto fit = fit_shape<Last>(planes, block, precision);
    Bc7Fields fields;
    fields.endpoints[3][0].fill(word(255));
    fields.indices[0] = store_lines(fields, 0, fit.lines, fit.indices, precision.steps, whole_block, word(1));
    pack_mode<6>(fields, best.accept(everywhere(true), fit.error), best.bits);
}

/// Mode 5, mode 4, and mode 4 with its indices swapped: the precision of the colour, and of the separate channel.
HWY_INLINE std::array<std::array<Precision, 2>, 3> separate_variants() {
    return {{{precision_of(2, 7), precision_of(2, 8)},
             {precision_of(2, 5), precision_of(3, 6)},
             {precision_of(3, 5), precision_of(2, 6)}}};
}

struct Separation {
    Float channel;
    Float variant;
    Float expected_error;
};

/// Only a line's last channel can be pinned, so pinned alpha is always the one apart.
template <LastChannel Last, std::size_t Channels>
HWY_INLINE Separation predict_separation(const Matrix<Channels>& scatter) {
    const auto variants = separate_variants();
    Separation best{all(0), all(0), all(no_error_yet)};
    for (std::size_t apart = Last == LastChannel::pinned_alpha ? 3 : 0; apart < Channels; ++apart) {
        const auto axis = main_axis(without_channel(scatter, apart));
        for (std::size_t v = 0; v < variants.size(); ++v) {
            const Float error = axis.across + rounding_error(variants[v][0], axis.along, Channels - 1) +
                                rounding_error(variants[v][1], scatter[apart][apart], 1);
            const Mask better = error < best.expected_error;
            best = {choose(better, all(static_cast<float>(apart)), best.channel),
                    choose(better, all(static_cast<float>(v)), best.variant), hn::Min(best.expected_error, error)};
        }
    }
    return best;
}

/// Modes 4 and 5: one channel trades places with alpha, and has indices of its own.
template <LastChannel Last>
HWY_NOINLINE void try_separate_channel(const RgbaPlanes& planes, const Separation& separation, Best& best) {
    const auto [channel, variant, expected_error] = separation;
    const Mask among = best.worth_trying(expected_error, 0.7F);
    if (!any(among)) return;

    const RgbaPlanes rotated = with_channel_last<4>(planes, channel);
    const Mask mode_5 = variant == all(0);
    const Mask swap = variant == all(2);
    const auto variants = separate_variants();
    const auto chosen = [&](int part) HWY_ATTR {
        return choose_precision(mode_5, variants[0][part],
                                choose_precision(swap, variants[2][part], variants[1][part]));
    };
    const Precision color_precision = chosen(0);
    const Precision channel_precision = chosen(1);
    const Planes<3> colors = Planes<4>(rotated).first<3>();
    const Planes<1> single = Planes<4>(rotated).last<1>();
    const auto color_fit = fit_lines(colors, shape_of(colors), color_precision);
    const auto channel_fit = fit_shape<Last>(single, shape_of(single), channel_precision);
    const Mask wins = best.accept(among, color_fit.error + channel_fit.error);
    if (!any(wins)) return;

    Bc7Fields fields;
    fields.rotation = (to_word(channel) + word(1)) & word(3);
    fields.swap = choose(swap, word(1), word(0));
    const std::array<PackedIndices, 2> indices{
        store_lines(fields, 0, color_fit.lines, color_fit.indices, color_precision.steps, whole_block, word(1)),
        store_lines(fields, 3, channel_fit.lines, channel_fit.indices, channel_precision.steps, whole_block, word(1))};
    for (int k = 0; k < 2; ++k) {
        fields.indices[k] = {choose(swap, indices[1 - k].low, indices[k].low),
                             choose(swap, indices[1 - k].high, indices[k].high)};
    }
    pack_mode<5>(fields, hn::And(mode_5, wins), best.bits);
    pack_mode<4>(fields, hn::AndNot(mode_5, wins), best.bits);
}

/// The modes with one subset. With three channels, the blocks are opaque.
template <std::size_t Channels, LastChannel Last = LastChannel::any>
void try_whole_block(const RgbaPlanes& rgba, Best& best) {
    const Planes<Channels> planes = Planes<4>(rgba).first<Channels>();
    const Shape<Channels, 1> block = shape_of(planes);
    try_one_line<Last>(planes, block, best);
    try_separate_channel<Last>(rgba, predict_separation<Last>(scatter_of(block.moments[0])), best);
}

/// Fits a partition in mode `Fine` or, in the lanes of `use_smooth`, in mode `Smooth`.
template <int Fine, int Smooth, LastChannel Last, std::size_t Channels>
HWY_INLINE void try_partition(Planes<Channels> planes, const Moments<Channels>& block, Word partition, Mask use_smooth,
                              Mask among, Best& best) {
    constexpr std::size_t count = bc7::modes[Fine].subsets;
    const auto shape = shape_of(planes, subsets_of(bc7_partitions<count>, partition), block);
    const Precision precision =
        choose_precision(use_smooth, precision_of(bc7::modes[Smooth]), precision_of(bc7::modes[Fine]));
    const auto fit = fit_shape<Last>(planes, shape, precision);
    const Mask wins = best.accept(among, fit.error);
    if (!any(wins)) return;

    Bc7Fields fields;
    fields.partition = partition;
    fields.indices[0] = store_lines(fields, 0, fit.lines, fit.indices, precision.steps, shape.subsets,
                                    look_up(bc7_anchors<count>, partition));
    pack_mode<Fine>(fields, hn::AndNot(use_smooth, wins), best.bits);
    if constexpr (Smooth != Fine) pack_mode<Smooth>(fields, hn::And(use_smooth, wins), best.bits);
}

/// Two modes with the same number of subsets, of which `Fine` has the finer endpoints and `Smooth` the finer indices.
/// Of the partitions, one splits the block best along its main axis, and one across it.
template <std::size_t Channels, int Fine, int Smooth, LastChannel Last = LastChannel::any>
void try_subsets(const RgbaPlanes& rgba, Best& best) {
    constexpr std::size_t count = bc7::modes[Fine].subsets;
    const Planes<Channels> planes = Planes<4>(rgba).first<Channels>();
    const Shape<Channels, 1> block = shape_of(planes);
    const Precision fine = precision_of(bc7::modes[Fine]);
    const Precision smooth = precision_of(bc7::modes[Smooth]);

    Float expected = all(no_error_yet);
    Word partition = word(0);
    Mask use_smooth = everywhere(false);
    for (const Axis<Channels>& axis : {block.axes[0], second_axis(block)}) {
        Word candidate;
        best_split<bc7_partitions<count>>(project<Channels, 1>(planes, whole_block, {axis}), candidate);
        const auto shape = shape_of(planes, subsets_of(bc7_partitions<count>, candidate), block.moments[0]);
        const Mask in_reach = to_float(candidate) < all(1 << bc7::modes[Smooth].partition_bits);
        const Float as_fine = rounding_error(fine, shape.along, Channels);
        const Float as_smooth = choose(in_reach, rounding_error(smooth, shape.along, Channels), as_fine);
        const Float error = shape.across + hn::Min(as_fine, as_smooth);
        const Mask better = error < expected;
        expected = hn::Min(expected, error);
        partition = choose(better, candidate, partition);
        use_smooth = choose(better, as_smooth < as_fine, use_smooth);
    }
    const Mask among = best.worth_trying(expected, 0.7F);
    if (any(among)) try_partition<Fine, Smooth, Last>(planes, block.moments[0], partition, use_smooth, among, best);
}

/// Mode 7, with the partition that best parts clear pixels from opaque ones. Pinned alpha favours it more than a
/// block's statistics show.
void try_alpha_split(const RgbaPlanes& rgba, Best& best) {
    const Planes<4> planes(rgba);
    Word partition;
    best_split<bc7_partitions<2>>(alpha_sides(rgba[3]), partition);
    try_partition<7, 7, LastChannel::pinned_alpha>(planes, block_moments(planes), partition, everywhere(false),
                                                   everywhere(true), best);
}

}  // namespace

void bc7_row(const BlockRow& row, bool pin_alpha) {
    // Under the errors given here, more subsets gain less than 0.1 dB over a texture.
    RowEncoder<4> encoder(row, pin_alpha);
    encoder.run(encode_solid, solid);

    encoder.run(try_whole_block<3>, opaque);
    encoder.run(try_subsets<3, 3, 1>, opaque, 12);
    encoder.run(try_subsets<3, 2, 0>, opaque, 400);

    encoder.run(try_whole_block<4>, translucent);
    encoder.run(try_subsets<4, 7, 7>, translucent, 32);

    encoder.run(try_whole_block<4, LastChannel::pinned_alpha>, cutout);
    encoder.run(try_subsets<4, 7, 7, LastChannel::pinned_alpha>, cutout, 32);
    encoder.run(try_alpha_split, cutout, 1500);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::blocks {

HWY_EXPORT(bc7_row);

void encode_bc7(const BlockRow& row, bool pin_alpha) { HWY_DYNAMIC_DISPATCH(bc7_row)(row, pin_alpha); }

}  // namespace tw::blocks
#endif
