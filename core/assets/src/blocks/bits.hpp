#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace tw::blocks {

static_assert(std::endian::native == std::endian::little, "blocks are read and written as little-endian words");

/// 16 bytes, the lower half first.
using BlockBits = std::array<std::uint64_t, 2>;

/// Takes fields from a block, lowest bits first.
class BitReader {
public:
    BitReader(const std::uint8_t* block, std::size_t size) { std::memcpy(halves_.data(), block, size); }

    explicit BitReader(const BlockBits& bits) : halves_(bits) {}

    /// `count` is at most 16.
    int take(int count) {
        const auto value = static_cast<int>(halves_[0] & ((1U << count) - 1));
        skip(count);
        return value;
    }

    /// `count` is at most 63.
    void skip(int count) {
        halves_[0] = halves_[0] >> count | halves_[1] << 1 << (63 - count);
        halves_[1] >>= count;
    }

private:
    BlockBits halves_{};
};

/// Puts fields into one block, lowest bits first.
class BlockWriter {
public:
    /// `value` has no bit set past `count`.
    void put(std::uint64_t value, int count) {
        if (used_ < 64) {
            halves_[0] |= value << used_;
            halves_[1] |= value >> 1 >> (63 - used_);
        } else {
            halves_[1] |= value << (used_ & 63);
        }
        used_ += count;
    }

    [[nodiscard]] const BlockBits& bits() const { return halves_; }

private:
    BlockBits halves_{};
    int used_ = 0;
};

/// The same 128 bits, the last one first.
inline BlockBits reversed(const BlockBits& bits) {
    const auto reverse = [](std::uint64_t half) {
        half = (half & 0x5555555555555555) << 1 | (half >> 1 & 0x5555555555555555);
        half = (half & 0x3333333333333333) << 2 | (half >> 2 & 0x3333333333333333);
        half = (half & 0x0f0f0f0f0f0f0f0f) << 4 | (half >> 4 & 0x0f0f0f0f0f0f0f0f);
        return __builtin_bswap64(half);
    };
    return {reverse(bits[1]), reverse(bits[0])};
}

}  // namespace tw::blocks
