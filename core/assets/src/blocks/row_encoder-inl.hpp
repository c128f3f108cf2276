// Highway includes this once for each instruction set.
#if defined(TICKWORK_BLOCKS_ROW_ENCODER) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_BLOCKS_ROW_ENCODER
#undef TICKWORK_BLOCKS_ROW_ENCODER
#else
#define TICKWORK_BLOCKS_ROW_ENCODER
#endif

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <vector>

#include "blocks/lanes-inl.hpp"

// For formats with many modes: sorts the blocks of a row by kind, and keeps the best of several attempts at each.

HWY_BEFORE_NAMESPACE();
namespace tw::blocks::HWY_NAMESPACE {

inline constexpr float no_error_yet = 1e9F;

using RgbaPlanes = std::array<Plane, 4>;

/// The best encoding of each lane's block so far.
template <std::size_t Words>
struct BestEncoding {
    std::array<Word, Words> bits;
    Float error;

    /// The lanes where a candidate is worth fitting. A `caution` under 1 gives a rough forecast the benefit of the
    /// doubt.
    HWY_INLINE Mask worth_trying(Float expected, float caution) const { return expected * all(caution) < error; }

    /// Returns the lanes, of those given, in which a candidate wins. Its bits go there next.
    HWY_INLINE Mask accept(Mask among, Float candidate) {
        const Mask wins = hn::And(among, candidate < error);
        error = choose(wins, candidate, error);
        return wins;
    }
};

/// A `cutout` has an alpha of 0 or 255 that is to be kept, and some other alpha.
enum BlockKind : std::uint32_t {
    solid = 1,
    opaque_grey = 2,
    opaque_color = 4,
    opaque = opaque_grey | opaque_color,
    translucent = 8,
    cutout = 16,
    drawn = 32,  ///< Beside another kind: many of its pixels repeat a neighbour.
};

/// How many pixels are the same as the one to their left or the one above.
HWY_INLINE Float repeats_in(const std::array<Word, block_pixels>& pixels) {
    Float repeats = all(0);
    for (int i = 1; i < block_pixels; ++i) {
        const auto same =
            hn::Or(pixels[i] == pixels[i % 4 > 0 ? i - 1 : i - 4], pixels[i] == pixels[i < 4 ? i - 1 : i - 4]);
        repeats += hn::IfThenElseZero(hn::RebindMask(floats, same), all(1));
    }
    return repeats;
}

/// Runs each attempt on the blocks that need it, gathered from all over the row so that no lane is idle.
/// The row's output takes `Words` words for each block.
template <std::size_t Words>
class RowEncoder {
public:
    using Attempt = std::function<void(const RgbaPlanes&, BestEncoding<Words>&)>;

    RowEncoder(const BlockRow& row, bool pin_alpha)
        : row_(row), kinds_(row.blocks + lanes), errors_(row.blocks, no_error_yet), chosen_(row.blocks + lanes) {
        for (int first = 0; first < row.blocks; first += lanes) {
            Word in_all = word(~0U);
            Word in_any = word(0);
            Word least = word(~0U);
            Word most = word(0);
            Word tint = word(0);
            const auto pixels = load_pixels(row, first);
            for (const Word& pixel : pixels) {
                in_all &= pixel;
                in_any |= pixel;
                tint |= pixel ^ hn::ShiftRight<8>(pixel);
                least = hn::Min(least, pixel);
                most = hn::Max(most, pixel);
            }
            least = hn::ShiftRight<24>(least);
            most = hn::ShiftRight<24>(most);
            const auto is_cutout = hn::And(least < most, hn::Or(least == word(0), most == word(255)));
            Word kind = hn::IfThenElse(hn::ShiftLeft<16>(tint) == word(0), word(opaque_grey), word(opaque_color));
            kind = hn::IfThenElse(least < word(255), word(translucent), kind);
            if (pin_alpha) kind = hn::IfThenElse(is_cutout, word(cutout), kind);
            kind |= choose(repeats_in(pixels) >= all(7), word(drawn), word(0));
            hn::StoreU(hn::IfThenElse(in_all == in_any, word(solid), kind), words, &kinds_[first]);
        }
        for (int block = 0; block < row.blocks; ++block) kinds_in_row_ |= kinds_[block];
        errors_.resize(row.blocks + lanes, 0);  // So that the padding is never chosen.
    }

    /// For the blocks of a kind whose error, as a sum of squares, is still over `good_enough`.
    HWY_NOINLINE void run(const Attempt& attempt, BlockKind kind, float good_enough = 0, bool only_drawn = false) {
        if ((kinds_in_row_ & kind) == 0) return;
        const Word needed = word(only_drawn ? drawn : 0U);
        int count = 0;
        for (int first = 0; first < row_.blocks; first += lanes) {
            const Word kinds = hn::LoadU(words, &kinds_[first]);
            const Mask is_kind =
                hn::RebindMask(floats, hn::And((kinds & word(kind)) != word(0), (kinds & needed) == needed));
            const Mask wanted = hn::And(is_kind, hn::LoadU(floats, &errors_[first]) > all(good_enough));
            count += static_cast<int>(hn::CompressStore(hn::Iota(integers, first), hn::RebindMask(integers, wanted),
                                                        integers, &chosen_[count]));
        }
        if (count == 0) return;
        std::fill_n(&chosen_[count], lanes, chosen_[count - 1]);
        for (int first = 0; first < count; first += lanes) run_group(attempt, &chosen_[first]);
    }

private:
    HWY_INLINE void run_group(const Attempt& attempt, const int* blocks) {
        constexpr std::size_t stride = 4 * lanes;
        constexpr std::size_t four_words = 4 * sizeof(std::uint32_t);
        HWY_ALIGN std::array<std::uint32_t, 4 * stride> pixels;
        HWY_ALIGN std::array<std::uint32_t, Words * lanes> bits;
        HWY_ALIGN std::array<float, lanes> errors;
        for (int lane = 0; lane < lanes; ++lane) {
            for (int y = 0; y < 4; ++y) {
                std::memcpy(&pixels[y * stride + lane * 4], row_.pixels + y * row_.stride + blocks[lane] * 4,
                            four_words);
            }
            errors[lane] = errors_[blocks[lane]];
        }
        BestEncoding<Words> best{.bits = {}, .error = hn::Load(floats, errors.data())};
        attempt(load_blocks<4>({.pixels = pixels.data(), .stride = stride}, 0), best);

        for (std::size_t k = 0; k < Words; k += 4) {
            hn::StoreInterleaved4(best.bits[k], best.bits[k + 1], best.bits[k + 2], best.bits[k + 3], words,
                                  &bits[k * lanes]);
        }
        auto improved = hn::BitsFromMask(floats, best.error < hn::Load(floats, errors.data()));
        hn::Store(best.error, floats, errors.data());
        for (; improved != 0; improved &= improved - 1) {
            const int lane = std::countr_zero(improved);
            errors_[blocks[lane]] = errors[lane];
            for (std::size_t k = 0; k < Words; k += 4) {
                std::memcpy(row_.output + blocks[lane] * Words + k, &bits[k * lanes + lane * 4], four_words);
            }
        }
    }

    BlockRow row_;
    std::vector<std::uint32_t> kinds_;
    std::uint32_t kinds_in_row_ = 0;
    std::vector<float> errors_;
    std::vector<int> chosen_;
};

}  // namespace tw::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
