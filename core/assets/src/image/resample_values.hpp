// Turns a row of pixels into planes of values that can be averaged, and back. Highway includes this file once for
// each instruction set, hence the guard that toggles.
#if defined(TICKWORK_RESAMPLE_VALUES) == defined(HWY_TARGET_TOGGLE)
#ifdef TICKWORK_RESAMPLE_VALUES
#undef TICKWORK_RESAMPLE_VALUES
#else
#define TICKWORK_RESAMPLE_VALUES
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "image/pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tw::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Every count and stride of floats is a multiple of this, so no loop has a remainder.
inline constexpr int widest_vector = 16;

using Floats = hn::CappedTag<float, widest_vector>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats floats;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(floats)); }
HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Vector load(const float* from) { return hn::Load(floats, from); }
HWY_INLINE void store(Vector values, float* to) { hn::Store(values, floats, to); }
HWY_INLINE Vector clamp_to_unit(Vector values) { return hn::Clamp(values, splat(0), splat(1)); }

/// Rounds twice, as a processor with no fused multiply-add must.
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector c) { return hn::Add(hn::Mul(a, b), c); }

/// The highest power's coefficient comes first.
template <class... Rest>
HWY_INLINE Vector polynomial(Vector x, float first, Rest... rest) {
    Vector sum = splat(first);
    ((sum = multiply_add(sum, x, splat(rest))), ...);
    return sum;
}

// The two sRGB curves. Their polynomials are fits that bring every 16-bit value back to itself.

HWY_INLINE Vector to_linear(Vector value) {
    const Vector base = multiply_add(value, splat(1 / 1.055F), splat(0.055F / 1.055F));
    const Vector power_0_4 = polynomial(hn::Sqrt(base), 0.0923632537F, -0.386982897F, 0.696904943F, -0.76493084F,
                                        1.32575337F, 0.0368972575F);
    return hn::IfThenElse(hn::Le(value, splat(0.04045F)), hn::Mul(value, splat(1 / 12.92F)),
                          hn::Mul(hn::Mul(base, base), power_0_4));
}

HWY_INLINE Vector to_srgb(Vector light) {
    const Vector curved = polynomial(hn::Sqrt(hn::Sqrt(light)), 0.0648887512F, -0.30609717F, 0.638864227F,
                                     -0.839042143F, 1.36025925F, 0.140769252F, -0.0596410806F);
    return hn::IfThenElse(hn::Le(light, splat(0.0031308F)), hn::Mul(light, splat(12.92F)), curved);
}

/// One row of a tile: `count` values from 0 to 1 for each channel, one channel after the other.
struct Planes {
    float* values;
    int count;

    [[nodiscard]] float* at(int channel, int x) const { return values + channel * count + x; }
};

template <class T, int Channels>
void split_pixels(const std::uint8_t* bytes, Planes planes) {
    const hn::Rebind<T, Floats> narrow;
    const hn::RebindToSigned<Floats> wide;
    for (int x = 0; x < planes.count; x += lanes()) {
        const T* pixels = reinterpret_cast<const T*>(bytes) + x * Channels;
        hn::Vec<decltype(narrow)> a, b, c, d;
        if constexpr (Channels == 1) a = hn::LoadU(narrow, pixels);
        if constexpr (Channels == 2) hn::LoadInterleaved2(narrow, pixels, a, b);
        if constexpr (Channels == 3) hn::LoadInterleaved3(narrow, pixels, a, b, c);
        if constexpr (Channels == 4) hn::LoadInterleaved4(narrow, pixels, a, b, c, d);
        const auto put = [&](int channel, auto values) HWY_ATTR {
            const Vector whole = hn::ConvertTo(floats, hn::PromoteTo(wide, values));
            store(hn::Mul(whole, splat(1.0F / full_scale<T>)), planes.at(channel, x));
        };
        put(0, a);
        if constexpr (Channels > 1) put(1, b);
        if constexpr (Channels > 2) put(2, c);
        if constexpr (Channels > 3) put(3, d);
    }
}

