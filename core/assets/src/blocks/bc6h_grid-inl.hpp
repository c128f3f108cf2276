// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC6H_GRID) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC6H_GRID
#undef TICKWORK_BLOCKS_BC6H_GRID
#else
#define TICKWORK_BLOCKS_BC6H_GRID
#endif

#include "blocks/bc6h_format.hpp"
#include "blocks/line_fit-inl.hpp"

// Chooses a BC6H mode for some lines, and moves their endpoints to values that it can store. A mode with finer
// endpoints needs them nearer to each other. Values here are the format's numbers, from 0 to 65535.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// The endpoints of a mode, which may differ from lane to lane. They are numbered by level.
struct HalfGrid {
    Float mode;      ///< Its place in `bc6h::modes`.
    Float gap;       ///< From one level's value to the next.
    Color<3> reach;  ///< How many levels under the first endpoint the others can be. Over it, one fewer.

    HWY_INLINE Float last_level() const { return all(65536) / gap - all(1); }

    HWY_INLINE Float value(Float level) const {
        const Float middle = hn::Floor((level + all(0.5F)) * gap);
        return choose(level == last_level(), all(65535), hn::IfThenZeroElse(level == all(0), middle));
    }
};

/// Weighs the error of rounding the endpoints against that of pulling them within reach.
template <std::size_t Count>
HWY_INLINE HalfGrid choose_grid(const std::array<IdealLine<3>, Count>& ideals) {
    Color<3> spread{};
    for (const IdealLine<3>& ideal : ideals) {
        for (std::size_t c = 0; c < 3; ++c) {
            const Float first = ideals[0].line.from[c];
            const Float farther = hn::Max(hn::AbsDiff(ideal.line.from[c], first), hn::AbsDiff(ideal.line.to[c], first));
            spread[c] = hn::Max(spread[c], farther);
        }
    }
    HalfGrid best{};
    Float least = all(1e30F);
    for (std::size_t m = 0; m < bc6h::modes.size(); ++m) {
        const bc6h::Mode& mode = bc6h::modes[m];
        if (mode.subsets != Count) continue;
        const auto gap = static_cast<float>(65536 >> mode.endpoint_bits);
        std::array<float, 3> reach;
        Float error = all(gap * gap);
        for (std::size_t c = 0; c < 3; ++c) {
            reach[c] = static_cast<float>(mode.has_differences() ? 1 << (mode.later_bits[c] - 1) : 65536);
            const Float excess = hn::ZeroIfNegative(spread[c] - all((reach[c] - 0.5F) * gap));
            error += excess * excess;
        }
        const Mask better = error < least;
        least = hn::Min(least, error);
        best.mode = choose(better, all(static_cast<float>(m)), best.mode);
        best.gap = choose(better, all(gap), best.gap);
        for (std::size_t c = 0; c < 3; ++c) best.reach[c] = choose(better, all(reach[c]), best.reach[c]);
    }
    return best;
}

/// Returns the endpoints' levels. As in `snap_line`, a line's first endpoint is tried on both sides of its ideal.
template <std::size_t Count>
HWY_INLINE std::array<Line<3>, Count> snap_levels(const std::array<IdealLine<3>, Count>& ideals, const HalfGrid& grid) {
    const Float levels_per_value = all(1) / grid.gap;
    const Float last = grid.last_level();
    std::array<Line<3>, Count> levels;
    for (std::size_t s = 0; s < Count; ++s) {
        const IdealLine<3>& ideal = ideals[s];
        const Float leverage = ideal.cross_weight * inverse(ideal.to_weight);
        for (std::size_t c = 0; c < 3; ++c) {
            const auto near = [&](Float level, Float first) HWY_ATTR {
                return hn::Clamp(level, hn::ZeroIfNegative(first - grid.reach[c]),
                                 hn::Min(first + grid.reach[c] - all(1), last));
            };
            const Float below = hn::Floor(ideal.line.from[c] * levels_per_value - all(0.5F));
            Color<2> from{below, below + all(1)};
            Color<2> to;
            Color<2> cost;
            for (std::size_t k = 0; k < 2; ++k) {
                from[k] = s == 0 ? hn::Clamp(from[k], all(0), last) : near(from[k], levels[0].from[c]);
                const Float start = grid.value(from[k]);
                const Float end = ideal.line.to[c] - (start - ideal.line.from[c]) * leverage;
                to[k] = near(hn::Floor(end * levels_per_value), s == 0 ? from[k] : levels[0].from[c]);
                cost[k] = ideal.cost(c, start, grid.value(to[k]));
            }
            // Black stays black, whatever the other endpoint does.
            const Mask second = hn::And(cost[1]<cost[0], ideal.line.from[c]> all(2));
            levels[s].from[c] = choose(second, from[1], from[0]);
            levels[s].to[c] = choose(second, to[1], to[0]);
        }
    }
    return levels;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
