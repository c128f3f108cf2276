// glTF's metal and roughness model (GGX, height-correlated Smith, Schlick) under a sky and two lamps.

#include "scene/lighting.hpp"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scene/lighting.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef TICKWORK_LIGHTING_ONCE
#define TICKWORK_LIGHTING_ONCE
namespace tw::scene {
namespace {

struct Lamp {
    Vec3 direction;
    float intensity = 0;
};

constexpr std::array<Lamp, 2> lamps{{{{-0.48F, 0.6F, 0.64F}, 2.0F}, {{0.8F, 0.0F, 0.6F}, 0.6F}}};
constexpr float sky = 0.7F;
constexpr float ground = 0.2F;

/// How much of an even light a surface mirrors: `scale` times its reflectance head on, and `bias` times that at a
/// grazing angle. Rows go by roughness and columns by the cosine of the view, each from 0 to 1.
struct MirroredLight {
    static constexpr int steps = 16;
    static constexpr int side = steps + 2;
    std::array<float, std::size_t{side} * side> scale{};
    std::array<float, std::size_t{side} * side> bias{};

    MirroredLight() {
        for (int cell = 0; cell < side * side; ++cell) {
            const int row = cell / side;
            integrate(cell, std::min(1.0, 1.0 * row / steps), std::clamp(1.0 * (cell % side) / steps, 0.02, 1.0));
        }
    }

    /// Samples the facets by their distribution, along a golden spiral.
    void integrate(int cell, double roughness, double view) {
        constexpr int samples = 128;
        const double width = std::pow(roughness, 4);
        for (int sample = 0; sample < samples; ++sample) {
            const double part = (sample + 0.5) / samples;
            const double facet = std::sqrt((1 - part) / (1 + (width - 1) * part));
            const double turn = std::cos(2 * std::numbers::pi * std::numbers::phi * sample);
            const double between = std::sqrt((1 - view * view) * (1 - facet * facet)) * turn + view * facet;
            const double lit = 2 * between * facet - view;
            if (lit <= 0) continue;
            const double hidden =
                lit * std::sqrt(width + (1 - width) * view * view) + view * std::sqrt(width + (1 - width) * lit * lit);
            const double weight = 2 * lit * between / (hidden * facet * samples);
            const double fresnel = std::pow(1 - between, 5);
            scale[cell] += static_cast<float>(weight * (1 - fresnel));
            bias[cell] += static_cast<float>(weight * fresnel);
        }
    }
};

const MirroredLight& mirrored_light() {
    static const MirroredLight table;
    return table;
}

}  // namespace
}  // namespace tw::scene
#endif

HWY_BEFORE_NAMESPACE();
namespace tw::scene::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<Tag>;

HWY_INLINE Floats all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Floats mix(Floats from, Floats to, Floats part) { return from + (to - from) * part; }
/// What is not a number becomes `least`.
HWY_INLINE Floats within(Floats value, float least = 0, float most = 1) {
    return hn::Min(hn::IfThenElse(value > all(least), value, all(least)), all(most));
}

struct Vectors {
    Floats x, y, z;
};

HWY_INLINE Vectors all(Vec3 v) { return {all(v.x), all(v.y), all(v.z)}; }
HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Floats load(const SurfacePoints::List& list, std::size_t at) { return hn::LoadU(Tag(), &list[at]); }
HWY_INLINE Vectors load_unit(const SurfacePoints::VectorList& list, std::size_t at) {
    const Vectors v{load(list.x, at), load(list.y, at), load(list.z, at)};
    const Floats scale = all(1) / hn::Sqrt(dot(v, v) + all(1e-30F));
    return {v.x * scale, v.y * scale, v.z * scale};
}

/// The cosines between the normal, the view, a lamp, and the direction halfway between those two.
struct LampAngles {
    Floats lit, facet, fresnel;
};

struct Angles {
    Floats view;
    Floats normal_height;
    Floats mirrored_height;
    LampAngles lamps[2];
};

