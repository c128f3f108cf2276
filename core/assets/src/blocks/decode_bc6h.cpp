#include <algorithm>
#include <cstdlib>

#include "blocks/bc6h_format.hpp"
#include "blocks/bc7_format.hpp"
#include "blocks/bc7_weights.hpp"
#include "blocks/codecs.hpp"

namespace tw::blocks {
namespace {

constexpr std::uint16_t half_one = 0x3c00;

int sign_extended(int value, int bits) { return value - ((value >> (bits - 1) & 1) << bits); }

/// Widens an endpoint to 16 bits, of which one is the sign if it has one.
int widen(int value, int bits, bool is_signed) {
    if (is_signed) value = sign_extended(value, bits);
    if (bits == 16 || value == 0) return value;
    const int sign_bits = is_signed ? 1 : 0;
    const int size = std::abs(value);
    const int wide = size >= (1 << (bits - sign_bits)) - 1 ? 0xffff >> sign_bits : (2 * size + 1) << (15 - bits);
    return value < 0 ? -wide : wide;
}

/// Two for each subset.
std::array<std::array<int, 3>, 4> read_endpoints(BitReader& reader, const bc6h::Mode& mode, bool is_signed) {
    std::array<std::array<int, 3>, 4> endpoints{};
    for (const bc6h::Field& field : mode.fields()) {
        endpoints[field.endpoint][field.channel] |= reader.take(field.bits) << field.first_bit;
    }
    const std::array<int, 3> first = endpoints[0];
    for (int end = 0; end < 2 * mode.subsets; ++end) {
        for (int c = 0; c < 3; ++c) {
            int value = endpoints[end][c];
            if (end > 0 && mode.has_differences()) {
                value = (first[c] + sign_extended(value, mode.later_bits[c])) & ((1 << mode.endpoint_bits) - 1);
            }
            endpoints[end][c] = widen(value, mode.endpoint_bits, is_signed);
        }
    }
    return endpoints;
}

/// The signed format can hold minus infinity, which becomes the least finite value.
std::uint16_t to_half(int value, bool is_signed) {
    const int size = std::min<int>(std::abs(value) * 31 >> (is_signed ? 5 : 6), bc6h::largest_half);
    return value < 0 ? size | 0x8000 : size;
}

HalfTile decode(const std::uint8_t* block, bool is_signed) {
    HalfTile tile;
    tile.fill({0, 0, 0, half_one});
    const int number = block[0] & ((block[0] & 2) == 0 ? 1 : 31);
    const auto* mode = std::ranges::find(bc6h::modes, number, &bc6h::Mode::number);
    if (mode == bc6h::modes.end()) return tile;  // A reserved mode, which is black.

    BitReader reader(block, 16);
    reader.take(mode->number_bits());
    const auto endpoints = read_endpoints(reader, *mode, is_signed);
    const auto partition = bc7::partition(mode->subsets, reader.take(mode->subsets == 2 ? bc6h::partition_bits : 0));
    const auto weights = read_weights(reader, mode->index_bits(), partition.anchors);
    for (int i = 0; i < 16; ++i) {
        const int from = 2 * (partition.subsets[1] >> i & 1);
        for (int c = 0; c < 3; ++c) {
            const int sum = endpoints[from][c] * (64 - weights[i]) + endpoints[from + 1][c] * weights[i];
            tile[i][c] = to_half((sum + 32) >> 6, is_signed);
        }
    }
    return tile;
}

}  // namespace

HalfTile decode_bc6h(const std::uint8_t* block) { return decode(block, false); }
HalfTile decode_bc6h_signed(const std::uint8_t* block) { return decode(block, true); }

}  // namespace tw::blocks
