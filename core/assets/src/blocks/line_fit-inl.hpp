// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_LINE_FIT) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_LINE_FIT
#undef TICKWORK_BLOCKS_LINE_FIT
#else
#define TICKWORK_BLOCKS_LINE_FIT
#endif

#include "blocks/statistics-inl.hpp"

// Every block format stores lines in colour space: two endpoints, and for each pixel an index from 0 to `steps` that
// says how far it is from the first to the second. Fitting takes turns: the best endpoints for the indices, then the
// best indices for the endpoints.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// Endpoints from 0 to 255, as a decoder expands them.
template <std::size_t Channels>
struct Line {
    Color<Channels> from;
    Color<Channels> to;
};

/// The values that one channel of an endpoint can take. They are numbered by level.
struct Grid {
    Float levels_per_value;
    Float last_level;
    Float values_per_level;
    Float parity_value;

    /// `parity` is the endpoint's parity bit, or 0 if it has none.
    HWY_INLINE Float place(Float value, Float parity) const { return value * levels_per_value - parity * all(0.5F); }
    HWY_INLINE Float value(Float level, Float parity) const {
        return hn::Floor(hn::MulAdd(hn::Clamp(level, all(0), last_level), values_per_level, parity * parity_value));
    }
    HWY_INLINE Float nearest(Float ideal, Float parity) const { return value(hn::Round(place(ideal, parity)), parity); }
};

/// For values of `bits` bits, not counting a parity bit. A decoder repeats their top bits to fill a byte.
HWY_INLINE Grid grid_of(int bits, bool has_parity = false) {
    const float stride = has_parity ? 2 : 1;
    const float codes = static_cast<float>(1 << bits) * stride;
    const float expansion = 256 / codes + 256 / (codes * codes);
    return {all((codes - 1) / 255 / stride), all(codes / stride - 1), all(expansion * stride), all(expansion)};
}

HWY_INLINE Grid choose(Mask mask, const Grid& yes, const Grid& no) {
    return {choose(mask, yes.levels_per_value, no.levels_per_value), choose(mask, yes.last_level, no.last_level),
            choose(mask, yes.values_per_level, no.values_per_level), choose(mask, yes.parity_value, no.parity_value)};
}

/// Indices that are evenly spaced along a line. The functions here take any type with these members in its place.
struct EvenIndices {
    Float steps;

    /// `place` runs from 0 to `steps` along the line, and may lie outside.
    HWY_INLINE Float index_at(Float place) const { return hn::Clamp(hn::Round(place), all(0), steps); }
};

/// Gives indices that span each subset's places from end to end. Where all places are the same they get index 1,
/// because a point between two endpoints can be nearer to a colour than any endpoint is.
template <std::size_t Count>
HWY_INLINE Plane spread_indices(const Plane& places, const Subsets<Count>& subsets, const auto& spacing) {
    const Float far = all(1e4F);
    std::array<Float, Count> low;
    std::array<Float, Count> high;
    low.fill(far);
    high.fill(hn::Neg(far));
    for (int i = 0; i < block_pixels; ++i) {
        Mask taken = everywhere(false);
        for (std::size_t s = 1; s < Count; ++s) {
            low[s] = hn::MaskedMinOr(low[s], subsets.holds(s, i), low[s], places[i]);
            high[s] = hn::MaskedMaxOr(high[s], subsets.holds(s, i), high[s], places[i]);
            taken = hn::Or(taken, subsets.holds(s, i));
        }
        low[0] = hn::MaskedMinOr(low[0], hn::Not(taken), low[0], places[i]);
        high[0] = hn::MaskedMaxOr(high[0], hn::Not(taken), high[0], places[i]);
    }
    std::array<Float, Count> scale;
    std::array<Float, Count> offset;
    for (std::size_t s = 0; s < Count; ++s) {
        scale[s] = spacing.steps * inverse(high[s] - low[s]);
        offset[s] = choose(scale[s] == all(0), all(-1), low[s] * scale[s]);
    }
    Plane indices;
    for (int i = 0; i < block_pixels; ++i) {
        indices[i] = spacing.index_at(places[i] * subsets.pick(i, scale) - subsets.pick(i, offset));
    }
    return indices;
}

/// Gives each pixel the index of the nearest point on its subset's line.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE Plane nearest_indices(Planes<Channels> planes, const Subsets<Count>& subsets,
                                 const std::array<Line<Channels>, Count>& lines, const auto& spacing) {
    std::array<std::array<Float, Count>, Channels> spans;
    std::array<Float, Count> start;
    std::array<Float, Count> scale;
    for (std::size_t s = 0; s < Count; ++s) {
        Color<Channels> span;
        for (std::size_t c = 0; c < Channels; ++c) spans[c][s] = span[c] = lines[s].to[c] - lines[s].from[c];
        start[s] = hn::Neg(dot(span, lines[s].from));
        scale[s] = spacing.steps / hn::Max(dot(span, span), all(1));
    }
    Plane indices;
    for (int i = 0; i < block_pixels; ++i) {
        Float place = subsets.pick(i, start);
        for (std::size_t c = 0; c < Channels; ++c) place = hn::MulAdd(planes[c][i], subsets.pick(i, spans[c]), place);
        indices[i] = spacing.index_at(place * subsets.pick(i, scale));
    }
    return indices;
}