HWY_INLINE Angles angles_of(const Vectors& normal, const Vectors& view, const Vectors& up) {
    const Floats facing = dot(normal, view);
    const Floats height = dot(normal, up);
    Angles angles{within(facing, 1e-4F), height, all(2) * facing * height - dot(view, up), {}};
    for (std::size_t index = 0; index < lamps.size(); ++index) {
        const Vectors lamp = all(lamps[index].direction);
        const Floats lit = dot(normal, lamp);
        const Floats between = hn::Sqrt(within(all(0.5F) + all(0.5F) * dot(view, lamp), 1e-6F));
        const Floats rest = all(1) - between;
        angles.lamps[index] = {within(lit), within((lit + facing) / (between + between)),
                               rest * rest * rest * rest * rest};
    }
    return angles;
}

/// The light that a surface mirrors is linear in its reflectance head on and at a grazing angle.
struct Mirrored {
    Floats scale, bias;            ///< Of an even light.
    Floats sky;                    ///< The sky's brightness, blurred by the roughness.
    Floats lamp_scale, lamp_bias;  ///< Of the lamps, with their brightness.
};

HWY_INLINE Floats look_up(const float* table, Floats row, Floats column) {
    const hn::RebindToSigned<Tag> whole;
    const Floats top = hn::ConvertTo(Tag(), hn::ConvertTo(whole, row));
    const Floats left = hn::ConvertTo(Tag(), hn::ConvertTo(whole, column));
    const auto cell = hn::ConvertTo(whole, top * all(MirroredLight::side) + left);
    const float* const below = table + MirroredLight::side;
    return mix(mix(hn::GatherIndex(Tag(), table, cell), hn::GatherIndex(Tag(), table + 1, cell), column - left),
               mix(hn::GatherIndex(Tag(), below, cell), hn::GatherIndex(Tag(), below + 1, cell), column - left),
               row - top);
}

HWY_INLINE Mirrored mirrored_by(Floats roughness, const Angles& angles, const MirroredLight& table) {
    roughness = within(roughness, 0.045F);
    const Floats row = roughness * all(MirroredLight::steps);
    const Floats column = angles.view * all(MirroredLight::steps);
    const Floats alpha = roughness * roughness;
    const Floats width = alpha * alpha;
    // A rough surface mirrors what lies nearer its normal, and blurs the horizon.
    const Floats height = within(mix(angles.mirrored_height, angles.normal_height, width), -1);
    const Floats blur = hn::Min(all(4) * width + all(4e-4F), all(1));
    const Floats above = height / hn::Sqrt(mix(blur, all(1), height * height));
    Mirrored mirrored{look_up(table.scale.data(), row, column), look_up(table.bias.data(), row, column),
                      all((sky + ground) / 2) + all((sky - ground) / 2) * above, all(0), all(0)};
    const Floats view_term = hn::Sqrt(mix(width, all(1), angles.view * angles.view));
    for (std::size_t index = 0; index < lamps.size(); ++index) {
        const LampAngles& lamp = angles.lamps[index];
        const Floats spread = mix(all(1), width, lamp.facet * lamp.facet);
        const Floats hidden = lamp.lit * view_term + angles.view * hn::Sqrt(mix(width, all(1), lamp.lit * lamp.lit));
        const Floats strength = all(lamps[index].intensity * std::numbers::inv_pi_v<float> / 2) * lamp.lit * width /
                                (spread * spread * hidden + all(1e-20F));
        mirrored.lamp_scale += strength * (all(1) - lamp.fresnel);
        mirrored.lamp_bias += strength * lamp.fresnel;
    }
    return mirrored;
}

