// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_BC7_PACK) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_BC7_PACK
#undef TICKWORK_BLOCKS_BC7_PACK
#else
#define TICKWORK_BLOCKS_BC7_PACK
#endif

#include <algorithm>
#include <utility>

#include "blocks/bc7_format.hpp"
#include "blocks/line_fit-inl.hpp"

// Turns fitted lines into the bits of BC7 blocks.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

using Bc7Bits = std::array<Word, 4>;

/// All of a block's indices as they are stored, in two words.
struct PackedIndices {
    Word low;
    Word high;
};

/// What a block holds, whatever its mode. Only the parts that the mode stores need be set.
struct Bc7Fields {
    Word partition;
    Word rotation;
    Word swap;
    std::array<std::array<std::array<Word, 2>, 3>, 4> endpoints;  ///< By channel, subset and end; from 0 to 255.
    std::array<PackedIndices, 2> indices;
};

/// An anchor's index must be in the lower half, so a line whose anchor isn't is turned round. Returns `steps` for such
/// a line and 0 for another: an index becomes its distance from that.
template <std::size_t Count>
HWY_INLINE std::array<Float, Count> mirrors(const Plane& indices, Float steps, const Subsets<Count>& subsets,
                                            Word anchors) {
    std::array<Float, Count> anchor_index;
    anchor_index.fill(indices[0]);
    for (std::size_t s = 1; s < Count; ++s) {
        for (int i = 1; i < block_pixels; ++i) {
            anchor_index[s] = choose(hn::And(has_bit(anchors, i), subsets.holds(s, i)), indices[i], anchor_index[s]);
        }
    }
    std::array<Float, Count> mirror;
    for (std::size_t s = 0; s < Count; ++s)
        mirror[s] = hn::IfThenElseZero(anchor_index[s] + anchor_index[s] > steps, steps);
    return mirror;
}

/// Stores lines as the channels from `first_channel` on, turned round where they must be, and returns their indices.
template <std::size_t Channels, std::size_t Count>
HWY_INLINE PackedIndices store_lines(Bc7Fields& fields, std::size_t first_channel,
                                     const std::array<Line<Channels>, Count>& lines, const Plane& indices, Float steps,
                                     const Subsets<Count>& subsets, Word anchors) {
    const std::array<Float, Count> mirror = mirrors(indices, steps, subsets, anchors);
    for (std::size_t s = 0; s < Count; ++s) {
        const Mask turn = mirror[s] > all(0);
        for (std::size_t c = 0; c < Channels; ++c) {
            fields.endpoints[first_channel + c][s] = {to_word(choose(turn, lines[s].to[c], lines[s].from[c])),
                                                      to_word(choose(turn, lines[s].from[c], lines[s].to[c]))};
        }
    }
    // Four indices at a time fit a float exactly. `room` is 2 to the power of the bits that they take.
    const Float radix = steps + all(1);
    const Float anchor_radix = radix * all(0.5F);
    PackedIndices packed{word(0), word(0)};
    for (int row = 3; row >= 0; --row) {
        Float joined = all(0);
        Float room = all(1);
        for (int i = row * 4 + 3; i >= row * 4; --i) {
            const Float size = choose(Count == 1 ? everywhere(i == 0) : has_bit(anchors, i), anchor_radix, radix);
            joined = hn::MulAdd(joined, size, hn::AbsDiff(subsets.pick(i, mirror), indices[i]));
            room *= size;
        }
        const Word bits = hn::ShiftRight<23>(hn::BitCast(words, room)) - word(127);
        packed = {packed.low << bits | to_word(joined), packed.high << bits | packed.low >> (word(32) - bits)};
    }
    return packed;
}

class BitWriter {
public:
    /// `value` has no bit set past `count`, which is at most 32.
    HWY_INLINE void put(Word value, int count) {
        if (count <= 0) return;
        const int shift = used_ % 32;
        bits_[used_ / 32] |= hn::ShiftLeftSame(value, shift);
        if (shift + count > 32) bits_[used_ / 32 + 1] |= hn::ShiftRightSame(value, 32 - shift);
        used_ += count;
    }

    HWY_INLINE void put(const PackedIndices& indices, int count) {
        put(indices.low, std::min(count, 32));
        put(indices.high, count - 32);
    }

    [[nodiscard]] HWY_INLINE const Bc7Bits& bits() const { return bits_; }

private:
    Bc7Bits bits_{};
    int used_ = 0;
};

/// Replaces the blocks of some lanes.
template <int Number>
HWY_INLINE void pack_mode(const Bc7Fields& fields, Mask where, Bc7Bits& blocks) {
    if (!any(where)) return;
    constexpr bc7::Mode mode = bc7::modes[Number];
    BitWriter writer;
    writer.put(word(1U << Number), Number + 1);
    writer.put(fields.partition, mode.partition_bits);
    writer.put(fields.rotation, mode.rotation_bits);
    writer.put(fields.swap, mode.swap_bits);
    HWY_UNROLL(4)
    for (int c = 0; c < (mode.alpha_bits > 0 ? 4 : 3); ++c) {
        const int bits = c < 3 ? mode.color_bits : mode.alpha_bits;
        HWY_UNROLL(6)
        for (int end = 0; end < 2 * mode.subsets; ++end) {
            writer.put(hn::ShiftRightSame(fields.endpoints[c][end / 2][end % 2], 8 - bits), bits);
        }
    }
    if (mode.parity != bc7::Parity::none) {
        for (int end = 0; end < 2 * mode.subsets; end += mode.parity == bc7::Parity::per_subset ? 2 : 1) {
            writer.put(hn::ShiftRight<7 - mode.color_bits>(fields.endpoints[0][end / 2][end % 2]) & word(1), 1);
        }
    }
    writer.put(fields.indices[0], block_pixels * mode.index_bits - mode.subsets);
    writer.put(fields.indices[1], block_pixels * mode.second_index_bits - mode.subsets);
    for (std::size_t k = 0; k < blocks.size(); ++k) blocks[k] = choose(where, writer.bits()[k], blocks[k]);
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
