// Writes a fitted block as ASTC or as UASTC. Each mode has a function of its own, in which every size is a constant.

#include <numeric>
#include <utility>

#include "blocks/astc_block.hpp"

namespace tw::astc {
namespace {

using blocks::BlockBits;
using blocks::BlockWriter;

/// For each value from 0 to 255, the stored number of the least endpoint value that is not below it.
template <int RangeNumber>
constexpr auto endpoint_numbers = [] {
    std::array<std::uint8_t, 256> table{};
    for (int n = 0; n < ranges[RangeNumber].levels(); ++n) table[endpoint_values[RangeNumber][n]] = n;
    for (int value = 254; value > 0; --value) {
        if (table[value] == 0) table[value] = table[value + 1];
    }
    return table;
}();

/// The stored number for each index. In a range with digits, the numbers are not in the order of their weights.
template <int RangeNumber>
constexpr auto index_numbers = [] {
    std::array<std::uint8_t, ranges[RangeNumber].levels()> table{};
    std::iota(table.begin(), table.end(), 0);
    std::ranges::sort(table, {}, [](int number) { return weight_values[RangeNumber][number]; });
    return table;
}();

/// ASTC's code for a group of digits, by the number that they spell. A short group is stored without the code's top
/// bits, so of two codes for the same digits this has the smaller.
template <int Base>
constexpr auto codes_of = [] {
    std::array<std::uint8_t, 243> table{};
    for (int code = digits_of<Base>.size() - 1; code >= 0; --code) {
        int number = 0;
        for (int i = 4; i >= 0; --i) number = number * Base + digits_of<Base>[code][i];
        table[number] = code;
    }
    return table;
}();

template <int RangeNumber, int Count>
struct Sequence {
    static constexpr Range range = ranges[RangeNumber];
    std::array<std::uint8_t, Count> numbers;

    /// Each number's low bits are followed by a part of its group's code.
    [[nodiscard]] BlockBits as_astc() const {
        BlockWriter writer;
        int code = 0;
#pragma GCC unroll 32
        for (int i = 0; i < Count; ++i) {
            writer.put(low_bits(i), range.bits);
            if constexpr (range.base > 1) {
                const int place = i % range.group();
                if (place == 0) code = codes_of<range.base>[digits(i)];
                writer.put(field(code, range.digit_bits(place), range.share(place)), range.share(place));
            }
        }
        return writer.bits();
    }

    /// All digits come first, and then all low bits.
    void put_as_uastc(BlockWriter& writer) const {
#pragma GCC unroll 6
        for (int first = 0; first < (range.base > 1 ? Count : 0); first += range.group()) {
            writer.put(digits(first), range.digit_bits(std::min(range.group(), Count - first)));
        }
#pragma GCC unroll 16
        for (int i = 0; i < Count; ++i) writer.put(low_bits(i), range.bits);
    }

    [[nodiscard]] int low_bits(int i) const { return field(numbers[i], 0, range.bits); }

