// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC7_PARTITION) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC7_PARTITION
#undef TICKWORK_BLOCKS_BC7_PARTITION
#else
#define TICKWORK_BLOCKS_BC7_PARTITION
#endif

#include <bit>

#include "blocks/bc7_format.hpp"
#include "blocks/statistics-inl.hpp"

// Predicts a good partition for a block. Fitting all 64 would take ten times as long as the rest of the encoder.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// The partitions into `Count` subsets, laid out for lookups by lane.
template <std::size_t Count>
struct PartitionTable {
    std::array<std::array<std::uint32_t, bc7::partition_count>, Count> members{};
    std::array<std::array<float, bc7::partition_count>, Count> shares{};  ///< 1 / the number of members.
    std::array<std::uint32_t, bc7::partition_count> anchors{};

    constexpr PartitionTable() {
        for (int number = 0; number < bc7::partition_count; ++number) {
            const bc7::Partition partition = bc7::partition(Count, number);
            anchors[number] = partition.anchors;
            for (std::size_t s = 0; s < Count; ++s) {
                members[s][number] = partition.subsets[s];
                shares[s][number] = 1.0F / static_cast<float>(std::popcount(partition.subsets[s]));
            }
        }
    }
};

template <std::size_t Count>
inline constexpr PartitionTable<Count> partition_table;

HWY_INLINE Word look_up(const std::array<std::uint32_t, bc7::partition_count>& table, Word number) {
    return hn::GatherIndex(words, table.data(), hn::BitCast(integers, number));
}

template <std::size_t Count>
HWY_INLINE Subsets<Count> subsets_of(Word partition) {
    Subsets<Count> subsets;
    for (std::size_t s = 1; s < Count; ++s) {
        const Word members = look_up(partition_table<Count>.members[s], partition);
        for (int i = 0; i < block_pixels; ++i) subsets.later[s - 1][i] = has_bit(members, i);
    }
    return subsets;
}

/// Finds the partition whose subsets' means differ most in some value of the pixels.
template <std::size_t Count>
HWY_NOINLINE void best_split(const Plane& values, Word& partition) {
    Float mean = all(0);
    for (const Float& value : values) mean += value;
    mean *= all(1.0F / block_pixels);

    // The sum over each set of pixels within each row makes the sum over any subset three additions.
    std::array<std::array<Float, 16>, 4> row_sums;
    for (int row = 0; row < 4; ++row) {
        row_sums[row][0] = all(0);
        for (int x = 0; x < 4; ++x) {
            const Float value = values[row * 4 + x] - mean;
            for (int rest = 0; rest < 1 << x; ++rest) row_sums[row][1 << x | rest] = row_sums[row][rest] + value;
        }
    }
    constexpr const PartitionTable<Count>& table = partition_table<Count>;
    auto best = hn::Zero(integers);
    HWY_UNROLL(64)
    for (int number = 0; number < bc7::partition_count; ++number) {
        std::array<Float, Count> sums;
        for (std::size_t s = 1; s < Count; ++s) {
            const std::uint32_t set = table.members[s][number];
            sums[s] = (row_sums[0][set & 15] + row_sums[1][set >> 4 & 15]) +
                      (row_sums[2][set >> 8 & 15] + row_sums[3][set >> 12]);
        }
        Float score;
        if constexpr (Count == 2) {
            score = sums[1] * sums[1] * all(table.shares[0][number] + table.shares[1][number]);
        } else {
            sums[0] = sums[1] + sums[2];
            score = all(0);
            for (std::size_t s = 0; s < Count; ++s) score += sums[s] * sums[s] * all(table.shares[s][number]);
        }
        // Positive floats sort as their bits do, so the lowest bits can carry the partition's number.
        const Word tagged = hn::OrAnd(word(number), hn::BitCast(words, score), word(~63U));
        best = hn::Max(best, hn::BitCast(integers, tagged));
    }
    partition = hn::BitCast(words, best) & word(63);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
