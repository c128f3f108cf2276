#include <algorithm>
#include <bit>
#include <utility>

#include "blocks/bc7_format.hpp"
#include "blocks/bc7_weights.hpp"
#include "blocks/bits.hpp"
#include "blocks/codecs.hpp"

namespace tw::blocks {
namespace {

/// Fills a byte by repeating the value's top bits.
std::uint8_t expand(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }

std::uint8_t between(int from, int to, int step, int steps) {
    return (from * (steps - step) + to * step + steps / 2) / steps;
}

Rgba unpack_565(int color) { return {expand(color >> 11, 5), expand(color >> 5 & 63, 6), expand(color & 31, 5), 255}; }

Tile decode_colors(const std::uint8_t* block, bool may_cut_out) {
    BitReader reader(block, 8);
    const int from = reader.take(16);
    const int to = reader.take(16);
    std::array<Rgba, 4> palette{unpack_565(from), unpack_565(to)};
    const int steps = may_cut_out && from <= to ? 2 : 3;
    for (int step = 1; step < steps; ++step) {
        for (int c = 0; c < 4; ++c) palette[step + 1][c] = between(palette[0][c], palette[1][c], step, steps);
    }
    Tile tile;
    for (Rgba& pixel : tile) pixel = palette[reader.take(2)];
    return tile;
}

void decode_channel(const std::uint8_t* block, int channel, Tile& tile) {
    BitReader reader(block + 2, 6);
    std::array<std::uint8_t, 8> palette{block[0], block[1], 0, 0, 0, 0, 0, 255};
    const int steps = block[0] > block[1] ? 7 : 5;
    for (int step = 1; step < steps; ++step) palette[step + 1] = between(block[0], block[1], step, steps);
    for (Rgba& pixel : tile) pixel[channel] = palette[reader.take(3)];
}

/// Two for each subset.
std::array<Rgba, 6> read_endpoints(BitReader& reader, const bc7::Mode& mode) {
    const int count = 2 * mode.subsets;
    const std::array<int, 4> bits{mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits};
    std::array<Rgba, 6> endpoints{};
    for (int c = 0; c < 4; ++c) {
        for (int end = 0; end < count; ++end) endpoints[end][c] = reader.take(bits[c]);
    }
    const int parity_bits = mode.parity == bc7::Parity::none ? 0 : 1;
    int parity = 0;
    for (int end = 0; end < count; ++end) {
        if (mode.parity == bc7::Parity::per_endpoint || end % 2 == 0) parity = reader.take(parity_bits);
        for (int c = 0; c < 4; ++c) {
            std::uint8_t& value = endpoints[end][c];
            value = bits[c] == 0 ? 255 : expand(value << parity_bits | parity, bits[c] + parity_bits);
        }
    }
    return endpoints;
}

}  // namespace

Tile decode_bc1(const std::uint8_t* block) { return decode_colors(block, true); }

Tile decode_bc2(const std::uint8_t* block) {
    Tile tile = decode_colors(block + 8, false);
    BitReader alphas(block, 8);
    for (Rgba& pixel : tile) pixel[3] = expand(alphas.take(4), 4);
    return tile;
}

Tile decode_bc3(const std::uint8_t* block) {
    Tile tile = decode_colors(block + 8, false);
    decode_channel(block, 3, tile);
    return tile;
}

Tile decode_bc4(const std::uint8_t* block) {
    Tile tile;
    decode_channel(block, 0, tile);
    for (Rgba& pixel : tile) pixel = {pixel[0], pixel[0], pixel[0], 255};
    return tile;
}

Tile decode_bc5(const std::uint8_t* block) {
    Tile tile;
    tile.fill({0, 0, 0, 255});
    decode_channel(block, 0, tile);
    decode_channel(block + 8, 1, tile);
    return tile;
}

Tile decode_bc7(const std::uint8_t* block) {
    Tile tile{};
    if (block[0] == 0) return tile;  // A reserved mode, which is transparent black.
    const int number = std::countr_zero(block[0]);
    const bc7::Mode& mode = bc7::modes[number];
    BitReader reader(block, 16);
    reader.take(number + 1);
    const bc7::Partition partition = bc7::partition(mode.subsets, reader.take(mode.partition_bits));
    const int rotation = reader.take(mode.rotation_bits);
    const bool swap = reader.take(mode.swap_bits) != 0;
    const std::array<Rgba, 6> endpoints = read_endpoints(reader, mode);
    auto color_weights = read_weights(reader, mode.index_bits, partition.anchors);
    auto alpha_weights = mode.second_index_bits > 0 ? read_weights(reader, mode.second_index_bits, 1) : color_weights;
    if (swap) std::swap(color_weights, alpha_weights);

    for (int i = 0; i < 16; ++i) {
        const int subset = (partition.subsets[1] >> i & 1) + 2 * (partition.subsets[2] >> i & 1);
        for (int c = 0; c < 4; ++c) {
            const int weight = c < 3 ? color_weights[i] : alpha_weights[i];
            tile[i][c] = between(endpoints[2 * subset][c], endpoints[2 * subset + 1][c], weight, 64);
        }
        if (rotation > 0) std::swap(tile[i][3], tile[i][rotation - 1]);
    }
    return tile;
}

}  // namespace tw::blocks
