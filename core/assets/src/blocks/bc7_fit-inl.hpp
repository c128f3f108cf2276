// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC7_FIT) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC7_FIT
#undef TICKWORK_BLOCKS_BC7_FIT
#else
#define TICKWORK_BLOCKS_BC7_FIT
#endif

#include "blocks/bc7_format.hpp"
#include "blocks/line_fit-inl.hpp"

// Fits lines at the precision of a BC7 mode, which may differ from lane to lane.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// How finely a mode stores its lines.
struct Precision {
    Float steps;
    Grid grid;
    Mask has_parity;
    Mask shares_parity;  ///< Between the two ends of a line.
    Mask odd_parity;     ///< Always, because only that gives an alpha of 255.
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

template <std::size_t Channels, std::size_t Count>
struct Fit {
    std::array<Line<Channels>, Count> lines;
    Plane indices;
    Float error;
};

/// The sum of squared differences between the pixels and exactly what a decoder gives.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE Float decoded_error(Planes<Channels> planes, const Subsets<Count>& subsets, const Fit<Channels, Count>& fit,
                               Float steps) {
    std::array<std::array<Float, Count>, Channels> starts;
    std::array<std::array<Float, Count>, Channels> slopes;
    for (std::size_t c = 0; c < Channels; ++c) {
        for (std::size_t s = 0; s < Count; ++s) {
            starts[c][s] = fit.lines[s].from[c] + all(0.5F);
            slopes[c][s] = (fit.lines[s].to[c] - fit.lines[s].from[c]) * all(1.0F / 64);
        }
    }
    const Float weight_per_step = all(64) / steps;
    Color<Channels> errors{};
    for (int i = 0; i < block_pixels; ++i) {
        const Float weight = hn::Round(fit.indices[i] * weight_per_step);
        for (std::size_t c = 0; c < Channels; ++c) {
            const Float decoded = hn::Floor(hn::MulAdd(weight, subsets.pick(i, slopes[c]), subsets.pick(i, starts[c])));
            const Float miss = decoded - planes[c][i];
            errors[c] = hn::MulAdd(miss, miss, errors[c]);
        }
    }
    for (std::size_t c = 1; c < Channels; ++c) errors[0] += errors[c];
    return errors[0];
}

/// Some pixels, split into subsets, and what is known of each.
template <std::size_t Channels, std::size_t Count>
struct Shape {
    Subsets<Count> subsets;
    std::array<Moments<Channels>, Count> moments;
    std::array<Axis<Channels>, Count> axes;
    Float along;
    Float across;
};

template <std::size_t Channels, std::size_t Count>
HWY_NOINLINE Shape<Channels, Count> shape_of(Planes<Channels> planes, const Subsets<Count>& subsets,
                                             const Moments<Channels>& block) {
    Shape<Channels, Count> shape{subsets, subset_moments(planes, subsets, block), {}, all(0), all(0)};
    for (std::size_t s = 0; s < Count; ++s) {
        shape.axes[s] = main_axis(scatter_of(shape.moments[s]));
        shape.along += shape.axes[s].along;
        shape.across += shape.axes[s].across;
    }
    return shape;
}

template <std::size_t Channels>
HWY_INLINE Shape<Channels, 1> shape_of(Planes<Channels> planes) {
    return shape_of(planes, whole_block, block_moments(planes));
}

template <std::size_t Channels, std::size_t Count>
HWY_NOINLINE Fit<Channels, Count> fit_lines(Planes<Channels> planes, const Shape<Channels, Count>& shape,
                                            const Precision& precision) {
    std::array<Grid, Channels> grids;
    grids.fill(precision.grid);
    Fit<Channels, Count> fit;
    fit.indices = spread_indices(project(planes, shape.subsets, shape.axes), shape.subsets, precision.steps);
    const auto sums = sum_indices(planes, shape.subsets, fit.indices);
    for (std::size_t s = 0; s < Count; ++s) {
        const IdealLine<Channels> ideal = ideal_line(shape.moments[s], sums[s], precision.steps);
        fit.lines[s] = snap_line(ideal, grids, choose_parities(ideal.line, precision)).line;
    }
    fit.indices = nearest_indices(planes, shape.subsets, fit.lines, precision.steps);
    fit.error = decoded_error(planes, shape.subsets, fit, precision.steps);
    return fit;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
