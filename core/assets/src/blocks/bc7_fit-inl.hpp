// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC7_FIT) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC7_FIT
#undef TICKWORK_BLOCKS_BC7_FIT
#else
#define TICKWORK_BLOCKS_BC7_FIT
#endif

#include "blocks/bc7_format.hpp"
#include "blocks/shape_fit-inl.hpp"

// The precision of a BC7 mode, which may differ from lane to lane.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// How finely a mode stores its lines.
struct Precision {
    Float steps;
    Grid grid;
    Mask has_parity;
    Mask shares_parity;  ///< Between the two ends of a line.
    Mask odd_parity;     ///< Always, because only that gives an alpha of 255.

    HWY_INLINE Float index_at(Float place) const { return EvenIndices{steps}.index_at(place); }
    HWY_INLINE static Plane places(const Plane& indices) { return indices; }
    HWY_INLINE Float last_place() const { return steps; }
    HWY_INLINE Float weight(Float index) const { return hn::Round(index * (all(64) / steps)); }
};

HWY_INLINE Precision precision_of(int index_bits, int endpoint_bits, bc7::Parity parity = bc7::Parity::none) {
    const bool has_parity = parity != bc7::Parity::none;
    return {all(static_cast<float>((1 << index_bits) - 1)), grid_of(endpoint_bits, has_parity), everywhere(has_parity),
            everywhere(parity == bc7::Parity::per_subset), everywhere(false)};
}

HWY_INLINE Precision precision_of(const bc7::Mode& mode) {
    return precision_of(mode.index_bits, mode.color_bits, mode.parity);
}

HWY_INLINE Precision choose_precision(Mask mask, const Precision& yes, const Precision& no) {
    return {choose(mask, yes.steps, no.steps), choose(mask, yes.grid, no.grid),
            choose(mask, yes.has_parity, no.has_parity), choose(mask, yes.shares_parity, no.shares_parity),
            choose(mask, yes.odd_parity, no.odd_parity)};
}

/// The error that rounding is likely to add: of indices, given the spread along the lines, and of endpoints.
/// The factors are from trials on photographs, decals and material maps.
HWY_INLINE Float rounding_error(const Precision& precision, Float along, int channels) {
    const Float gap = precision.grid.values_per_level;
    return along * (all(0.3F) / (precision.steps * precision.steps)) +
           gap * gap * all(0.25F * static_cast<float>(channels));
}

/// How much nearer an endpoint comes with parity 1 than with 0.
template <std::size_t Channels>
HWY_INLINE Float odd_gain(const Color<Channels>& ideal, const Grid& grid) {
    Float gain = all(0);
    for (std::size_t c = 0; c < Channels; ++c) {
        // The two grids interleave, so the distances to their nearest levels add up to a half.
        const Float place = hn::Clamp(grid.place(ideal[c], all(0)), all(0), grid.last_level + all(0.5F));
        gain += hn::AbsDiff(place, hn::Round(place)) - all(0.25F);
    }
    if constexpr (Channels == 4) {
        // Clear stays clear, and opaque stays opaque.
        gain = choose(ideal[3] < all(0.01F), all(-9), choose(ideal[3] > all(254.99F), all(9), gain));
    }
    return gain;
}

template <std::size_t Channels>
HWY_INLINE Parities choose_parities(const Line<Channels>& ideal, const Precision& precision) {
    if (!any(precision.has_parity)) return {all(0), all(0)};
    const Float from = odd_gain(ideal.from, precision.grid);
    const Float to = odd_gain(ideal.to, precision.grid);
    const auto parity = [&](Float gain) HWY_ATTR {
        const Mask odd = hn::Or(precision.odd_parity, choose(precision.shares_parity, from + to, gain) > all(0));
        return hn::IfThenElseZero(hn::And(precision.has_parity, odd), all(1));
    };
    return {parity(from), parity(to)};
}

template <std::size_t Channels>
HWY_INLINE Line<Channels> storable_line(const IdealLine<Channels>& ideal, const Precision& precision) {
    std::array<Grid, Channels> grids;
    grids.fill(precision.grid);
    return snap_line(ideal, grids, choose_parities(ideal.line, precision)).line;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
