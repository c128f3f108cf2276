#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "blocks/codecs.hpp"

// The number codes and partitions of ASTC, from its chapter in the Khronos Data Format Specification.

namespace tw::astc {

inline constexpr blocks::Rgba error_color{255, 0, 255, 255};

/// The numbers from 0 to `levels() - 1`. Each is stored as its low bits and one digit in base 1, 3 or 5.
struct Range {
    int base;
    int bits;

    [[nodiscard]] constexpr int levels() const { return base << bits; }
    /// How many numbers have their digits stored together.
    [[nodiscard]] constexpr int group() const { return base == 3 ? 5 : 3; }
    /// The bits that this many digits take.
    [[nodiscard]] constexpr int digit_bits(int count) const {
        return base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0;
    }
    /// The share of its group's digit bits that follows the low bits of number `place`.
    [[nodiscard]] constexpr int share(int place) const { return digit_bits(place + 1) - digit_bits(place); }
    [[nodiscard]] constexpr int sequence_bits(int count) const { return count * bits + digit_bits(count); }
};

/// From 2 levels to 256.
inline constexpr std::array<Range, 21> ranges{{{1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1},
                                               {3, 2}, {1, 4}, {5, 2}, {3, 3}, {1, 5}, {5, 3}, {3, 4},
                                               {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8}}};
inline constexpr int least_endpoint_range = 4;
inline constexpr int weight_ranges = 12;

/// The place in `ranges` of the one with so many levels.
constexpr int range_number(int levels) {
    return static_cast<int>(std::ranges::find(ranges, levels, &Range::levels) - ranges.begin());
}

/// The finest range in which `count` numbers fit `room` bits, or -1.
constexpr int finest_range(int count, int room) {
    int number = ranges.size() - 1;
    while (number >= 0 && ranges[number].sequence_bits(count) > room) --number;
    return number;
}

constexpr int field(int value, int first, int count = 1) { return value >> first & ((1 << count) - 1); }

using Digits = std::array<std::uint8_t, 5>;

namespace detail {

constexpr std::array<int, 5> trits_of(int code) {
    const bool both_2 = field(code, 2, 3) == 7;
    const bool last_2 = field(code, 5, 2) == 3;
    const int fourth = both_2 ? 2 : last_2 ? field(code, 7) : field(code, 5, 2);
    const int fifth = both_2 || last_2 ? 2 : field(code, 7);
    const int rest = both_2 ? field(code, 5, 3) << 2 | field(code, 0, 2) : field(code, 0, 5);
    if (field(rest, 0, 2) == 3) return {std::min(field(rest, 2, 2), 2), field(rest, 4), 2, fourth, fifth};
    if (field(rest, 2, 2) == 3) return {field(rest, 0, 2), 2, 2, fourth, fifth};
    return {field(rest, 0, 2), field(rest, 2, 2), field(rest, 4), fourth, fifth};
}

constexpr std::array<int, 5> quints_of(int code) {
    const bool last_4 = field(code, 1, 2) == 3;
    if (last_4 && field(code, 5, 2) == 0) return {4, 4, field(code, 0) != 0 ? 4 : field(code, 3, 2)};
    const int third = last_4 ? 4 : field(code, 5, 2);
    const int rest = last_4 ? (code & 0b11001) | field(~code, 5, 2) << 1 : field(code, 0, 5);
    if (field(rest, 0, 3) == 5) return {field(rest, 3, 2), 4, third};
    return {field(rest, 0, 3), field(rest, 3, 2), third};
}

/// How a range with a digit is spread over all values. A letter names one of the low bits, from `a` for the lowest.
struct Spread {
    int levels;
    std::string_view bits;
    int per_digit;
};

inline constexpr std::array<Spread, 11> endpoint_spreads{{{6, "000000000", 204},
                                                          {10, "000000000", 113},
                                                          {12, "b000b0bb0", 93},
                                                          {20, "b0000bb00", 54},
                                                          {24, "cb000cbcb", 44},
                                                          {40, "cb0000cbc", 26},
                                                          {48, "dcb000dcb", 22},
                                                          {80, "dcb0000dc", 13},
                                                          {96, "edcb000ed", 11},
                                                          {160, "edcb0000e", 6},
                                                          {192, "fedcb000f", 5}}};
inline constexpr std::array<Spread, 5> weight_spreads{
    {{6, "0000000", 50}, {10, "0000000", 28}, {12, "b000b0b", 23}, {20, "b0000b0", 13}, {24, "cb000cb", 11}}};

/// The value of `width` bits that a stored number stands for.
constexpr int widen(int number, Range range, int width, const auto& spreads) {
    const int full = (1 << width) - 1;
    if (range.bits == 0) return (number * full + range.base / 2) / (range.base - 1);
    int value = 0;
    if (range.base == 1) {
        for (int bit = 0; bit < width; ++bit) value = value << 1 | field(number, range.bits - 1 - bit % range.bits);
        return value;
    }
    const Spread& spread = *std::ranges::find(spreads, range.levels(), &Spread::levels);
    for (const char letter : spread.bits) value = value << 1 | (letter == '0' ? 0 : field(number, letter - 'a'));
    value = (value + (number >> range.bits) * spread.per_digit) >> 2;
    return number % 2 == 0 ? value : full - value;
}

}  // namespace detail

/// The digits of a group, by the code that is stored for them.
template <int Base>
inline constexpr auto digits_of = [] {
    std::array<Digits, Base == 3 ? 256 : 128> table{};
    for (int code = 0; code < std::ssize(table); ++code) {
        std::ranges::copy(Base == 3 ? detail::trits_of(code) : detail::quints_of(code), table[code].begin());
    }
    return table;
}();

/// From 0 to 255, by range and stored number.
inline constexpr auto endpoint_values = [] {
    std::array<std::array<std::uint8_t, 256>, ranges.size()> table{};
    for (std::size_t r = least_endpoint_range; r < table.size(); ++r) {
        for (int n = 0; n < ranges[r].levels(); ++n)
            table[r][n] = detail::widen(n, ranges[r], 8, detail::endpoint_spreads);
    }
    return table;
}();

/// From 0 to 64, by range and stored number.
inline constexpr auto weight_values = [] {
    std::array<std::array<std::uint8_t, 32>, weight_ranges> table{};
    for (std::size_t r = 0; r < table.size(); ++r) {
        for (int n = 0; n < ranges[r].levels(); ++n) {
            const int value = detail::widen(n, ranges[r], 6, detail::weight_spreads);
            table[r][n] = value + static_cast<int>(value > 32);
        }
    }
    return table;
}();

/// The subset of each pixel, in reading order.
using Partition = std::array<std::uint8_t, 16>;

/// One of the 1,024 ways to split a 4x4 block into 2, 3 or 4 subsets. Each pixel goes to the highest of some ramps.
constexpr Partition partition(int subsets, int seed) {
    std::uint32_t hash = seed + (subsets - 1) * 1024;
    hash ^= hash >> 15;
    hash *= 0xeede0891;
    hash ^= hash >> 5;
    hash += hash << 16;
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;

    const std::array<int, 2> shifts{5 - field(seed, 1), subsets == 3 ? 6 : 5};
    Partition result{};
    std::array<std::uint8_t, 16> highest{};
    for (int s = 0; s < subsets; ++s) {
        const auto slope = [&](int axis) {
            const std::uint32_t root = hash >> (8 * s + 4 * axis) & 15;
            return 2 * (root * root >> shifts[axis == seed % 2 ? 1 : 0]);
        };
        const std::uint32_t across = slope(0);
        const std::uint32_t down = slope(1);
        for (std::uint32_t i = 0; i < 16; ++i) {
            const std::uint8_t height = (across * (i % 4) + down * (i / 4) + (hash >> (14 - 4 * s))) & 63;
            result[i] = height > highest[i] ? s : result[i];
            highest[i] = std::max(highest[i], height);
        }
    }
    return result;
}

}  // namespace tw::astc
