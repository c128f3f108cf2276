#include "image/float_values.hpp"

#include <Imath/half.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <format>
#include <mutex>

#include <tickwork/assets/light.hpp>
#include <tickwork/base/text.hpp>

#include "image/pixels.hpp"

namespace tw {
namespace {

std::uint64_t count_non_finite(const Image& image, Work& work) {
    std::atomic<std::uint64_t> all = 0;
    for_strips(image, work, [&](int top, int bottom) {
        constexpr std::uint32_t exponent = 0x7f800000;
        constexpr int group = 16;  // A constant count is vectorised.
        const auto* value = image.values<float>(top);
        const auto* const end = image.values<float>(bottom);
        unsigned count = 0;
        const auto add = [&](std::ptrdiff_t size) {
            for (int i = 0; i < size; ++i)
                count += (std::bit_cast<std::uint32_t>(value[i]) & exponent) == exponent ? 1 : 0;
        };
        for (; end - value >= group; value += group) add(group);
        add(end - value);
        all += count;
    });
    return all;
}

/// Each holds at least 0 to 1, so that infinity is never darker than white.
std::array<ValueRange, 4> finite_ranges(const Image& image, Work& work) {
    constexpr ValueRange unit{0, 1};
    std::array all{unit, unit, unit, unit};
    std::mutex mutex;
    for_strips(image, work, [&](int top, int bottom) {
        std::array strip{unit, unit, unit, unit};
        for (const auto* pixel = image.values<float>(top); pixel != image.values<float>(bottom);
             pixel += image.channels()) {
            for (int c = 0; c < image.channels(); ++c) {
                if (std::isfinite(pixel[c])) strip[c] = joined(strip[c], {pixel[c], pixel[c]});
            }
        }
        const std::scoped_lock lock(mutex);
        for (int c = 0; c < image.channels(); ++c) all[c] = joined(all[c], strip[c]);
    });
    return all;
}

void mend_channel(float* values, int count, int step, ValueRange range) {
    float left = NAN;
    for (int x = 0; x < count; ++x, values += step) {
        const float value = *values;
        if (std::isinf(value)) *values = value > 0 ? range.most : range.least;
        if (std::isnan(value)) {
            const float right = x + 1 < count ? values[step] : NAN;
            const float first = std::isfinite(left) ? left : std::isfinite(right) ? right : 0;
            *values = first / 2 + (std::isfinite(right) ? right : first) / 2;
        }
        left = value;
    }
}

/// A sign, 7 bits of exponent and 16 of fraction.
float from_24_bits(const std::uint8_t* bytes) {
    constexpr bool little = std::endian::native == std::endian::little;
    const int high = bytes[little ? 2 : 0];
    const int fraction = bytes[1] << 8 | bytes[little ? 0 : 2];
    const int exponent = high & 0x7f;
    float size = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 0x10000 : 0)), std::max(exponent, 1) - 79);
    if (exponent == 0x7f) size = fraction == 0 ? INFINITY : NAN;
    return high > 0x7f ? -size : size;
}

template <class T>
T load(const std::uint8_t* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

}  // namespace

void replace_non_finite(Decoded& decoded, Work& work) {
    Image& image = decoded.image;
    const std::uint64_t count = image.is_float() ? count_non_finite(image, work) : 0;
    if (count == 0) return;
    const std::array<ValueRange, 4> ranges = finite_ranges(image, work);
    for_strips(image, work, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) {
            for (int c = 0; c < image.channels(); ++c) {
                mend_channel(image.values<float>(y) + c, image.width(), image.channels(), ranges[c]);
            }
        }
    });
    const char* const was = count == 1 ? "was" : "were";
    decoded.notes.push_back(std::format("{0} that {1} NaN or infinite {1} replaced.", counted(count, "value"), was));
}

float to_finite(double value) { return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX)); }

void multiply_colors(Image& image, const ColorMatrix& matrix, Work& work) {
    for_strips(image, work, [&](int top, int bottom) {
        for (auto* pixel = image.values<float>(top); pixel != image.values<float>(bottom); pixel += image.channels()) {
            const std::array<double, 3> color{pixel[0], pixel[1], pixel[2]};
            for (int c = 0; c < 3; ++c) {
                pixel[c] = to_finite(matrix[c][0] * color[0] + matrix[c][1] * color[1] + matrix[c][2] * color[2]);
            }
        }
    });
}

void unpack_floats(const std::uint8_t* values, int bits, float* floats, int count) {
    for (int i = 0; i < count; ++i, values += bits / 8) {
        if (bits == 16) floats[i] = imath_half_to_float(load<std::uint16_t>(values));
        if (bits == 24) floats[i] = from_24_bits(values);
        if (bits == 64) floats[i] = static_cast<float>(load<double>(values));
    }
}

}  // namespace tw
