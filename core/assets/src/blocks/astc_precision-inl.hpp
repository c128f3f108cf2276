// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_ASTC_PRECISION) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_ASTC_PRECISION
#undef TICKWORK_BLOCKS_ASTC_PRECISION
#else
#define TICKWORK_BLOCKS_ASTC_PRECISION
#endif

#include "blocks/astc_block.hpp"
#include "blocks/line_fit-inl.hpp"

// The precision of an ASTC mode, which may differ from lane to lane.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// ASTC's endpoint values and weights have one form: those of the lower half lie on a line, rounded down, and the upper
/// half mirrors them. A `level` is a place in their order.
HWY_INLINE Float mirrored_value(Float level, Float last_level, Float slope, float offset, float top) {
    const Float mirrored = last_level - level;
    const Float low = hn::Floor(hn::Min(level, mirrored) * slope + all(offset));
    return choose(mirrored < level, all(top) - low, low);
}

inline constexpr float endpoint_offset = 0.18F;
inline constexpr float weight_offset = 0;

/// The slope for the first `levels` of some values, or 0 if none gives them all.
constexpr float slope_of(auto values, int levels, float offset) {
    std::sort(values.begin(), values.begin() + levels);
    float least = 0;
    float most = 64;
    for (int level = 1; 2 * level < levels; ++level) {
        least = std::max(least, (static_cast<float>(values[level]) - offset) / static_cast<float>(level));
        most = std::min(most, (static_cast<float>(values[level]) + 1 - offset) / static_cast<float>(level));
    }
    return levels == 2 ? most : least < most ? (least + most) / 2 : 0;
}

/// Something about each mode, for lookups by lane.
constexpr auto by_mode(auto property) {
    std::array<float, astc::modes.size()> table{};
    for (std::size_t m = 0; m < table.size(); ++m) table[m] = static_cast<float>(property(astc::modes[m]));
    return table;
}

inline constexpr auto mode_steps = by_mode([](const astc::Mode& mode) { return mode.steps(); });
inline constexpr auto mode_last_levels = by_mode([](const astc::Mode& mode) { return mode.endpoint_levels - 1; });
inline constexpr auto endpoint_slopes = by_mode([](const astc::Mode& mode) {
    return slope_of(astc::endpoint_values[mode.range()], mode.endpoint_levels, endpoint_offset);
});
inline constexpr auto weight_slopes = by_mode([](const astc::Mode& mode) {
    return slope_of(astc::weight_values[mode.index_range()], mode.index_levels, weight_offset);
});
inline constexpr auto first_scaled_mode =
    static_cast<float>(std::ranges::count(astc::modes, false, &astc::Mode::is_scaled));
static_assert(std::ranges::is_sorted(astc::modes, {}, &astc::Mode::is_scaled), "put the scaled modes last");
static_assert(std::ranges::min(endpoint_slopes) > 0, "a mode's endpoints need another offset");
static_assert(std::ranges::min(weight_slopes) > 0, "a mode's weights need another offset");

/// As `Grid`. No mode has parity bits.
struct AstcGrid {
    Float levels_per_value;
    Float last_level;
    Float slope;

    HWY_INLINE Float place(Float value, Float /*parity*/) const { return value * levels_per_value; }
    HWY_INLINE Float value(Float level, Float /*parity*/) const {
        return mirrored_value(hn::Clamp(level, all(0), last_level), last_level, slope, endpoint_offset, 255);
    }
    HWY_INLINE Float nearest(Float ideal, Float parity) const { return value(hn::Round(place(ideal, parity)), parity); }
};

struct AstcPrecision {
    Float steps;
    Float weight_slope;
    Float stretch;  ///< How much closer the indices lie than even ones would. The rest is a gap in the middle.
    AstcGrid grid;
    Mask is_scaled;

    HWY_INLINE Float weight(Float index) const { return mirrored_value(index, steps, weight_slope, weight_offset, 64); }
    HWY_INLINE Float index_at(Float place) const {
        const Float mirrored = steps - place;
        const Float low =
            hn::Round(hn::Clamp(hn::Min(place, mirrored) * stretch, all(0), steps * all(0.5F) - all(0.25F)));
        return choose(mirrored < place, steps - low, low);
    }
    HWY_INLINE Plane places(const Plane& indices) const {
        Plane weights;
        for (int i = 0; i < block_pixels; ++i) weights[i] = weight(indices[i]);
        return weights;
    }
    HWY_INLINE static Float last_place() { return all(64); }
};

HWY_INLINE AstcPrecision astc_precision(Word mode) {
    const Float steps = look_up(mode_steps, mode);
    const Float slope = look_up(weight_slopes, mode);
    const Float last_level = look_up(mode_last_levels, mode);
    // Rounding down takes a half from the weights in the middle, on average.
    return {steps,
            slope,
            all(64) / (steps * slope - all(1.5F)),
            {last_level * all(1.0F / 255), last_level, look_up(endpoint_slopes, mode)},
            to_float(mode) >= all(first_scaled_mode)};
}

/// In some lanes, replaces the colours of a line with the nearest ones of which one is a share of the other.
template <std::size_t Channels>
HWY_NOINLINE void scale_colors(const IdealLine<Channels>& ideal, const AstcPrecision& precision, Line<Channels>& line) {
    Color<3> from;
    Color<3> to;
    Color<3> hue;
    for (std::size_t c = 0; c < 3; ++c) {
        from[c] = ideal.line.from[c];
        to[c] = ideal.line.to[c];
        hue[c] = from[c] * (ideal.from_weight + ideal.cross_weight) + to[c] * (ideal.to_weight + ideal.cross_weight);
    }
    const Mask rises = dot(from, hue) <= dot(to, hue);
    const Float brightness = hn::Max(dot(from, hue), dot(to, hue)) * inverse(dot(hue, hue));
    Color<3> bright;
    for (std::size_t c = 0; c < 3; ++c) bright[c] = precision.grid.nearest(hue[c] * brightness, all(0));
    // Rounding down takes a half from each channel, on average.
    const Float dark = hn::Min(dot(from, bright), dot(to, bright)) + (bright[0] + bright[1] + bright[2]) * all(0.5F);
    const Float share =
        precision.grid.nearest(all(256) * dark * inverse(dot(bright, bright)), all(0)) * all(1.0F / 256);
    for (std::size_t c = 0; c < 3; ++c) {
        const Float darker = hn::Floor(bright[c] * share);
        line.from[c] = choose(precision.is_scaled, choose(rises, darker, bright[c]), line.from[c]);
        line.to[c] = choose(precision.is_scaled, choose(rises, bright[c], darker), line.to[c]);
    }
}

template <std::size_t Channels>
HWY_INLINE Line<Channels> storable_line(const IdealLine<Channels>& ideal, const AstcPrecision& precision) {
    std::array<AstcGrid, Channels> grids;
    grids.fill(precision.grid);
    Line<Channels> line = snap_line(ideal, grids, {all(0), all(0)}).line;
    if constexpr (Channels >= 3) {
        if (any(precision.is_scaled)) scale_colors(ideal, precision, line);
    }
    return line;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
