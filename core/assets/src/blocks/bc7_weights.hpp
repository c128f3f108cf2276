#pragma once

#include <array>

#include "blocks/bits.hpp"

namespace tw::blocks {

/// Each pixel's place between its endpoints, in 64ths, from the indices of BC6H or BC7.
inline std::array<int, 16> read_weights(BitReader& reader, int bits, int anchors) {
    const int step = (64 << 10) / ((1 << bits) - 1);
    std::array<int, 16> weights;
    for (int i = 0; i < 16; ++i) weights[i] = (reader.take(bits - (anchors >> i & 1)) * step + 512) >> 10;
    return weights;
}

}  // namespace tw::blocks
