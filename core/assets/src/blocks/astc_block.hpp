#pragma once

#include <bit>
#include <cstddef>

#include "blocks/astc_format.hpp"
#include "blocks/bits.hpp"

// A block between fitting and packing. Its modes are those of the UASTC texture specification, each of which is also
// a way to write an ASTC block, and a few more that only ASTC has.

namespace tw::astc {

struct Mode {
    int channels;  ///< Grey, grey and alpha, RGB, or RGBA.
    int subsets;
    int planes;  ///< With 2, one channel has indices of its own.
    int index_levels;
    int endpoint_levels;
    int code = 0;  ///< The first bits of a UASTC block.
    int code_bits = 0;
    bool is_scaled = false;  ///< The darker end's colour is stored as one number: a share of the brighter one's.

    [[nodiscard]] constexpr int steps() const { return index_levels - 1; }
    [[nodiscard]] constexpr int index_range() const { return range_number(index_levels); }
    /// Only for a power of two, as in all modes of UASTC.
    [[nodiscard]] constexpr int index_bits() const { return std::countr_zero(static_cast<unsigned>(index_levels)); }
    [[nodiscard]] constexpr int values() const { return 2 * (is_scaled ? channels - 1 : channels) * subsets; }
    /// What ASTC calls the colour endpoint mode.
    [[nodiscard]] constexpr int format() const { return 4 * (channels - 1) - (is_scaled ? 2 : 0); }
    [[nodiscard]] constexpr int range() const { return range_number(endpoint_levels); }
    [[nodiscard]] constexpr bool has_alpha() const { return channels % 2 == 0; }
    /// The channel of RGBA that is stored in a place.
    [[nodiscard]] constexpr int channel(int place) const { return channels == 2 ? 3 * place : place; }
    /// UASTC's RGBA modes with the shortest codes have no room for an ETC1 bias, or for the second BC1 hint.
    [[nodiscard]] constexpr bool has_all_hints() const { return code_bits > 3; }
};

constexpr Mode scaled(Mode mode) {
    mode.is_scaled = true;
    return mode;
}

inline constexpr int solid_mode = 8;
inline constexpr int uastc_modes = 19;
inline constexpr auto modes = std::to_array<Mode>({
    {3, 1, 1, 16, 192, 0x01, 4},  // 0
    {3, 1, 1, 4, 256, 0x35, 6},   // 1
    {3, 2, 1, 8, 16, 0x1d, 5},    // 2
    {3, 3, 1, 4, 12, 0x03, 5},    // 3
    {3, 2, 1, 4, 40, 0x13, 5},    // 4
    {3, 1, 1, 8, 256, 0x0b, 5},   // 5
    {3, 1, 2, 4, 160, 0x1b, 5},   // 6
    {3, 2, 1, 4, 40, 0x07, 5},    // 7: as 4, with other patterns
    {4, 1, 1, 2, 256, 0x17, 5},   // 8: one colour, which is the first endpoint
    {4, 2, 1, 4, 16, 0x0f, 5},    // 9
    {4, 1, 1, 16, 48, 0x02, 3},   // 10
    {4, 1, 2, 4, 48, 0x00, 2},    // 11
    {4, 1, 1, 8, 192, 0x06, 3},   // 12
    {4, 1, 2, 2, 256, 0x1f, 5},   // 13
    {4, 1, 1, 4, 256, 0x0d, 5},   // 14
    {2, 1, 1, 16, 256, 0x05, 7},  // 15
    {2, 2, 1, 4, 256, 0x15, 6},   // 16
    {2, 1, 2, 4, 256, 0x25, 6},   // 17
    {3, 1, 1, 32, 32, 0x09, 4},   // 18
    // The rest are not in UASTC.
    {1, 1, 1, 32, 256},
    {1, 2, 1, 16, 256},
    {2, 1, 1, 32, 192},
    {2, 1, 2, 6, 64},
    {2, 2, 1, 12, 32},
    {3, 1, 1, 12, 256},
    {3, 1, 1, 24, 64},
    {3, 1, 2, 5, 48},
    {3, 1, 2, 6, 16},
    {3, 2, 1, 3, 64},
    {3, 2, 1, 6, 24},
    {4, 1, 2, 5, 16},
    {4, 2, 1, 3, 20},
    {4, 2, 1, 6, 10},
    {4, 1, 2, 3, 128},
    scaled({4, 1, 1, 12, 256}),
    scaled({4, 1, 1, 16, 192}),
    scaled({4, 1, 1, 24, 64}),
    scaled({4, 1, 2, 4, 160}),
    scaled({4, 1, 2, 5, 48}),
    scaled({4, 2, 1, 3, 64}),
    scaled({4, 2, 1, 6, 24}),
});

/// A partition, and the seed that names it in ASTC.
struct Pattern {
    Partition subsets{};
    std::uint16_t seed = 0;
    /// Each subset's first pixel. UASTC stores that one's index without the top bit, which must be 0.
    std::array<std::uint8_t, 3> anchors{};

