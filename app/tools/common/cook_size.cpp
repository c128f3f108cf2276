#include "cook_size.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include <tickwork/assets/resample.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

int longest_side_allowed(int step, const CookOptions& options) {
    const auto max_size = static_cast<unsigned>(options.max_size);
    return static_cast<int>(options.power_of_two ? std::bit_floor(max_size) : max_size / step * step);
}

}  // namespace

TopLevel top_level_of(ImageSize source, bool has_blocks, const CookOptions& options) {
    const int step = has_blocks ? 4 : 1;
    const int limit = longest_side_allowed(step, options);
    const auto allowed = [&](int side) {
        if (!options.power_of_two) return std::min((side + step - 1) / step * step, limit);
        const auto above = static_cast<int>(std::bit_ceil(static_cast<unsigned>(side)));
        const bool is_nearer_below = !options.pads() && side < above - above / 4;
        return std::clamp(is_nearer_below ? above / 2 : above, step, limit);
    };
    const ImageSize fitted = fit_within(source, options.pads() || options.power_of_two ? limit : options.max_size);
    const ImageSize whole{allowed(fitted.width), allowed(fitted.height)};
    return {options.pads() ? fitted : whole, whole};
}

std::string describe_change(ImageSize source, const TopLevel& top, const CookOptions& options) {
    const auto text = [](ImageSize size) { return std::format("{}×{}", size.width, size.height); };
    const std::string rule = options.power_of_two ? "so that its sides are powers of two"
                                                  : "since Direct3D needs a block format's sides to be multiples of 4";
    std::string sentences;
    if (top.content != source) {
        const bool is_too_large = options.pads() || std::max(source.width, source.height) > options.max_size;
        sentences = std::format(
            "Resized from {} to {}, {}.", text(source), text(top.content),
            is_too_large ? std::format("for the limit of {} pixels a side",
                                       with_commas(options.pads() ? std::max(top.content.width, top.content.height)
                                                                  : options.max_size))
                         : rule);
    }
    if (top.whole == top.content) return sentences;
    return std::format("{}{}Padded from {} to {}, {}.", sentences, sentences.empty() ? "" : " ", text(top.content),
                       text(top.whole), rule);
}

}  // namespace tw
