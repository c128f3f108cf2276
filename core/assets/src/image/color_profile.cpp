#include "image/color_profile.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <memory>
#include <new>

#include <tickwork/base/file.hpp>

#include "image/float_profile.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

using Transform = std::unique_ptr<void, void (*)(cmsHTRANSFORM)>;

Profile srgb_profile(bool grey) {
    if (!grey) return {cmsCreate_sRGBProfile(), cmsCloseProfile};
    const ToneCurve curve(cmsBuildParametricToneCurve(nullptr, 4, srgb_curve.data()), cmsFreeToneCurve);
    return {cmsCreateGrayProfile(cmsD50_xyY(), curve.get()), cmsCloseProfile};
}

bool has_srgb_curve(const Profile& profile, cmsTagSignature tag) {
    const auto* curve = static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), tag));
    const auto [gamma, a, b, c, d] = srgb_curve;
    return curve && std::ranges::all_of(std::array{0.03F, 0.1F, 0.25F, 0.5F, 0.75F, 0.9F}, [&](float value) {
               const double light = value < d ? c * value : std::pow(a * value + b, gamma);
               return std::abs(cmsEvalToneCurveFloat(curve, value) - light) < 0.0002 + 0.004 * light;
           });
}

bool has_primary(const Profile& profile, cmsTagSignature tag, const cmsCIEXYZ& wanted) {
    const auto* found = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), tag));
    return found && std::hypot(found->X - wanted.X, found->Y - wanted.Y, found->Z - wanted.Z) < 0.002;
}

/// Every editor embeds its own sRGB. Converting from one would only cost time and move values by a step.
bool is_srgb(const Profile& profile) {
    if (cmsGetColorSpace(profile.get()) == cmsSigGrayData) return has_srgb_curve(profile, cmsSigGrayTRCTag);
    return has_srgb_primaries(profile) && has_srgb_curve(profile, cmsSigRedTRCTag) &&
           has_srgb_curve(profile, cmsSigGreenTRCTag) && has_srgb_curve(profile, cmsSigBlueTRCTag);
}

cmsUInt32Number pixel_format(const Image& image) {
    const bool grey = image.channels() < 3;
    return COLORSPACE_SH(grey ? PT_GRAY : PT_RGB) | CHANNELS_SH(grey ? 1 : 3) | EXTRA_SH(image.has_alpha() ? 1 : 0) |
           BYTES_SH(sample_size(image.sample_type()));
}

/// Converts the colours of `from` into `to`, which may be the same image. Returns whether the profile was usable.
bool transform(const Image& from, cmsUInt32Number format, const Profile& profile, Image& to, Work& work) {
    const Profile srgb = srgb_profile(to.channels() < 3);
    // Except for 8-bit RGB, the optimised tables are too coarse for the darks of a linear profile.
    const bool exact = T_COLORSPACE(format) != PT_CMYK && (to.sample_type() != ImageSample::uint8 || to.channels() < 3);
    const Transform transform(
        cmsCreateTransform(profile.get(), format, srgb.get(), pixel_format(to), INTENT_RELATIVE_COLORIMETRIC,
                           cmsFLAGS_BLACKPOINTCOMPENSATION | (exact ? cmsFLAGS_NOOPTIMIZE : 0)),
        cmsDeleteTransform);
    if (!transform) return false;
    for_strips(to, work, [&](int top, int bottom) {
        cmsDoTransform(transform.get(), from.row(top), to.row(top), (bottom - top) * to.width());
    });
    return true;
}

template <class T>
void filter_light(const T* inks, const T* end, Ink ink, T* rgb) {
    const unsigned flip = ink == Ink::zero_is_none ? full_scale<T> : 0;
    for (; inks != end; inks += 4) {
        for (int c = 0; c < 3; ++c) *rgb++ = ((inks[c] ^ flip) * (inks[3] ^ flip) + full_scale<T> / 2) / full_scale<T>;
    }
}

}  // namespace

Profile open_profile(Bytes bytes) {
    return {cmsOpenProfileFromMem(bytes.data(), static_cast<cmsUInt32Number>(bytes.size())), cmsCloseProfile};
}

std::vector<std::uint8_t> profile_bytes(const Profile& profile) {
    cmsUInt32Number size = 0;
    if (!cmsSaveProfileToMem(profile.get(), nullptr, &size)) throw std::bad_alloc();
    std::vector<std::uint8_t> bytes(size);
    if (!cmsSaveProfileToMem(profile.get(), bytes.data(), &size)) throw std::bad_alloc();
    return bytes;
}

void describe_profile(const Profile& profile, const std::string& description) {
    const std::unique_ptr<cmsMLU, void (*)(cmsMLU*)> text(cmsMLUalloc(nullptr, 1), cmsMLUfree);
    if (!profile || !cmsMLUsetASCII(text.get(), "en", "US", description.c_str()) ||
        !cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, text.get())) {
        throw std::bad_alloc();
    }
}

bool has_srgb_primaries(const Profile& profile) {
    return has_primary(profile, cmsSigRedColorantTag, {0.4361, 0.2225, 0.0139}) &&
           has_primary(profile, cmsSigGreenColorantTag, {0.3851, 0.7169, 0.0971}) &&
           has_primary(profile, cmsSigBlueColorantTag, {0.1431, 0.0606, 0.7141});
}

Image cmyk_to_srgb(const Image& inks, Ink ink, Bytes bytes, const Source& source) {
    assert(!inks.is_float() && "no file has inks as floats");
    Image rgb(inks.width(), inks.height(), 3, inks.sample_type());
    const Profile profile = bytes.empty() ? Profile(nullptr, cmsCloseProfile) : open_profile(bytes);
    if (bytes.empty() || (profile && cmsGetColorSpace(profile.get()) != cmsSigCmykData)) {
        for_strips(rgb, source.work(), [&](int top, int bottom) {
            with_sample_type(rgb.sample_type(), [&]<class T> {
                if constexpr (std::is_integral_v<T>) {
                    filter_light(inks.values<T>(top), inks.values<T>(bottom), ink, rgb.values<T>(top));
                }
            });
        });
        return rgb;
    }
    const cmsUInt32Number format = COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | BYTES_SH(sample_size(inks.sample_type())) |
                                   FLAVOR_SH(ink == Ink::zero_is_full ? 1 : 0);
    if (!profile || !transform(inks, format, profile, rgb, source.work())) source.fail("has a damaged colour profile");
    return rgb;
}

std::string convert_to_srgb(Image& image, Bytes bytes, const std::filesystem::path& name, Work& work) {
    if (bytes.empty()) return {};
    const Profile profile = open_profile(bytes);
    if (!profile) throw FileError(name, "has a damaged colour profile");
    const cmsColorSpaceSignature space = cmsGetColorSpace(profile.get());
    const bool grey = image.channels() < 3;
    if (space != cmsSigRgbData && (space != cmsSigGrayData || !grey)) return {};
    if (image.is_float()) {
        if (!convert_to_light(image, profile, name, work)) return {};
    } else {
        if (is_srgb(profile)) return {};
        if (space == cmsSigRgbData && grey)
            image = convert_pixels(image, image.channels() + 2, image.sample_type(), work);
        if (!transform(image, pixel_format(image), profile, image, work)) {
            throw FileError(name, "has a damaged colour profile");
        }
    }
    std::array<char, 128> description{};
    cmsGetProfileInfoUTF8(profile.get(), cmsInfoDescription, "en", "US", description.data(), description.size() - 1);
    return description[0] == 0 ? "an unnamed profile" : description.data();
}

}  // namespace tw
