// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_CUTOUT) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_CUTOUT
#undef TICKWORK_BLOCKS_CUTOUT
#else
#define TICKWORK_BLOCKS_CUTOUT
#endif

#include "blocks/shape_fit-inl.hpp"

// Fits lines whose last channel is alpha, so that 0 and 255 come back exactly. A line runs from clear to opaque. An end
// is pinned to 0 or 255 if its subset has such pixels, and those pixels are pinned to that end.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// The least and greatest alpha in each subset.
template <std::size_t Count>
HWY_INLINE std::array<Range, Count> alpha_ranges(const Plane& alpha, const Subsets<Count>& subsets) {
    if constexpr (Count == 1) {
        return {range_of(alpha)};
    } else {
        static_assert(Count == 2, "no mode with alpha has more subsets");
        std::array<Range, 2> ranges{{{all(255), all(0)}, {all(255), all(0)}}};
        for (int i = 0; i < block_pixels; ++i) {
            for (std::size_t s = 0; s < 2; ++s) {
                const Mask member = s == 0 ? hn::Not(subsets.holds(1, i)) : subsets.holds(1, i);
                ranges[s] = {hn::MaskedMinOr(ranges[s].low, member, ranges[s].low, alpha[i]),
                             hn::MaskedMaxOr(ranges[s].high, member, ranges[s].high, alpha[i])};
            }
        }
        return ranges;
    }
}

/// Sends clear and opaque pixels to their ends, except in a subset of one alpha, where every index gives it.
template <std::size_t Count>
HWY_INLINE void pin_indices(Plane& indices, const Plane& alpha, const Subsets<Count>& subsets,
                            const std::array<Range, Count>& ranges, Float steps) {
    std::array<Float, Count> clear;
    std::array<Float, Count> opaque;
    for (std::size_t s = 0; s < Count; ++s) {
        const Mask varies = ranges[s].low < ranges[s].high;
        clear[s] = choose(varies, 0, -1);
        opaque[s] = choose(varies, 255, -1);
    }
    for (int i = 0; i < block_pixels; ++i) {
        indices[i] = hn::IfThenZeroElse(alpha[i] == subsets.pick(i, clear),
                                        choose(alpha[i] == subsets.pick(i, opaque), steps, indices[i]));
    }
}

HWY_INLINE void pin_ends(Float& from, Float& to, const Range& range) {
    from = choose(range.low == all(255), all(255), hn::IfThenZeroElse(range.low == all(0), from));
    to = choose(range.high == all(255), all(255), hn::IfThenZeroElse(range.high == all(0), to));
}

/// As `fit_lines`.
template <std::size_t Channels, std::size_t Count>
HWY_NOINLINE Fit<Channels, Count> fit_pinned_lines(Planes<Channels> planes, const Shape<Channels, Count>& shape,
                                                   const auto& precision) {
    constexpr std::size_t alpha = Channels - 1;
    auto ranges = alpha_ranges(planes[alpha], shape.subsets);
    if constexpr (Channels > 1) {
        // Where alpha hardly varies, it costs less to round it all than to give up the indices that colour needs.
        for (Range& range : ranges) {
            const Mask narrow = range.high - range.low <= all(8);
            range.low = choose(hn::And(narrow, range.high == all(255)), range.high, range.low);
            range.high = choose(hn::And(narrow, range.low == all(0)), range.low, range.high);
        }
    }
    auto axes = shape.axes;
    for (Axis<Channels>& axis : axes) {
        const Float sign = choose(axis.direction[alpha] < all(0), -1, 1);
        for (Float& part : axis.direction) part *= sign;
    }
    Fit<Channels, Count> fit;
    fit.indices = spread_indices(project(planes, shape.subsets, axes), shape.subsets, precision);
    pin_indices(fit.indices, planes[alpha], shape.subsets, ranges, precision.steps);
    const auto sums = sum_indices(planes, shape.subsets, precision.places(fit.indices));
    for (std::size_t s = 0; s < Count; ++s) {
        IdealLine<Channels> ideal = ideal_line(shape.moments[s], sums[s], precision.last_place());
        pin_ends(ideal.line.from[alpha], ideal.line.to[alpha], ranges[s]);
        fit.lines[s] = storable_line(ideal, precision);
        pin_ends(fit.lines[s].from[alpha], fit.lines[s].to[alpha], ranges[s]);
    }
    fit.indices = nearest_indices(planes, shape.subsets, fit.lines, precision);
    pin_indices(fit.indices, planes[alpha], shape.subsets, ranges, precision.steps);
    fit.error = decoded_error(planes, shape.subsets, fit, precision);
    return fit;
}

/// -1 for clear pixels, 1 for opaque ones and 0 for the rest.
HWY_INLINE Plane alpha_sides(const Plane& alpha) {
    Plane sides;
    for (int i = 0; i < block_pixels; ++i)
        sides[i] = choose(alpha[i] == all(0), all(-1), choose(alpha[i] == all(255), 1, 0));
    return sides;
}

/// What a line's last channel is.
enum class LastChannel { any, pinned_alpha };

template <LastChannel Last, std::size_t Channels, std::size_t Count>
HWY_INLINE Fit<Channels, Count> fit_shape(Planes<Channels> planes, const Shape<Channels, Count>& shape,
                                          const auto& precision) {
    if constexpr (Last == LastChannel::pinned_alpha) {
        return fit_pinned_lines(planes, shape, precision);
    } else {
        return fit_lines(planes, shape, precision);
    }
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
