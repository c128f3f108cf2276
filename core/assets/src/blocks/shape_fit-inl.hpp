// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_SHAPE_FIT) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_SHAPE_FIT
#undef TICKWORK_BLOCKS_SHAPE_FIT
#else
#define TICKWORK_BLOCKS_SHAPE_FIT
#endif

#include "blocks/line_fit-inl.hpp"

// Fits a line to each subset of a block, for BC7 and ASTC. Each has a type for the precision of its modes. Beside what
// `EvenIndices` has, it gives an index's `weight` from 0 to 64, the indices' `places` on their line as whole numbers up
// to `last_place`, and `storable_line(ideal, precision)`.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

template <std::size_t Channels, std::size_t Count>
struct Fit {
    std::array<Line<Channels>, Count> lines;
    Plane indices;
    Float error;
};

/// The sum of squared differences between the pixels and exactly what a decoder gives.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE Float decoded_error(Planes<Channels> planes, const Subsets<Count>& subsets, const Fit<Channels, Count>& fit,
                               const auto& precision) {
    std::array<std::array<Float, Count>, Channels> starts;
    std::array<std::array<Float, Count>, Channels> slopes;
    for (std::size_t c = 0; c < Channels; ++c) {
        for (std::size_t s = 0; s < Count; ++s) {
            starts[c][s] = fit.lines[s].from[c] + all(0.5F);
            slopes[c][s] = (fit.lines[s].to[c] - fit.lines[s].from[c]) * all(1.0F / 64);
        }
    }
    Color<Channels> errors{};
    for (int i = 0; i < block_pixels; ++i) {
        const Float weight = precision.weight(fit.indices[i]);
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

/// The main axis of what is left once the first is taken away.
template <std::size_t Channels>
HWY_INLINE Axis<Channels> second_axis(const Shape<Channels, 1>& block) {
    const Axis<Channels>& first = block.axes[0];
    Matrix<Channels> rest = scatter_of(block.moments[0]);
    for (std::size_t a = 0; a < Channels; ++a) {
        for (std::size_t b = 0; b < Channels; ++b) rest[a][b] -= first.along * first.direction[a] * first.direction[b];
    }
    return main_axis(rest);
}

/// The scatter of the other channels.
template <std::size_t Channels>
HWY_INLINE Matrix<Channels - 1> without_channel(const Matrix<Channels>& scatter, std::size_t apart) {
    Matrix<Channels - 1> rest;
    for (std::size_t a = 0; a + 1 < Channels; ++a) {
        for (std::size_t b = 0; b + 1 < Channels; ++b) rest[a][b] = scatter[a + (a >= apart)][b + (b >= apart)];
    }
    return rest;
}

/// Each lane's `channel` trades places with the last.
template <std::size_t Channels>
HWY_INLINE std::array<Plane, Channels> with_channel_last(Planes<Channels> planes, Float channel) {
    constexpr std::size_t last = Channels - 1;
    std::array<Plane, Channels> traded;
    for (int i = 0; i < block_pixels; ++i) {
        traded[last][i] = planes[last][i];
        for (std::size_t c = 0; c < last; ++c) {
            const Mask trades = channel == all(static_cast<float>(c));
            traded[c][i] = choose(trades, planes[last][i], planes[c][i]);
            traded[last][i] = choose(trades, planes[c][i], traded[last][i]);
        }
    }
    return traded;
}

template <std::size_t Channels, std::size_t Count>
HWY_NOINLINE Fit<Channels, Count> fit_lines(Planes<Channels> planes, const Shape<Channels, Count>& shape,
                                            const auto& precision) {
    Fit<Channels, Count> fit;
    fit.indices = spread_indices(project(planes, shape.subsets, shape.axes), shape.subsets, precision);
    const auto sums = sum_indices(planes, shape.subsets, precision.places(fit.indices));
    for (std::size_t s = 0; s < Count; ++s) {
        const IdealLine<Channels> ideal = ideal_line(shape.moments[s], sums[s], precision.last_place());
        fit.lines[s] = storable_line(ideal, precision);
    }
    fit.indices = nearest_indices(planes, shape.subsets, fit.lines, precision);
    fit.error = decoded_error(planes, shape.subsets, fit, precision);
    return fit;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
