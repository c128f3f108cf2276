// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC6H_PARTITION) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC6H_PARTITION
#undef TICKWORK_BLOCKS_BC6H_PARTITION
#else
#define TICKWORK_BLOCKS_BC6H_PARTITION
#endif

#include "blocks/bc6h_format.hpp"
#include "blocks/bc7_partition-inl.hpp"

// Finds which of BC6H's 32 partitions brings each subset's colours nearest to a line. Light varies far more than hue
// does, so the split that parts the means most, which serves BC7, is often not that one.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

/// About the error that a line leaves in some pixels. `share` is 1 / their count.
HWY_INLINE Float line_error(const Moments<3>& moments, float share) {
    Matrix<3> scatter;
    for (std::size_t a = 0; a < 3; ++a) {
        const Float mean = moments.sum[a] * all(share);
        for (std::size_t b = 0; b <= a; ++b) scatter[a][b] = moments.products[a][b] - mean * moments.sum[b];
    }
    // The matrix's minors add up to the spread along the line times the spread across it, if that is much less.
    Float minors = all(0);
    for (std::size_t a = 1; a < 3; ++a) {
        for (std::size_t b = 0; b < a; ++b) minors += scatter[a][a] * scatter[b][b] - scatter[a][b] * scatter[a][b];
    }
    const Float spread = scatter[0][0] + scatter[1][1] + scatter[2][2];
    return minors / (spread + all(1)) + spread * all(0.006F);
}

HWY_INLINE Word best_partition(Planes<3> planes, const Moments<3>& block) {
    std::array<SubsetSums, 3> sums;
    std::array<SubsetSums, 6> products;
    for (std::size_t a = 0, k = 0; a < 3; ++a) {
        sums[a].fill([&](int i) HWY_ATTR { return planes[a][i]; });
        for (std::size_t b = 0; b <= a; ++b)
            products[k++].fill([&](int i) HWY_ATTR { return planes[a][i] * planes[b][i]; });
    }
    constexpr const auto& table = bc7_partitions<2>;
    Word best = word(0);
    Float least = all(1e30F);
    for (int number = 0; number < 1 << bc6h::partition_bits; ++number) {
        const std::uint32_t set = table.members[1][number];
        Moments<3> first;
        Moments<3> second;
        for (std::size_t a = 0, k = 0; a < 3; ++a) {
            second.sum[a] = sums[a].over(set);
            first.sum[a] = block.sum[a] - second.sum[a];
            for (std::size_t b = 0; b <= a; ++b) {
                second.products[a][b] = products[k++].over(set);
                first.products[a][b] = block.products[a][b] - second.products[a][b];
            }
        }
        const Float error = line_error(first, table.shares[0][number]) + line_error(second, table.shares[1][number]);
        best = choose(error < least, word(number), best);
        least = hn::Min(least, error);
    }
    return best;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
