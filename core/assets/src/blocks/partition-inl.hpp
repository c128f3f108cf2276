// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_PARTITION) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_PARTITION
#undef TICKWORK_BLOCKS_PARTITION
#else
#define TICKWORK_BLOCKS_PARTITION
#endif

#include <bit>

#include "blocks/statistics-inl.hpp"

// Predicts a good partition for a block. Fitting each would take many times as long as the rest of the encoder.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// Partitions into `Count` subsets, laid out for lookups by lane.
template <std::size_t Count, std::size_t Size>
struct PartitionTable {
    static constexpr std::size_t subsets = Count;
    std::array<std::array<std::uint32_t, Size>, Count> members{};
    std::array<std::array<float, Size>, Count> shares{};  ///< 1 / the number of members.

    /// `members_of(number, subset)` has a bit for each pixel.
    constexpr explicit PartitionTable(auto members_of) {
        for (std::size_t number = 0; number < Size; ++number) {
            for (std::size_t s = 0; s < Count; ++s) {
                members[s][number] = members_of(static_cast<int>(number), s);
                shares[s][number] = 1.0F / static_cast<float>(std::popcount(members[s][number]));
            }
        }
    }
};

template <std::size_t Count, std::size_t Size>
HWY_INLINE Subsets<Count> subsets_of(const PartitionTable<Count, Size>& table, Word partition) {
    Subsets<Count> subsets;
    for (std::size_t s = 1; s < Count; ++s) {
        const Word members = look_up(table.members[s], partition);
        for (int i = 0; i < block_pixels; ++i) subsets.later[s - 1][i] = has_bit(members, i);
    }
    return subsets;
}

/// The sum over each set of pixels within each row makes the sum over any subset three additions.
class SubsetSums {
public:
    template <class Value>
    HWY_INLINE void fill(Value value_of_pixel) {
        for (int row = 0; row < 4; ++row) {
            sums_[row][0] = all(0);
            for (int x = 0; x < 4; ++x) {
                const Float value = value_of_pixel(row * 4 + x);
                for (int rest = 0; rest < 1 << x; ++rest) sums_[row][1 << x | rest] = sums_[row][rest] + value;
            }
        }
    }

    /// `set` has a bit for each pixel.
    HWY_INLINE Float over(std::uint32_t set) const {
        return (sums_[0][set & 15] + sums_[1][set >> 4 & 15]) + (sums_[2][set >> 8 & 15] + sums_[3][set >> 12]);
    }

private:
    std::array<std::array<Float, 16>, 4> sums_;
};

/// Finds the partition whose subsets' means differ most in some value of the pixels.
template <const auto& Table>
HWY_NOINLINE void best_split(const Plane& values, Word& partition) {
    Float mean = all(0);
    for (const Float& value : values) mean += value;
    mean *= all(1.0F / block_pixels);

    SubsetSums offsets;
    offsets.fill([&](int pixel) HWY_ATTR { return values[pixel] - mean; });
    constexpr std::size_t count = Table.subsets;
    constexpr std::uint32_t tag_bits = std::bit_ceil(Table.members[0].size()) - 1;
    auto best = hn::Zero(integers);
    HWY_UNROLL(64)
    for (std::uint32_t number = 0; number < Table.members[0].size(); ++number) {
        std::array<Float, count> sums;
        for (std::size_t s = 1; s < count; ++s) sums[s] = offsets.over(Table.members[s][number]);
        Float score;
        if constexpr (count == 2) {
            score = sums[1] * sums[1] * all(Table.shares[0][number] + Table.shares[1][number]);
        } else {
            sums[0] = sums[1] + sums[2];
            score = all(0);
            for (std::size_t s = 0; s < count; ++s) score += sums[s] * sums[s] * all(Table.shares[s][number]);
        }
        // Positive floats sort as their bits do, so the lowest bits can carry the partition's number.
        const Word tagged = hn::OrAnd(word(number), hn::BitCast(words, score), word(~tag_bits));
        best = hn::Max(best, hn::BitCast(integers, tagged));
    }
    partition = hn::BitCast(words, best) & word(tag_bits);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