    constexpr Pattern() = default;
    constexpr Pattern(int count, int its_seed) : subsets(partition(count, its_seed)), seed(its_seed) {
        for (int i = 15; i >= 0; --i) anchors[subsets[i]] = i;
    }

    /// With a bit for each pixel.
    [[nodiscard]] constexpr std::uint32_t members(std::size_t subset) const {
        std::uint32_t set = 0;
        for (int i = 0; i < 16; ++i) set |= static_cast<std::uint32_t>(subsets[i] == subset) << i;
        return set;
    }
};

/// The patterns are numbered: UASTC's into two subsets, those of its mode 7, ASTC's other ones into two subsets, and
/// UASTC's into three.
inline constexpr int first_mode_7_pattern = 30;
inline constexpr int first_astc_pattern = 49;
inline constexpr int first_triple_pattern = 437;

/// The splits into two, for 256 seeds. Clang limits how many steps one constant may take, and all 1,024 take more.
template <int First>
inline constexpr auto splits_from = [] {
    std::array<Pattern, 256> table{};
    for (int i = 0; i < std::ssize(table); ++i) table[i] = {2, First + i};
    return table;
}();

inline constexpr auto patterns = [] {
    std::array<Pattern, first_triple_pattern + 11> table{};
    std::array<std::uint64_t, 512> seen{1};  // Sets of pixels that lack the last one. The empty set is no split.
    std::size_t count = 0;
    const auto add_if_new = [&](const Pattern& pattern) {
        const std::uint32_t set = pattern.members(1 - pattern.subsets[15]);
        if (count < first_astc_pattern || (seen[set / 64] >> set % 64 & 1) == 0) table[count++] = pattern;
        seen[set / 64] |= std::uint64_t{1} << set % 64;
    };
    for (const int seed : {28,  20,  16,  29,  91,  9,   107, 72,  149, 204, 50,  114, 496, 17,  78, 39, 252,
                           828, 43,  156, 116, 210, 476, 273, 684, 359, 246, 195, 694, 524, 36,  48, 61, 137,
                           161, 183, 226, 281, 302, 307, 479, 495, 593, 594, 605, 799, 812, 988, 993})
        add_if_new({2, seed});
    for (const auto* splits : {&splits_from<0>, &splits_from<256>, &splits_from<512>, &splits_from<768>}) {
        for (const Pattern& pattern : *splits) add_if_new(pattern);
    }
    for (const int seed : {260, 74, 32, 156, 183, 15, 745, 0, 335, 902, 254}) table[count++] = {3, seed};
    return table;
}();
static_assert(patterns.back().seed == 254, "first_triple_pattern is miscounted");

/// The SIMD code reads and writes this as words, at the places below.
struct Block {
    std::uint8_t mode;
    std::uint8_t channel;  ///< The one with the second plane's indices.
    std::uint16_t pattern;
    std::uint32_t hints;                                   ///< For UASTC, as they are stored.
    std::array<std::array<blocks::Rgba, 2>, 3> endpoints;  ///< By subset and end. Values that the mode can store.
    std::array<std::uint8_t, 16> indices;                  ///< Plus the second plane's, times the number of levels.
};

inline constexpr std::size_t hints_word = offsetof(Block, hints) / 4;
inline constexpr std::size_t endpoints_word = offsetof(Block, endpoints) / 4;
inline constexpr std::size_t indices_word = offsetof(Block, indices) / 4;
inline constexpr std::size_t block_words = sizeof(Block) / 4;

/// The bits of hints in a UASTC block.
constexpr int hint_bits(int mode) {
    if (mode == solid_mode) return 21;
    return (modes[mode].has_all_hints() ? 15 : 9) + (modes[mode].has_alpha() ? 8 : 0);
}

/// Sets the hints of a row of fitted blocks, which is the row's output. They have one subset or two.
void add_uastc_hints(const blocks::BlockRow& row);

[[nodiscard]] blocks::BlockBits pack_astc(const Block& block);
[[nodiscard]] blocks::BlockBits pack_uastc(const Block& block);

/// The patterns that a UASTC mode can name.
struct PatternSet {
    int first;
    int count;
    int bits;
};

constexpr PatternSet patterns_of(int mode) {
    if (modes[mode].subsets == 1) return {0, 1, 0};
    if (modes[mode].subsets == 3) return {first_triple_pattern, 11, 4};
    return mode == 7 ? PatternSet{first_mode_7_pattern, 19, 5} : PatternSet{0, first_mode_7_pattern, 5};
}

}  // namespace tw::astc