    /// The number that the digits of the group from `first` on spell, the first digit being the lowest.
    [[nodiscard]] int digits(int first) const {
        int number = 0;
#pragma GCC unroll 5
        for (int i = range.group() - 1; i >= 0; --i) {
            if (first + i < Count) number = number * range.base + (numbers[first + i] >> range.bits);
        }
        return number;
    }
};

/// Something for each subset. No fit has three.
using BySubset = std::array<int, 2>;

/// The least number of 256ths of one colour that, rounded down, reach another.
int least_scale(const blocks::Rgba& dark, const blocks::Rgba& bright) {
    int scale = 0;
    for (int c = 0; c < 3; ++c) {
        if (dark[c] > 0) scale = std::max(scale, (256 * dark[c] - 1) / bright[c] + 1);
    }
    return scale;
}

/// Bit `c` of `turned[s]` says that the ends of that channel and subset trade places.
template <int Number>
auto endpoint_sequence(const Block& block, BySubset turned) {
    constexpr Mode mode = modes[Number];
    Sequence<mode.range(), mode.values()> sequence;
    auto next = sequence.numbers.begin();
    const auto add = [&](int value) { *next++ = endpoint_numbers<mode.range()>[value]; };
    for (int s = 0; s < mode.subsets; ++s) {
        const auto& ends = block.endpoints[s];
        if (mode.is_scaled) {
            const int dark = turned[s] & 1;
            for (int c = 0; c < 3; ++c) add(ends[1 - dark][c]);
            add(least_scale(ends[dark], ends[1 - dark]));
        }
#pragma GCC unroll 4
        for (int place = mode.is_scaled ? 3 : 0; place < mode.channels; ++place) {
            const int channel = mode.channel(place);
            const int first = field(turned[s], channel);
            add(ends[first][channel]);
            add(ends[1 - first][channel]);
        }
    }
    return sequence;
}

/// The indices of the upper and the lower eight pixels, joined, after `flips[s]` has flipped bits of each in subset
/// `s`.
template <int Number>
BlockBits join_indices(const Block& block, BySubset flips) {
    constexpr Mode mode = modes[Number];
    constexpr int bits = mode.index_bits() * mode.planes;
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    auto halves = std::bit_cast<BlockBits>(block.indices);
    const auto subsets = mode.subsets > 1 ? std::bit_cast<BlockBits>(patterns[block.pattern].subsets) : BlockBits{};
    for (int k = 0; k < 2; ++k) {
        std::uint64_t half = halves[k] ^ each_byte * flips[0];
        half ^= subsets[k] * (flips[0] ^ flips[1]);
        half = (half & 0x00ff00ff00ff00ff) | (half & 0xff00ff00ff00ff00) >> (8 - bits);
        half = (half & 0x0000ffff0000ffff) | (half & 0xffff0000ffff0000) >> (16 - 2 * bits);
        halves[k] = (half & 0xffffffff) | half >> 32 << 4 * bits;
    }
    return halves;
}

/// ASTC's first 11 bits, for a weight at every pixel.
constexpr int block_mode(const Mode& mode) {
    const int range = mode.index_range();
    const int code = range % 6 + 2;
    return code >> 1 | (code & 1) << 4 | 2 << 5 | range / 6 << 9 | (mode.planes - 1) << 10;
}

/// `turned[s]` is -1 for a subset whose indices count from the other end, or else 0.
template <int Number>
BlockBits astc_weights(const Block& block, BySubset turned) {
    constexpr Mode mode = modes[Number];
    if constexpr (ranges[mode.index_range()].base == 1) {
        constexpr int bits = mode.index_bits() * mode.planes;
        BlockWriter writer;
        for (const auto half : join_indices<Number>(block, {field(turned[0], 0, bits), field(turned[1], 0, bits)})) {
            writer.put(half, 8 * bits);
        }
        return writer.bits();
    } else {
        constexpr int last = (mode.planes == 2 ? mode.index_levels * mode.index_levels : mode.index_levels) - 1;
        Sequence<mode.index_range(), 16 * mode.planes> sequence;
        for (int i = 0; i < 16; ++i) {
            const int turn = turned[mode.subsets > 1 ? patterns[block.pattern].subsets[i] : 0];
            const unsigned both = std::abs((last & turn) - block.indices[i]);
            const unsigned second = mode.planes == 2 ? both / mode.index_levels : 0;
            sequence.numbers[i * mode.planes] = index_numbers<mode.index_range()>[both - second * mode.index_levels];
            if (mode.planes == 2) sequence.numbers[2 * i + 1] = index_numbers<mode.index_range()>[second];
        }
        return sequence.as_astc();
    }
}

template <int Number>
BlockBits astc_bits(const Block& block) {
    constexpr Mode mode = modes[Number];
    constexpr int start = mode.subsets > 1 ? 29 : 17;
    constexpr int end = 128 - ranges[mode.index_range()].sequence_bits(16 * mode.planes) - 2 * (mode.planes - 1);
    static_assert(mode.range() == finest_range(mode.values(), end - start),
                  "a decoder takes the finest range that fits");

    // Colours with the brighter end first would mean something else.
    BySubset turned{};
    for (int s = 0; mode.channels >= 3 && s < mode.subsets; ++s) {
        const auto& [from, to] = block.endpoints[s];
        turned[s] = -static_cast<int>(from[0] + from[1] + from[2] > to[0] + to[1] + to[2]);
    }
    BlockWriter writer;
    writer.put(block_mode(mode) | (mode.subsets - 1) << 11, 13);
    if (mode.subsets > 1) writer.put(patterns[block.pattern].seed, 12);
    writer.put(mode.format(), 4);
    const BlockBits endpoints = endpoint_sequence<Number>(block, turned).as_astc();
    writer.put(endpoints[0], std::min(end - start, 64));
    if (end - start > 64) writer.put(endpoints[1], end - start - 64);
    if (mode.planes == 2) writer.put(block.channel, 2);
    const BlockBits weights = blocks::reversed(astc_weights<Number>(block, turned));
    return {writer.bits()[0] | weights[0], writer.bits()[1] | weights[1]};
}

template <>
BlockBits astc_bits<solid_mode>(const Block& block) {
    BlockWriter writer;
    writer.put(0xfffffffffffffdfc, 64);
    for (const int value : block.endpoints[0][0]) writer.put(value * 257, 16);
    return writer.bits();
}

constexpr std::uint64_t without_bit(std::uint64_t bits, int bit) {
    const std::uint64_t below = (std::uint64_t{1} << bit) - 1;
    return (bits & below) | (bits >> 1 & ~below);
}

/// Writes the indices without the top bits of the anchors', which are 0.
template <int Number>
void put_uastc_indices(const Block& block, BySubset flips, BlockWriter& writer) {
    constexpr Mode mode = modes[Number];
    constexpr int bits = mode.index_bits() * mode.planes;
    BlockBits halves = join_indices<Number>(block, flips);
    int first_half_bits = 8 * bits - mode.planes;
    if (mode.subsets == 2) {
        const int anchor = std::max(patterns[block.pattern].anchors[0], patterns[block.pattern].anchors[1]);
        halves[anchor / 8] = without_bit(halves[anchor / 8], anchor % 8 * bits + bits - 1);
        first_half_bits -= static_cast<int>(anchor < 8);
    }
    for (int plane = mode.planes; plane > 0; --plane) halves[0] = without_bit(halves[0], plane * mode.index_bits() - 1);
    writer.put(halves[0], first_half_bits);
    writer.put(halves[1], 8 * bits);
}

template <int Number>
BlockBits uastc_bits(const Block& block) {
    constexpr Mode mode = modes[Number];
    // A line whose anchor is in its upper half is turned round.
    BySubset turned{};
    BySubset flips{};
    for (int s = 0; s < mode.subsets; ++s) {
        const int anchor = block.indices[mode.subsets > 1 ? patterns[block.pattern].anchors[s] : 0];
        for (int plane = 0; plane < mode.planes; ++plane) {
            const int turn = field(anchor, (plane + 1) * mode.index_bits() - 1);
            const int apart = mode.planes == 2 ? 1 << block.channel : 0;
            turned[s] |= turn * (plane == 0 ? ~apart : apart);
            flips[s] |= turn * mode.steps() << plane * mode.index_bits();
        }
    }
    BlockWriter writer;
    writer.put(mode.code, mode.code_bits);
    writer.put(block.hints, hint_bits(Number));
    if (mode.subsets > 1) writer.put(block.pattern - patterns_of(Number).first, patterns_of(Number).bits);
    if (mode.planes == 2 && mode.channels > 2) writer.put(block.channel, 2);
    endpoint_sequence<Number>(block, turned).put_as_uastc(writer);
    put_uastc_indices<Number>(block, flips, writer);
    return writer.bits();
}

template <>
BlockBits uastc_bits<solid_mode>(const Block& block) {
    BlockWriter writer;
    writer.put(modes[solid_mode].code, modes[solid_mode].code_bits);
    writer.put(std::bit_cast<std::uint32_t>(block.endpoints[0][0]), 32);
    writer.put(block.hints, hint_bits(solid_mode));
    return writer.bits();
}

using Packer = BlockBits (*)(const Block&);

template <int Number>
constexpr std::array<Packer, 2> packers_of() {
    if constexpr (modes[Number].subsets > 2) {
        return {};
    } else if constexpr (Number >= uastc_modes) {
        return {astc_bits<Number>};
    } else {
        return {astc_bits<Number>, uastc_bits<Number>};
    }
}

constexpr auto packers = []<int... Numbers>(std::integer_sequence<int, Numbers...>) {
    return std::array{packers_of<Numbers>()...};
}(std::make_integer_sequence<int, modes.size()>());

}  // namespace

BlockBits pack_astc(const Block& block) { return packers[block.mode][0](block); }

BlockBits pack_uastc(const Block& block) { return packers[block.mode][1](block); }

}  // namespace tw::astc