/// Exact sums over some pixels: of their indices, the squares of those, and index times channel.
template <std::size_t Channels>
struct IndexSums {
    Float indices;
    Float squares;
    Color<Channels> products;
};

template <std::size_t Channels, std::size_t Count>
HWY_INLINE std::array<IndexSums<Channels>, Count> sum_indices(Planes<Channels> planes, const Subsets<Count>& subsets,
                                                              const Plane& indices) {
    std::array<IndexSums<Channels>, Count> sums{};
    for (int i = 0; i < block_pixels; ++i) {
        for (std::size_t s = 0; s < Count; ++s) {
            const Float index = s == 0 ? indices[i] : hn::IfThenElseZero(subsets.holds(s, i), indices[i]);
            sums[s].indices += index;
            sums[s].squares = hn::MulAdd(index, index, sums[s].squares);
            for (std::size_t c = 0; c < Channels; ++c) {
                sums[s].products[c] = hn::MulAdd(index, planes[c][i], sums[s].products[c]);
            }
        }
    }
    for (std::size_t s = 1; s < Count; ++s) {
        sums[0].indices -= sums[s].indices;
        sums[0].squares -= sums[s].squares;
        for (std::size_t c = 0; c < Channels; ++c) sums[0].products[c] -= sums[s].products[c];
    }
    return sums;
}

/// The least-squares line for given indices, and what it costs to move its endpoints.
template <std::size_t Channels>
struct IdealLine {
    Line<Channels> line;
    Float error;
    Float from_weight;
    Float cross_weight;
    Float to_weight;

    /// What the error grows by, if one channel has these endpoints.
    HWY_INLINE Float cost(std::size_t channel, Float from, Float to) const {
        const Float a = from - line.from[channel];
        const Float b = to - line.to[channel];
        return a * (a * from_weight + (b + b) * cross_weight) + b * b * to_weight;
    }
};

template <std::size_t Channels>
HWY_INLINE IdealLine<Channels> ideal_line(const Moments<Channels>& moments, const IndexSums<Channels>& sums,
                                          Float steps) {
    const Float count = hn::Max(moments.count, all(1));
    const Float share = all(1) / count;
    const Float per_spread = inverse(hn::MulSub(count, sums.squares, sums.indices * sums.indices));
    IdealLine<Channels> ideal;
    ideal.error = all(0);
    for (std::size_t c = 0; c < Channels; ++c) {
        const Float sum = moments.sum[c];
        const Float covariance = hn::MulSub(count, sums.products[c], sums.indices * sum);
        const Float slope = covariance * per_spread;
        ideal.line.from[c] = (sum - slope * sums.indices) * share;
        ideal.line.to[c] = ideal.line.from[c] + slope * steps;
        ideal.error += (hn::MulSub(count, moments.products[c][c], sum * sum) - slope * covariance) * share;
    }
    const Float step = all(1) / steps;
    ideal.to_weight = sums.squares * step * step;
    ideal.cross_weight = sums.indices * step - ideal.to_weight;
    ideal.from_weight = count - ideal.to_weight - ideal.cross_weight - ideal.cross_weight;
    return ideal;
}

struct Parities {
    Float from;
    Float to;
};

/// A line on the grid, and its error with the indices that it was made for.
template <std::size_t Channels>
struct StoredLine {
    Line<Channels> line;
    Float error;
};

/// Tries the first endpoint on both sides of its ideal, each time with the second making up for it.
template <std::size_t Channels, class AnyGrid>
HWY_INLINE StoredLine<Channels> snap_line(const IdealLine<Channels>& ideal, const std::array<AnyGrid, Channels>& grids,
                                          const Parities& parities) {
    const Float leverage = ideal.cross_weight * inverse(ideal.to_weight);
    StoredLine<Channels> stored;
    stored.error = ideal.error;
    for (std::size_t c = 0; c < Channels; ++c) {
        const AnyGrid& grid = grids[c];
        const Float place = grid.place(ideal.line.from[c], parities.from);
        const Float level = hn::Round(place);
        const Color<2> from{grid.value(level, parities.from),
                            grid.value(level + hn::CopySignToAbs(all(1), place - level), parities.from)};
        Color<2> to;
        Color<2> cost;
        for (std::size_t k = 0; k < 2; ++k) {
            to[k] = grid.nearest(ideal.line.to[c] - (from[k] - ideal.line.from[c]) * leverage, parities.to);
            cost[k] = ideal.cost(c, from[k], to[k]);
        }
        // The margin keeps a channel that is constant, and on the grid, exactly so.
        const Mask second = cost[1] + all(0.01F) < cost[0];
        stored.line.from[c] = choose(second, from[1], from[0]);
        stored.line.to[c] = choose(second, to[1], to[0]);
        stored.error += choose(second, cost[1], cost[0]);
    }
    return stored;
}

template <std::size_t Channels>
HWY_INLINE void keep_better(StoredLine<Channels>& best, const StoredLine<Channels>& other) {
    const Mask better = other.error < best.error;
    for (std::size_t c = 0; c < Channels; ++c) {
        best.line.from[c] = choose(better, other.line.from[c], best.line.from[c]);
        best.line.to[c] = choose(better, other.line.to[c], best.line.to[c]);
    }
    best.error = hn::Min(best.error, other.error);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
