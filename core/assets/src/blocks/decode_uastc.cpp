// A block holds its mode, hints for the transcoder, a pattern or a channel, the endpoints and then the indices.

#include "blocks/astc_block.hpp"

namespace tw::blocks {
namespace {

/// By a block's first seven bits; -1 for the one code that is reserved.
constexpr auto mode_numbers = [] {
    std::array<int, 128> table{};
    table.fill(-1);
    for (int number = 0; number < astc::uastc_modes; ++number) {
        const astc::Mode& mode = astc::modes[number];
        for (int bits = mode.code; bits < 128; bits += 1 << mode.code_bits) table[bits] = number;
    }
    return table;
}();

using Endpoints = std::array<std::array<Rgba, 2>, 3>;

/// All digits come first, each group as the plain number that it spells, and then all low bits.
Endpoints read_endpoints(BitReader& reader, const astc::Mode& mode) {
    const int range_number = mode.range();
    const astc::Range range = astc::ranges[range_number];
    std::array<int, 20> digits{};
    for (int first = 0; range.base > 1 && first < mode.values(); first += range.group()) {
        int number = reader.take(range.digit_bits(std::min(range.group(), mode.values() - first)));
        for (int i = 0; i < range.group(); ++i) {
            const int rest = range.base == 3 ? number / 3 : number / 5;
            digits[first + i] = number - rest * range.base;
            number = rest;
        }
    }
    Endpoints endpoints;
    const int* digit = digits.data();
    for (int s = 0; s < mode.subsets; ++s) {
        endpoints[s].fill({0, 0, 0, 255});
        for (int place = 0; place < mode.channels; ++place) {
            for (Rgba& end : endpoints[s]) {
                end[mode.channel(place)] =
                    astc::endpoint_values[range_number][*digit++ << range.bits | reader.take(range.bits)];
                if (mode.channels == 2) end[1] = end[2] = end[0];
            }
        }
    }
    return endpoints;
}

}  // namespace

Tile decode_uastc(const std::uint8_t* block) {
    Tile tile;
    tile.fill(astc::error_color);
    const int number = mode_numbers[block[0] & 127];
    if (number < 0) return tile;
    const astc::Mode& mode = astc::modes[number];
    BitReader reader(block, 16);
    reader.skip(mode.code_bits);
    if (number == astc::solid_mode) {
        for (std::uint8_t& value : tile[0]) value = reader.take(8);
        tile.fill(Rgba(tile[0]));
        return tile;
    }
    reader.skip(astc::hint_bits(number));
    const astc::PatternSet set = astc::patterns_of(number);
    const int pattern = set.first + reader.take(set.bits);
    if (pattern >= set.first + set.count) return tile;
    const astc::Partition partition = mode.subsets > 1 ? astc::patterns[pattern].subsets : astc::Partition{};
    const int apart = mode.planes == 1 ? -1 : mode.channels == 2 ? 3 : reader.take(2);
    const Endpoints endpoints = read_endpoints(reader, mode);

    const auto& weight_values = astc::weight_values[mode.index_range()];
    for (int i = 0; i < 16; ++i) {
        const bool is_anchor = i == (mode.subsets > 1 ? astc::patterns[pattern].anchors[partition[i]] : 0);
        const int bits = mode.index_bits() - static_cast<int>(is_anchor);
        const int first = weight_values[reader.take(bits)];
        const int second = mode.planes == 2 ? weight_values[reader.take(bits)] : 0;
        const auto& [from, to] = endpoints[partition[i]];
        for (int c = 0; c < 4; ++c) {
            // The top byte of ASTC's linear decode mode.
            const int weight = c == apart ? second : first;
            tile[i][c] = ((from[c] * (64 - weight) + to[c] * weight) * 257 + 32) >> 14;
        }
    }
    return tile;
}

}  // namespace tw::blocks
