#pragma once

#include <array>
#include <cstdint>

// The tables of BC7, from the chapter on BPTC in the Khronos Data Format Specification.

namespace tw::bc7 {

/// Whether endpoints have one more low bit, common to their channels, and who shares it.
enum class Parity { none, per_endpoint, per_subset };

/// The fields of a block, in the order in which they are stored after the mode's number.
struct Mode {
    int subsets;
    int partition_bits;
    int rotation_bits;
    int swap_bits;  ///< One bit that gives the first indices to alpha, and the second to colour.
    int color_bits;
    int alpha_bits;
    Parity parity;
    int index_bits;
    int second_index_bits;
};

inline constexpr std::array<Mode, 8> modes{{
    {3, 4, 0, 0, 4, 0, Parity::per_endpoint, 3, 0},
    {2, 6, 0, 0, 6, 0, Parity::per_subset, 3, 0},
    {3, 6, 0, 0, 5, 0, Parity::none, 2, 0},
    {2, 6, 0, 0, 7, 0, Parity::per_endpoint, 2, 0},
    {1, 0, 2, 1, 5, 6, Parity::none, 2, 3},
    {1, 0, 2, 0, 7, 8, Parity::none, 2, 2},
    {1, 0, 0, 0, 7, 7, Parity::per_endpoint, 4, 0},
    {2, 6, 0, 0, 5, 5, Parity::per_endpoint, 2, 0},
}};

inline constexpr int partition_count = 64;

/// One way to split a block. Each member is a set of pixels, with a bit for each in reading order.
struct Partition {
    std::array<std::uint16_t, 3> subsets;
    /// One pixel of each subset. Its index is stored without the top bit, which must be 0.
    std::uint16_t anchors;
};

namespace tables {

inline constexpr std::array<std::uint16_t, partition_count> second_of_two{
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
inline constexpr std::array<std::uint8_t, partition_count> second_anchor_of_two{
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
    8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
    2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15};
inline constexpr std::array<std::uint16_t, partition_count> second_of_three{
    0x08cc, 0x8cc8, 0xcc80, 0xec00, 0x3300, 0x00cc, 0xff00, 0xcccc, 0x0f00, 0x0ff0, 0x00f0, 0x4444, 0x6666,
    0x2222, 0x136c, 0x008c, 0x36c8, 0x08ce, 0x3330, 0xf000, 0x00ee, 0x8888, 0x22c0, 0x4430, 0x0c22, 0x0344,
    0x6996, 0x9960, 0x0330, 0x0066, 0xc22c, 0x8c00, 0x1300, 0xc400, 0x004c, 0x2222, 0x00f0, 0x2492, 0x2942,
    0xc30c, 0xc03c, 0x00aa, 0xaa00, 0x3030, 0xc0c0, 0x9090, 0xa00a, 0xaaa0, 0x0aaa, 0xe0e0, 0x7070, 0x6660,
    0x0ee0, 0x0770, 0x0666, 0x6600, 0x0066, 0x0cc0, 0x0330, 0x6000, 0x8080, 0x1010, 0x000a, 0x08ce};
inline constexpr std::array<std::uint16_t, partition_count> third_of_three{
    0xf600, 0x7300, 0x3310, 0x00ce, 0xcc00, 0xcc00, 0x00cc, 0x3300, 0xf000, 0xf000, 0xff00, 0x8888, 0x8888,
    0xcccc, 0xec80, 0x7310, 0xc800, 0x3100, 0xccc0, 0x0ccc, 0xee00, 0x7700, 0xcc00, 0x3300, 0x00cc, 0xfc88,
    0x0660, 0x6600, 0xc88c, 0xf900, 0x0cc0, 0x7310, 0xec80, 0x08ce, 0xec80, 0x4444, 0x0f00, 0x4924, 0x4294,
    0x0c30, 0x03c0, 0xff00, 0x5500, 0xcccc, 0x0c0c, 0x6666, 0x0ff0, 0x5550, 0xf000, 0x0e0e, 0x8888, 0x9990,
    0xe00e, 0x8888, 0xf000, 0x9900, 0xff00, 0xc00c, 0xcccc, 0x9000, 0x0808, 0xeeee, 0xfff0, 0x7310};
inline constexpr std::array<std::uint8_t, partition_count> second_anchor_of_three{
    3, 3,  15, 15, 8, 3,  15, 15, 8,  8, 6,  6, 6,  5,  3,  3,  3, 3,  8, 15, 3, 3, 6, 10, 5, 8,  8, 6,  8,  5,  15, 15,
    8, 15, 3,  5,  6, 10, 8,  15, 15, 3, 15, 5, 15, 15, 15, 15, 3, 15, 5, 5,  5, 8, 5, 10, 5, 10, 8, 13, 15, 12, 3,  3};
inline constexpr std::array<std::uint8_t, partition_count> third_anchor_of_three{
    15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
    15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
    3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8};

}  // namespace tables

[[nodiscard]] constexpr Partition partition(int subsets, int number) {
    Partition result{.subsets = {0xffff, 0, 0}, .anchors = 1};
    if (subsets == 2) {
        result.subsets[1] = tables::second_of_two[number];
        result.anchors |= 1 << tables::second_anchor_of_two[number];
    } else if (subsets == 3) {
        result.subsets[1] = tables::second_of_three[number];
        result.subsets[2] = tables::third_of_three[number];
        result.anchors |= 1 << tables::second_anchor_of_three[number] | 1 << tables::third_anchor_of_three[number];
    }
    result.subsets[0] ^= result.subsets[1] | result.subsets[2];
    return result;
}

}  // namespace tw::bc7
