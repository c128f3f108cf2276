#include "scene/texture_map.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tw::scene {
namespace {

using Levels = std::array<float, 256>;

const Levels plain_levels = [] {
    Levels levels{};
    for (std::size_t value = 0; value < levels.size(); ++value) levels[value] = value / 255.0F;
    return levels;
}();

const Levels srgb_levels = [] {
    Levels levels = plain_levels;
    for (float& level : levels) level = level <= 0.04045F ? level / 12.92F : std::pow((level + 0.055F) / 1.055F, 2.4F);
    return levels;
}();

int wrapped(int index, int size, Wrap wrap) {
    if (wrap == Wrap::clamp) return std::clamp(index, 0, size - 1);
    const int period = wrap == Wrap::mirror ? 2 * size : size;
    index %= period;
    if (index < 0) index += period;
    return index < size ? index : period - 1 - index;
}

/// Two neighbouring texels along one axis, and the second one's share.
struct Neighbours {
    int first = 0;
    int second = 0;
    float share = 0;
};

[[gnu::always_inline]] inline Neighbours neighbours(float coordinate, int size, Wrap wrap, bool smooth) {
    float place = coordinate * size - (smooth ? 0.5F : 0);
    if (!(std::abs(place) < 1e9F)) place = 0;
    int index = static_cast<int>(place);
    index -= index > place ? 1 : 0;
    if (index >= 0 && index + 1 < size) return {index, index + 1, place - index};
    return {wrapped(index, size, wrap), wrapped(index + 1, size, wrap), place - index};
}

Texel mix(const Texel& a, const Texel& b, float share) {
    return {a.color + (b.color - a.color) * share, a.alpha + (b.alpha - a.alpha) * share};
}

Texel sample_level(const TextureMap& map, std::size_t level, Uv uv, bool smooth) {
    const Image& image = map.image->levels[level];
    const Levels& levels = map.image->is_srgb ? srgb_levels : plain_levels;
    const Neighbours x = neighbours(uv.u, image.width(), map.wrap_u, smooth);
    const Neighbours y = neighbours(uv.v, image.height(), map.wrap_v, smooth);
    const auto stored = [&](int column, int row) {
        std::uint32_t bytes = 0;
        std::memcpy(&bytes, image.bytes().data() + (std::size_t{4} * image.width() * row + 4 * column), sizeof bytes);
        return bytes;
    };
    const auto texel = [&](std::uint32_t bytes) {
        const auto [red, green, blue, alpha] = std::bit_cast<std::array<std::uint8_t, 4>>(bytes);
        return Texel{{levels[red], levels[green], levels[blue]}, plain_levels[alpha]};
    };
    const std::array all{stored(x.first, y.first), stored(x.second, y.first), stored(x.first, y.second),
                         stored(x.second, y.second)};
    if (!smooth || ((all[0] ^ all[1]) | (all[0] ^ all[2]) | (all[0] ^ all[3])) == 0) return texel(all[0]);
    return mix(mix(texel(all[0]), texel(all[1]), x.share), mix(texel(all[2]), texel(all[3]), x.share), y.share);
}

/// Within 0.01, for a value of 1 or more.
float rough_log2(float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    const float fraction = (bits & 0x7FFFFF) * 0x1p-23F;
    return ((bits >> 23) - 127) + fraction + 0.346F * fraction * (1 - fraction);
}

}  // namespace

float linear_light(std::uint8_t value) { return srgb_levels[value]; }

Texel TextureMap::sample(const Footprint& footprint) const {
    const Uv turned = turn(footprint.centre);
    const Uv uv{turned.u + offset.u, turned.v + offset.v};
    const Image& top = image->levels.front();
    const auto squared_texels = [&](Uv step) {
        const Uv texels{step.u * top.width(), step.v * top.height()};
        return texels.u * texels.u + texels.v * texels.v;
    };
    const float squared = std::max(squared_texels(turn(footprint.across)), squared_texels(turn(footprint.down)));
    if (!(squared > 1)) return sample_level(*this, 0, uv, smooth_enlarged);
    if (mip_filter == MipFilter::none) return sample_level(*this, 0, uv, smooth_reduced);

    const std::size_t last = image->levels.size() - 1;
    const float detail = std::min<float>(rough_log2(squared) / 2 + (mip_filter == MipFilter::nearest ? 0.5F : 0), last);
    const auto level = static_cast<std::size_t>(detail);
    const Texel finer = sample_level(*this, level, uv, smooth_reduced);
    if (level == last || mip_filter == MipFilter::nearest) return finer;
    return mix(finer, sample_level(*this, level + 1, uv, smooth_reduced), detail - level);
}

}  // namespace tw::scene
