#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

// The tables of BC6H, from the chapter on BPTC in the Khronos Data Format Specification. An endpoint stands for a
// number of 16 bits, and 31/64 of that number is the bits of a half float. So a line is nearly straight in logarithms.

namespace tw::bc6h {

/// These are the first of BC7's partitions into two subsets.
inline constexpr int partition_bits = 5;
inline constexpr std::uint16_t largest_half = 0x7bff;

/// Some bits of one channel of an endpoint. Each subset has two endpoints.
struct Field {
    std::uint8_t channel;
    std::uint8_t endpoint;
    std::uint8_t first_bit;
    std::uint8_t bits;
};

/// A block holds its mode's number, the fields, the partition if it has two subsets, and the indices.
class Mode {
public:
    int number;
    int subsets = 1;
    int endpoint_bits = 0;
    /// If these are fewer than `endpoint_bits`, each later endpoint is stored as its difference from the first.
    std::array<int, 3> later_bits{};

    /// In `layout`, "g2:4" is bit 4 of the green of endpoint 2, and "r0:0-9" is ten bits. Bit numbers are hexadecimal.
    consteval Mode(int mode_number, std::string_view layout) : number(mode_number) {
        const auto digit = [&](std::size_t at) { return std::string_view("0123456789abcdef").find(layout[at]); };
        for (std::size_t at = 0; at < layout.size(); at += 5) {
            Field& field = fields_[field_count_++];
            field.channel = std::string_view("rgb").find(layout[at]);
            field.endpoint = digit(at + 1);
            field.first_bit = digit(at + 3);
            if (at + 4 < layout.size() && layout[at + 4] == '-') at += 2;
            field.bits = digit(at + 3) - field.first_bit + 1;
            if (field.endpoint == 0 && field.channel == 0) endpoint_bits += field.bits;
            if (field.endpoint == 1) later_bits[field.channel] += field.bits;
            if (field.endpoint == 2) subsets = 2;
        }
    }

    [[nodiscard]] constexpr std::span<const Field> fields() const { return std::span(fields_).first(field_count_); }
    [[nodiscard]] constexpr int number_bits() const { return number < 2 ? 2 : 5; }
    [[nodiscard]] constexpr int index_bits() const { return subsets == 1 ? 4 : 3; }
    [[nodiscard]] constexpr bool has_differences() const { return later_bits[0] < endpoint_bits; }

private:
    std::array<Field, 24> fields_{};
    std::size_t field_count_ = 0;
};

inline constexpr std::array<Mode, 14> modes{{
    {0,
     "g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 "
     "r3:0-4 b3:3"},
    {1,
     "g2:5 g3:4-5 r0:0-6 b3:0-1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5 b3:4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 "
     "b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
    {2,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:a g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 "
     "b3:3"},
    {6,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a g3:4 g2:0-3 g1:0-4 g0:a g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 r2:0-3 b3:0 b3:2 "
     "r3:0-3 g2:4 b3:3"},
    {10,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a b2:4 g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-4 b0:a b2:0-3 r2:0-3 b3:1-2 "
     "r3:0-3 b3:4 b3:3"},
    {14,
     "r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 "
     "r3:0-4 b3:3"},
    {18,
     "r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3-4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-5 "
     "r3:0-5"},
    {22,
     "r0:0-7 b3:0 b2:4 g0:0-7 g2:5 g2:4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 b1:0-4 b3:1 b2:0-3 "
     "r2:0-4 b3:2 r3:0-4 b3:3"},
    {26,
     "r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-5 b2:0-3 "
     "r2:0-4 b3:2 r3:0-4 b3:3"},
    {30,
     "r0:0-5 g3:4 b3:0-1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5 b3:4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 "
     "b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
    {3, "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9"},
    {7, "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:a g1:0-8 g0:a b1:0-8 b0:a"},
    {11, "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:b r0:a g1:0-7 g0:b g0:a b1:0-7 b0:b b0:a"},
    {15,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:f r0:e r0:d r0:c r0:b r0:a g1:0-3 g0:f g0:e g0:d g0:c g0:b g0:a "
     "b1:0-3 b0:f b0:e b0:d b0:c b0:b b0:a"},
}};

}  // namespace tw::bc6h