template <class T, int Channels>
void join_pixels(Planes planes, std::uint8_t* bytes) {
    const hn::Rebind<T, Floats> narrow;
    const hn::RebindToSigned<Floats> wide;
    // An exact half rounds up, even if the sums left it a hair short.
    const Vector half = splat(0.5F + 5e-7F * full_scale<T>);
    for (int x = 0; x < planes.count; x += lanes()) {
        const auto get = [&](int channel) HWY_ATTR {
            const Vector whole = multiply_add(load(planes.at(channel, x)), splat(full_scale<T>), half);
            return hn::DemoteTo(narrow, hn::ConvertInRangeTo(wide, whole));
        };
        T* pixels = reinterpret_cast<T*>(bytes) + x * Channels;
        if constexpr (Channels == 1) hn::StoreU(get(0), narrow, pixels);
        if constexpr (Channels == 2) hn::StoreInterleaved2(get(0), get(1), narrow, pixels);
        if constexpr (Channels == 3) hn::StoreInterleaved3(get(0), get(1), get(2), narrow, pixels);
        if constexpr (Channels == 4) hn::StoreInterleaved4(get(0), get(1), get(2), get(3), narrow, pixels);
    }
}

/// What a fully transparent pixel weighs. It is nothing beside a visible one, yet a transparent area keeps its
/// colour, which a GPU blends into the edge of a shape.
inline constexpr float least_weight = 1e-10F;

HWY_INLINE void color_to_light(Planes planes, int colors, bool has_alpha) {
    for (int x = 0; x < planes.count; x += lanes()) {
        const Vector weight = has_alpha ? hn::Max(load(planes.at(colors, x)), splat(least_weight)) : splat(1);
        if (has_alpha) store(weight, planes.at(colors, x));
        for (int c = 0; c < colors; ++c) store(hn::Mul(to_linear(load(planes.at(c, x))), weight), planes.at(c, x));
    }
}

HWY_INLINE void light_to_color(Planes planes, int colors, bool has_alpha) {
    for (int x = 0; x < planes.count; x += lanes()) {
        const Vector weight = has_alpha ? load(planes.at(colors, x)) : splat(1);
        const Vector scale =
            hn::Div(splat(1), hn::IfThenElse(hn::Lt(hn::Abs(weight), splat(1e-20F)), splat(1), weight));
        for (int c = 0; c < colors; ++c) {
            store(to_srgb(clamp_to_unit(hn::Mul(load(planes.at(c, x)), scale))), planes.at(c, x));
        }
    }
}

/// Normals that cancel out point straight up.
HWY_INLINE void restore_unit_length(Planes planes) {
    const Vector half = splat(0.5F);
    for (int i = 0; i < planes.count; i += lanes()) {
        const Vector x = hn::Sub(load(planes.at(0, i)), half);
        const Vector y = hn::Sub(load(planes.at(1, i)), half);
        const Vector z = hn::Sub(load(planes.at(2, i)), half);
        const Vector length = hn::Sqrt(multiply_add(x, x, multiply_add(y, y, hn::Mul(z, z))));
        const Vector shortest = splat(0.005F);
        const auto usable = hn::Gt(length, shortest);
        const Vector scale = hn::IfThenElseZero(usable, hn::Div(half, hn::Max(length, shortest)));
        store(multiply_add(x, scale, half), planes.at(0, i));
        store(multiply_add(y, scale, half), planes.at(1, i));
        store(hn::IfThenElse(usable, multiply_add(z, scale, half), splat(1)), planes.at(2, i));
    }
}

/// Converts rows of one image's kind.
class RowCodec {
public:
    RowCodec(const Image& image, Role role, bool alpha_is_opacity)
        : role_(role), has_opacity_(image.has_alpha() && alpha_is_opacity), colors_(image.channels() < 3 ? 1 : 3) {
        if (image.sample_type() == ImageSample::uint8) {
            choose<std::uint8_t>(image.channels());
        } else {
            choose<std::uint16_t>(image.channels());
        }
    }

    void decode(const std::uint8_t* pixels, Planes planes) const {
        split_(pixels, planes);
        if (role_ == Role::color) color_to_light(planes, colors_, has_opacity_);
    }

    void encode(Planes planes, std::uint8_t* pixels) const {
        if (role_ == Role::color) light_to_color(planes, colors_, has_opacity_);
        if (role_ == Role::normal && colors_ == 3) restore_unit_length(planes);
        join_(planes, pixels);
    }

private:
    template <class T, int Channels = 4>
    void choose(int channels) {
        split_ = split_pixels<T, Channels>;
        join_ = join_pixels<T, Channels>;
        if constexpr (Channels > 1) {
            if (channels < Channels) choose<T, Channels - 1>(channels);
        }
    }

    Role role_;
    bool has_opacity_;
    int colors_;
    void (*split_)(const std::uint8_t*, Planes) = nullptr;
    void (*join_)(Planes, std::uint8_t*) = nullptr;
};

}  // namespace tw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
