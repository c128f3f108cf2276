#include <tickwork/assets/light.hpp>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cfloat>
#include <cstdint>
#include <format>
#include <mutex>
#include <ranges>
#include <vector>

#include <tickwork/assets/premultiply.hpp>

#include "image/pixels.hpp"
#include "image/srgb.hpp"

namespace tw {
namespace {

using Curve = Toning::Curve;
using Ranges = std::array<ValueRange, 4>;

/// How far lossy compression, or a change of primaries, may push a value past 0 or 1.
constexpr float overshoot = 0.02F;
constexpr ValueRange empty_range{FLT_MAX, -FLT_MAX};

ValueRange first_joined(const Ranges& ranges, int count) {
    ValueRange all = empty_range;
    for (int c = 0; c < count; ++c) all = joined(all, ranges[c]);
    return all;
}

int color_count(const Image& image) { return image.channels() < 3 ? 1 : 3; }

Ranges measure_values(const float* values, const float* end, int channels) {
    // Twelve values are whole pixels with any number of channels, and whole vectors.
    constexpr int group = 12;
    std::array<float, group> least;
    std::array<float, group> most;
    least.fill(FLT_MAX);
    most.fill(-FLT_MAX);
    const auto add = [&](std::ptrdiff_t count) {
        for (int i = 0; i < count; ++i) {
            least[i] = values[i] < least[i] ? values[i] : least[i];
            most[i] = values[i] > most[i] ? values[i] : most[i];
        }
    };
    for (; end - values >= group; values += group) add(group);
    add(end - values);
    Ranges ranges{empty_range, empty_range, empty_range, empty_range};
    // Adding 0 turns -0 into 0, so that the order of the strips can't matter.
    for (int i = 0; i < group; ++i) ranges[i % channels] = joined(ranges[i % channels], {least[i] + 0, most[i] + 0});
    return ranges;
}

/// The sRGB curve as straight pieces, 256 to each power of two. It is within a tenth of a 16-bit step.
class SrgbEncoder {
public:
    SrgbEncoder() {
        for (std::uint32_t piece = 0; piece < points_.size(); ++piece) {
            points_[piece] = static_cast<float>(light_to_srgb(std::bit_cast<float>(first_bits + (piece << shift))));
        }
    }

    [[nodiscard]] float operator()(float light) const {
        if (light <= first) return light * (points_[0] / first);
        const std::uint32_t bits = std::bit_cast<std::uint32_t>(std::min(light, 1.0F)) - first_bits;
        const float* point = &points_[bits >> shift];
        return point[0] + (point[1] - point[0]) * (static_cast<float>(bits % (1U << shift)) / (1U << shift));
    }

private:
    static constexpr int octaves = 9;
    static constexpr float first = 1.0F / (1 << octaves);
    static constexpr std::uint32_t first_bits = std::bit_cast<std::uint32_t>(first);
    static constexpr int shift = 15;