/// Khronos PBR Neutral, which keeps a base colour as it is under white light.
HWY_INLINE void tone_map(Floats (&color)[3]) {
    constexpr float knee = 0.76F;
    const Floats darkest = hn::Min(color[0], hn::Min(color[1], color[2]));
    const Floats offset = hn::IfThenElse(darkest < all(0.08F), darkest - all(6.25F) * darkest * darkest, all(0.04F));
    const Floats peak = hn::Max(hn::Max(color[0], hn::Max(color[1], color[2])) - offset, all(knee));
    const Floats new_peak = all(1) - all((1 - knee) * (1 - knee)) / (peak + all(1 - 2 * knee));
    const Floats kept = all(1) / (all(0.15F) * (peak - new_peak) + all(1));
    const Floats scale = new_peak / peak;
    for (Floats& channel : color) channel = within(mix(new_peak, (channel - offset) * scale, kept));
}

HWY_INLINE void light_some(SurfacePoints& points, std::size_t at, Vec3 up, const MirroredLight& table) {
    const Angles angles = angles_of(load_unit(points.normal, at), load_unit(points.to_camera, at), all(up));
    const Mirrored mirrored = mirrored_by(load(points.roughness, at), angles, table);
    const Floats metallic = load(points.metallic, at);
    const Floats specular = load(points.specular, at);
    const Floats grazing = mix(specular, all(1), metallic);
    const Floats occlusion = load(points.occlusion, at);
    const Floats ambient = (all((sky + ground) / 2) + all((sky - ground) / 2) * angles.normal_height) * occlusion;
    // What a single bounce between facets loses comes back after more.
    const Floats lost = all(1) / (mirrored.scale + mirrored.bias) - all(1);

    using Lists = SurfacePoints::VectorList;
    constexpr SurfacePoints::List Lists::* channels[] = {&Lists::x, &Lists::y, &Lists::z};
    Floats color[3];
    for (int channel = 0; channel < 3; ++channel) {
        const Floats base = load(points.color.*channels[channel], at);
        const Floats reflectance = within(load(points.reflectance.*channels[channel], at)) * specular;
        const Floats head_on = mix(reflectance, base, metallic);
        Floats entering = ambient * (all(1) - reflectance * mirrored.scale - specular * mirrored.bias);
        for (std::size_t index = 0; index < lamps.size(); ++index) {
            entering += all(lamps[index].intensity * std::numbers::inv_pi_v<float>) * angles.lamps[index].lit *
                        (all(1) - mix(reflectance, specular, angles.lamps[index].fresnel));
        }
        const Floats shine = (head_on * mirrored.scale + grazing * mirrored.bias) * mirrored.sky * occlusion +
                             head_on * mirrored.lamp_scale + grazing * mirrored.lamp_bias;
        color[channel] = base * load(points.diffuse, at) * entering + shine * (all(1) + head_on * lost) +
                         load(points.emissive.*channels[channel], at);
    }
    if (points.has_coat) {
        const Mirrored coat = mirrored_by(load(points.coat_roughness, at), angles, table);
        const Floats amount = load(points.coat, at);
        const Floats even = all(0.04F) * coat.scale + coat.bias;
        const Floats shine = even * coat.sky * occlusion + all(0.04F) * coat.lamp_scale + coat.lamp_bias;
        for (Floats& channel : color) channel = channel * (all(1) - amount * even) + amount * shine;
    }
    for (Floats& channel : color) channel = within(channel, 0, 1e6F);
    tone_map(color);
    for (int channel = 0; channel < 3; ++channel)
        hn::StoreU(color[channel], Tag(), &(points.color.*channels[channel])[at]);
}

}  // namespace

void light_all(SurfacePoints& points, Vec3 up) {
    const MirroredLight& table = mirrored_light();
    for (std::size_t at = 0; at < points.count; at += hn::Lanes(Tag())) light_some(points, at, up, table);
}

}  // namespace tw::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw::scene {

HWY_EXPORT(light_all);

void light(SurfacePoints& points, Vec3 up) { HWY_DYNAMIC_DISPATCH(light_all)(points, up); }

}  // namespace tw::scene
#endif
