// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_STATISTICS) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_STATISTICS
#undef TICKWORK_BLOCKS_STATISTICS
#else
#define TICKWORK_BLOCKS_STATISTICS
#endif

#include "blocks/lanes-inl.hpp"

// How a block's colours are spread, and the axis along which they are spread most.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// Splits a block's pixels into `Count` subsets. The first has the pixels that no other has.
template <std::size_t Count>
struct Subsets {
    std::array<std::array<Mask, block_pixels>, Count - 1> later;

    HWY_INLINE Mask holds(std::size_t subset, int pixel) const { return later[subset - 1][pixel]; }

    /// The value for the subset that a pixel is in.
    HWY_INLINE Float pick(int pixel, const std::array<Float, Count>& values) const {
        Float value = values[0];
        for (std::size_t s = 1; s < Count; ++s) value = choose(holds(s, pixel), values[s], value);
        return value;
    }
};

inline constexpr Subsets<1> whole_block{};

template <std::size_t Channels>
using Matrix = std::array<Color<Channels>, Channels>;

/// Exact sums over some pixels.
template <std::size_t Channels>
struct Moments {
    Float count;
    Color<Channels> sum;
    Matrix<Channels> products;  ///< Only [a][b] with b <= a.
};

/// `weigh(pixel, value)` gives the value for a pixel that counts, and 0 for one that doesn't.
template <std::size_t Channels, class Weigh>
HWY_INLINE Moments<Channels> sum_moments(Planes<Channels> planes, Weigh weigh) {
    Moments<Channels> moments{};
    for (int i = 0; i < block_pixels; ++i) {
        moments.count += weigh(i, all(1));
        for (std::size_t a = 0; a < Channels; ++a) {
            const Float value = weigh(i, planes[a][i]);
            moments.sum[a] += value;
            for (std::size_t b = 0; b <= a; ++b) {
                moments.products[a][b] = hn::MulAdd(value, planes[b][i], moments.products[a][b]);
            }
        }
    }
    return moments;
}

template <std::size_t Channels>
HWY_INLINE Moments<Channels> block_moments(Planes<Channels> planes) {
    return sum_moments(planes, [](int, Float value) HWY_ATTR { return value; });
}

template <std::size_t Channels, std::size_t Count>
HWY_INLINE std::array<Moments<Channels>, Count> subset_moments(Planes<Channels> planes, const Subsets<Count>& subsets,
                                                               const Moments<Channels>& block) {
    std::array<Moments<Channels>, Count> moments;
    moments[0] = block;
    for (std::size_t s = 1; s < Count; ++s) {
        moments[s] = sum_moments(planes, [&](int pixel, Float value)
                                             HWY_ATTR { return hn::IfThenElseZero(subsets.holds(s, pixel), value); });
        moments[0].count -= moments[s].count;
        for (std::size_t a = 0; a < Channels; ++a) {
            moments[0].sum[a] -= moments[s].sum[a];
            for (std::size_t b = 0; b <= a; ++b) moments[0].products[a][b] -= moments[s].products[a][b];
        }
    }
    return moments;
}

/// The covariance times the count, so the diagonal holds each channel's squared distances from its mean.
template <std::size_t Channels>
HWY_INLINE Matrix<Channels> scatter_of(const Moments<Channels>& moments) {
    const Float share = all(1) / hn::Max(moments.count, all(1));
    Matrix<Channels> scatter;
    for (std::size_t a = 0; a < Channels; ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
            const Float scaled = hn::MulSub(moments.count, moments.products[a][b], moments.sum[a] * moments.sum[b]);
            scatter[a][b] = scatter[b][a] = scaled * share;
        }
    }
    return scatter;
}

template <std::size_t Channels>
HWY_INLINE Float dot(const Color<Channels>& a, const Color<Channels>& b) {
    Float sum = a[0] * b[0];
    for (std::size_t c = 1; c < Channels; ++c) sum += a[c] * b[c];
    return sum;
}

/// The line through the mean that is nearest to the pixels.
template <std::size_t Channels>
struct Axis {
    Color<Channels> direction;  ///< Of unit length, or 0 if all pixels are the same.
    Float along;                ///< The sum of squared distances from the mean, along the line.
    Float across;               ///< The sum of squared distances from the line.
};

/// Power iteration, from the channel that varies most.
template <std::size_t Channels>
HWY_INLINE Axis<Channels> main_axis(const Matrix<Channels>& scatter) {
    Color<Channels> start = scatter[0];
    Float widest = scatter[0][0];
    Float total = widest;
    for (std::size_t a = 1; a < Channels; ++a) {
        const Mask wider = scatter[a][a] > widest;
        for (std::size_t c = 0; c < Channels; ++c) start[c] = choose(wider, scatter[a][c], start[c]);
        widest = hn::Max(widest, scatter[a][a]);
        total += scatter[a][a];
    }
    Color<Channels> next;
    for (std::size_t c = 0; c < Channels; ++c) next[c] = dot(scatter[c], start);
    const Float scale = inverse(hn::Sqrt(dot(next, next)));

    Axis<Channels> axis;
    for (std::size_t c = 0; c < Channels; ++c) axis.direction[c] = next[c] * scale;
    for (std::size_t c = 0; c < Channels; ++c) next[c] = dot(scatter[c], axis.direction);
    axis.along = dot(next, axis.direction);
    axis.across = total - axis.along;
    return axis;
}

/// Where each pixel lies along its subset's direction.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE Plane project(Planes<Channels> planes, const Subsets<Count>& subsets,
                         const std::array<Axis<Channels>, Count>& axes) {
    std::array<std::array<Float, Count>, Channels> directions;
    for (std::size_t c = 0; c < Channels; ++c) {
        for (std::size_t s = 0; s < Count; ++s) directions[c][s] = axes[s].direction[c];
    }
    Plane places;
    for (int i = 0; i < block_pixels; ++i) {
        Float place = planes[0][i] * subsets.pick(i, directions[0]);
        for (std::size_t c = 1; c < Channels; ++c) place += planes[c][i] * subsets.pick(i, directions[c]);
        places[i] = place;
    }
    return places;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
