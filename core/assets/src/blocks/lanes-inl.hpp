// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_LANES
#undef TICKWORK_BLOCKS_LANES
#else
#define TICKWORK_BLOCKS_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "blocks/codecs.hpp"

// The encoders read like code for one block, but every value is a vector with a block in each lane.
//
// Two rules keep the bytes the same on every instruction set. A lane's result never depends on another lane: work may
// be skipped if no lane wants it, but only lanes that want it may use it. And `MulAdd`, which some processors fuse, is
// only for results that a float holds exactly.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, group_blocks> floats;
inline constexpr hn::RebindToUnsigned<decltype(floats)> words;
inline constexpr hn::RebindToSigned<decltype(floats)> integers;
inline constexpr int lanes = hn::MaxLanes(floats);

using Float = hn::Vec<decltype(floats)>;
using Word = hn::Vec<decltype(words)>;
using Mask = hn::Mask<decltype(floats)>;

inline constexpr int block_pixels = 16;

/// A value for each pixel of a block, such as one channel from 0 to 255.
using Plane = std::array<Float, block_pixels>;
template <std::size_t Channels>
using Planes = std::span<const Plane, Channels>;
template <std::size_t Channels>
using Color = std::array<Float, Channels>;

HWY_INLINE Float all(float value) { return hn::Set(floats, value); }
HWY_INLINE Word word(std::uint32_t value) { return hn::Set(words, value); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(floats, mask); }
HWY_INLINE Mask everywhere(bool value) { return hn::FirstN(floats, value ? lanes : 0); }

HWY_INLINE Float choose(Mask mask, Float yes, Float no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Float choose(Mask mask, float yes, float no) { return hn::IfThenElse(mask, all(yes), all(no)); }
HWY_INLINE Word choose(Mask mask, Word yes, Word no) { return hn::IfThenElse(hn::RebindMask(words, mask), yes, no); }
HWY_INLINE Mask choose(Mask mask, Mask yes, Mask no) { return hn::Or(hn::And(mask, yes), hn::AndNot(mask, no)); }

/// For whole numbers from 0 up.
HWY_INLINE Word to_word(Float value) { return hn::BitCast(words, hn::ConvertInRangeTo(integers, value)); }
HWY_INLINE Float to_float(Word value) { return hn::ConvertTo(floats, hn::BitCast(integers, value)); }
HWY_INLINE Mask has_bit(Word value, int bit) { return hn::RebindMask(floats, hn::TestBit(value, word(1U << bit))); }

template <class T, std::size_t Size>
HWY_INLINE auto look_up(const std::array<T, Size>& table, Word number) {
    return hn::GatherIndex(hn::Rebind<T, decltype(floats)>(), table.data(), hn::BitCast(integers, number));
}

/// 1 / `value`, or 0 where that is next to nothing.
HWY_INLINE Float inverse(Float value) {
    const Float least = all(1e-6F);
    return hn::IfThenElseZero(value > least, all(1) / hn::Max(value, least));
}

struct Range {
    Float low;
    Float high;
};

HWY_INLINE Range range_of(const Plane& plane) {
    Range range{plane[0], plane[0]};
    for (const Float& value : plane) range = {hn::Min(range.low, value), hn::Max(range.high, value)};
    return range;
}

/// The RGBA pixels of the blocks from number `first` on.
HWY_INLINE std::array<Word, block_pixels> load_pixels(const BlockRow& row, int first) {
    std::array<Word, block_pixels> pixels;
    for (int y = 0; y < 4; ++y) {
        Word* line = &pixels[y * 4];
        hn::LoadInterleaved4(words, row.pixels + y * row.stride + first * 4, line[0], line[1], line[2], line[3]);
    }
    return pixels;
}

/// As `load_pixels`, for their first channels.
template <std::size_t Channels>
HWY_INLINE std::array<Plane, Channels> load_blocks(const BlockRow& row, int first) {
    const auto pixels = load_pixels(row, first);
    std::array<Plane, Channels> planes;
    for (int i = 0; i < block_pixels; ++i) {
        for (std::size_t c = 0; c < Channels; ++c) {
            planes[c][i] = to_float(hn::ShiftRightSame(pixels[i], 8 * c) & word(255));
        }
    }
    return planes;
}

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
