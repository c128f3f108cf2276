// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_ASTC_CHOICE) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_ASTC_CHOICE
#undef TICKWORK_BLOCKS_ASTC_CHOICE
#else
#define TICKWORK_BLOCKS_ASTC_CHOICE
#endif

#include "blocks/astc_precision-inl.hpp"
#include "blocks/row_encoder-inl.hpp"
#include "blocks/shape_fit-inl.hpp"

// Predicts which mode of a family suits a block, from the block's statistics.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// A mode, with its pattern or its separate channel, and the error that it is likely to have.
struct Choice {
    Word mode = word(0);
    Word pattern = word(0);
    Word channel = word(0);
    Float error = all(no_error_yet);

    HWY_INLINE void consider(const Choice& other) {
        const Mask better = other.error < error;
        *this = {choose(better, other.mode, mode), choose(better, other.pattern, pattern),
                 choose(better, other.channel, channel), choose(better, other.error, error)};
    }
};

/// A mode, and the error that its rounding is likely to add.
struct Candidate {
    int number;
    bool is_grey;
    bool is_scaled;
    float per_spread;  ///< Of indices, for each unit of spread along the lines.
    float of_endpoints;
};

/// The modes of a family for blocks with so many channels, in the order of their numbers.
template <std::size_t Channels, int Subsets, int Planes>
inline constexpr auto candidates = [] {
    constexpr auto belongs = [](const astc::Mode& mode) {
        return mode.subsets == Subsets && mode.planes == Planes &&
               (mode.has_alpha() == (Channels == 4) || (mode.channels == 2 && Planes == 1)) &&
               mode.code != astc::modes[astc::solid_mode].code && mode.code != astc::modes[7].code;
    };
    std::array<Candidate, std::ranges::count_if(astc::modes, belongs)> list{};
    auto next = list.begin();
    for (int number = 0; number < std::ssize(astc::modes); ++number) {
        if (!belongs(astc::modes[number])) continue;
        const float gap = 255 / mode_last_levels[number];
        *next++ = {number, astc::modes[number].channels < 3, astc::modes[number].is_scaled,
                   1 / (mode_steps[number] * mode_steps[number]), (gap * gap - 1) * 0.45F * Channels};
    }
    return list;
}();

template <std::size_t Channels>
HWY_INLINE Mask is_grey(const Moments<Channels>& block) {
    const auto& products = block.products;
    const auto same = [&](int a, int b)
                          HWY_ATTR { return products[a][a] + products[b][b] == products[a][b] + products[a][b]; };
    return hn::And(same(1, 0), same(2, 1));
}

/// The squared distances of some colours from the line through black and their mean, where a scaled mode puts them.
template <std::size_t Channels>
HWY_INLINE Float hue_spread(const Moments<Channels>& moments) {
    const auto scatter = scatter_of(moments);
    const Color<3> hue{moments.sum[0], moments.sum[1], moments.sum[2]};
    Float total = all(0);
    Float along = all(0);
    for (std::size_t c = 0; c < 3; ++c) {
        total += scatter[c][c];
        along += hue[c] * dot<3>({scatter[c][0], scatter[c][1], scatter[c][2]}, hue);
    }
    return total - along * inverse(dot(hue, hue));
}

/// Where pixels are taken to lie along their line.
enum class Spacing {
    anywhere,
    near_indices,  ///< As on a steady slope across the block, which has four values.
    at_ends,       ///< As in drawn art, so that only the endpoints matter.
};

struct ModeRules {
    bool only_uastc = false;
    Spacing spacing = Spacing::anywhere;
};

/// How a block would be divided, and how its colours then lie.
struct Layout {
    Word pattern = word(0);
    Word channel = word(0);
    Float along;
    Float across;
    Float across_hues;  ///< As `hue_spread`. Only for blocks with alpha.
    Mask is_grey;
};

/// The factors here are from trials on photographs, decals, sprites and material maps.
template <std::size_t Channels, int Subsets, int Planes>
HWY_INLINE Choice predict_mode(const Layout& layout, ModeRules rules) {
    // A grey or a scaled mode can keep only alpha apart.
    const Mask colors_together = Planes == 1 ? everywhere(true) : to_float(layout.channel) == all(3);
    const Mask grey = hn::And(layout.is_grey, colors_together);
    const bool any_grey = any(grey);
    const Float spread = layout.along * all(std::array{0.3F, 0.03F, 0.0002F}[static_cast<int>(rules.spacing)]);
    Choice choice{.pattern = layout.pattern, .channel = layout.channel};
    for (const Candidate& mode : candidates<Channels, Subsets, Planes>) {
        if (rules.only_uastc && mode.number >= astc::uastc_modes) break;
        if (mode.is_grey && !any_grey) continue;
        Float error = layout.across;
        if (mode.is_scaled)
            error = hn::Max(error, layout.across_hues) + hn::Min(error, layout.across_hues) * all(0.25F) + all(2);
        error += spread * all(mode.per_spread) + all(mode.of_endpoints);
        const Mask better = hn::And(error < choice.error, mode.is_grey     ? grey
                                                          : mode.is_scaled ? colors_together
                                                                           : everywhere(true));
        choice.error = choose(better, error, choice.error);
        choice.mode = choose(better, word(mode.number), choice.mode);
    }
    return choice;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