    std::array<float, octaves * 256 + 2> points_{};
};

template <std::size_t Colors>
void tone_map(std::array<float, Colors>& light) {
    constexpr float knee = 0.6F;
    constexpr float room = 1 - knee;
    constexpr float fading = 0.15F;
    const float peak = std::ranges::max(light);
    if (peak <= knee) return;
    const float shown = 1 - room * room / (peak + room - knee);
    const float kept = 1 / (fading * (peak - shown) + 1);
    const float scale = shown / peak * kept;
    for (float& value : light) value = value * scale + shown * (1 - kept);
}

template <class T, int Colors>
void tone_pixels(const float* from, const float* end, int channels, Toning toning, T* to) {
    static const SrgbEncoder encode;
    constexpr float brightest = 1e12F;
    for (; from != end; from += channels, to += channels) {
        std::array<float, Colors> light;
        for (int c = 0; c < Colors; ++c) light[c] = std::min(std::max(0.0F, from[c] * toning.gain), brightest);
        if (toning.curve == Curve::tone_map) tone_map(light);
        for (int c = 0; c < Colors; ++c) {
            to[c] = convert_sample<T>(toning.curve == Curve::none ? light[c] : encode(light[c]));
        }
        if (channels > Colors) to[Colors] = convert_sample<T>(from[Colors]);
    }
}

template <class T>
const std::vector<float>& light_of_each_value() {
    static const std::vector<float> table = [] {
        std::vector<float> lights(full_scale<T> + 1);
        for (unsigned value = 0; value < lights.size(); ++value) {
            lights[value] = static_cast<float>(srgb_to_light(static_cast<double>(value) / full_scale<T>));
        }
        return lights;
    }();
    return table;
}

}  // namespace

Image to_light(const Image& srgb_color, Work& work) {
    assert(!srgb_color.is_float() && "floats are light already");
    const int channels = srgb_color.channels();
    const int colors = color_count(srgb_color);
    Image light(srgb_color.width(), srgb_color.height(), channels, ImageSample::float32);
    for_strips(light, work, [&](int top, int bottom) {
        float* to = light.values<float>(top);
        for_row_pixels(srgb_color, top, bottom, [&]<class T>(const T* pixel) {
            if constexpr (std::is_integral_v<T>) {
                const std::vector<float>& lights = light_of_each_value<T>();
                for (int c = 0; c < colors; ++c) *to++ = lights[pixel[c]];
                if (channels > colors) *to++ = convert_sample<float>(pixel[colors]);
            }
        });
    });
    return light;
}

Ranges channel_ranges(const Image& floats, Work& work) {
    assert(floats.is_float() && "only floats have a range to measure");
    Ranges all{empty_range, empty_range, empty_range, empty_range};
    std::mutex mutex;
    for_strips(floats, work, [&](int top, int bottom) {
        const Ranges strip = measure_values(floats.values<float>(top), floats.values<float>(bottom), floats.channels());
        const std::scoped_lock lock(mutex);
        for (int c = 0; c < floats.channels(); ++c) all[c] = joined(all[c], strip[c]);
    });
    return all;
}

ValueRange color_range(const Image& floats, Work& work) {
    return first_joined(channel_ranges(floats, work), color_count(floats));
}

ValueRange shown_range(const Image& floats, Work& work) {
    if (is_opaque(floats, work)) return color_range(floats, work);
    ValueRange all = empty_range;
    std::mutex mutex;
    for_strips(floats, work, [&](int top, int bottom) {
        Work serial;
        const Image strip = crop(floats, {0, top, floats.width(), bottom - top}, serial);
        const ValueRange range = color_range(premultiplied(strip, false, serial), serial);
        const std::scoped_lock lock(mutex);
        all = joined(all, range);
    });
    return all;
}

bool exceeds_unit_range(ValueRange range) { return range.least < -overshoot || range.most > 1 + overshoot; }

bool exceeds_unit_range(const Image& image, Work& work) {
    return image.is_float() && exceeds_unit_range(color_range(image, work));
}

Curve curve_for(Role role, ValueRange range) {
    if (role != Role::color) return Curve::none;
    return range.most > 1 + overshoot ? Curve::tone_map : Curve::srgb;
}

Image to_integers(const Image& floats, const Toning& toning, ImageSample type, Work& work) {
    assert(floats.is_float() && type != ImageSample::float32 && "this turns floats into integers");
    Image whole(floats.width(), floats.height(), floats.channels(), type);
    with_sample_type(type, [&]<class T> {
        using Whole = WholeSample<T>;
        const auto tone = color_count(floats) == 3 ? tone_pixels<Whole, 3> : tone_pixels<Whole, 1>;
        for_strips(floats, work, [&](int top, int bottom) {
            tone(floats.values<float>(top), floats.values<float>(bottom), floats.channels(), toning,
                 whole.values<Whole>(top));
        });
    });
    return whole;
}

std::string to_integers(Texture& texture, ImageSample type, Work& work) {
    return to_integers({&texture, 1}, type, work);
}

std::string to_integers(std::span<Texture> textures, ImageSample type, Work& work) {
    auto floats = textures | std::views::filter([](const Texture& texture) { return texture.image.is_float(); });
    if (floats.empty()) return {};
    ValueRange range = empty_range;
    for (const Texture& texture : floats) {
        const Image& image = texture.image;
        const int counted = texture.role == Role::color ? color_count(image) : image.channels();
        range = joined(range, texture.role == Role::color && texture.alpha_is_opacity
                                  ? shown_range(image, work)
                                  : first_joined(channel_ranges(image, work), counted));
    }
    const Curve curve = curve_for(textures.front().role, range);
    for (Texture& texture : textures) {
        if (texture.image.is_float()) texture.image = to_integers(texture.image, {.curve = curve}, type, work);
    }

    const int bits = 8 * sample_size(type);
    if (curve == Curve::tone_map) {
        return std::format("Tone-mapped to {} bits: its brightest value is {:.5g}.", bits, range.most);
    }
    const float slack = curve == Curve::srgb ? overshoot : 0.5F / 255;
    if (range.least < -slack || range.most > 1 + slack) {
        return std::format("Clamped to between 0 and 1: its values run from {:.5g} to {:.5g}.", range.least,
                           range.most);
    }
    return curve == Curve::srgb ? std::format("Its linear light is encoded as {}-bit sRGB.", bits) : "";
}

}  // namespace tw
