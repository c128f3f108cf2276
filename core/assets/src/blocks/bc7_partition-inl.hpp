// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC7_PARTITION) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC7_PARTITION
#undef TICKWORK_BLOCKS_BC7_PARTITION
#else
#define TICKWORK_BLOCKS_BC7_PARTITION
#endif

#include "blocks/bc7_format.hpp"
#include "blocks/partition-inl.hpp"

// BC7's partitions, for lookups by lane. BC6H has the first 32 of those into two subsets.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

template <std::size_t Count>
inline constexpr PartitionTable<Count, bc7::partition_count> bc7_partitions([](int number, std::size_t subset) {
    return bc7::partition(Count, number).subsets[subset];
});

template <std::size_t Count>
inline constexpr auto bc7_anchors = [] {
    std::array<std::uint32_t, bc7::partition_count> table{};
    for (int number = 0; number < bc7::partition_count; ++number) table[number] = bc7::partition(Count, number).anchors;
    return table;
}();

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
