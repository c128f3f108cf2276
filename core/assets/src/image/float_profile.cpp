#include "image/float_profile.hpp"

#include <Imath/ImathMatrix.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include <tickwork/base/file.hpp>

#include "image/float_values.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr std::array colorant_tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
constexpr std::array curve_tags{cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag, cmsSigGrayTRCTag};

ToneCurve straight_curve() { return {cmsBuildGamma(nullptr, 1), cmsFreeToneCurve}; }

/// A row for each primary, with its XYZ.
Imath::M33d primaries_of(const Profile& profile) {
    Imath::M33d rows;
    for (int c = 0; c < 3; ++c) {
        const auto* color = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), colorant_tags[c]));
        if (color) std::ranges::copy(std::array{color->X, color->Y, color->Z}, rows[c]);
    }
    return rows;
}

ColorMatrix matrix_to_srgb(const Profile& profile) {
    const Imath::M33d product =
        primaries_of(profile) * primaries_of({cmsCreate_sRGBProfile(), cmsCloseProfile}).inverse();
    ColorMatrix matrix{};
    for (int c = 0; c < 3; ++c) {
        // A profile's numbers are rounded, which must not tint grey.
        const double sum = product[0][c] + product[1][c] + product[2][c];
        for (int from = 0; from < 3; ++from) matrix[c][from] = product[from][c] / (std::abs(sum - 1) < 0.01 ? sum : 1);
    }
    return matrix;
}

/// Past 1, the curve goes on as the power that it ends with. Below 0 it is mirrored.
void apply_curve(Image& image, int channel, const cmsToneCurve* curve, Work& work) {
    constexpr float near_end = 0.9F;
    const double slope = std::log(cmsEvalToneCurveFloat(curve, near_end)) / std::log(near_end);
    const double power = slope > 0 && slope < 8 ? slope : 1;
    for_strips(image, work, [&](int top, int bottom) {
        for (auto* pixel = image.values<float>(top); pixel != image.values<float>(bottom); pixel += image.channels()) {
            const float size = std::abs(pixel[channel]);
            const double light = size <= 1 ? cmsEvalToneCurveFloat(curve, size) : std::pow(size, power);
            pixel[channel] = std::isnan(light) ? 0 : std::copysign(to_finite(light), pixel[channel]);
        }
    });
}

}  // namespace

bool is_usable(const Chromaticities& primaries) {
    const auto [red_x, red_y, green_x, green_y, blue_x, blue_y, white_x, white_y] = primaries;
    const float area = (green_x - red_x) * (blue_y - red_y) - (blue_x - red_x) * (green_y - red_y);
    return std::ranges::all_of(primaries, [](float value) { return std::abs(value) < 10; }) && white_y > 0.01F &&
           std::abs(area) > 0.001F;
}

std::vector<std::uint8_t> linear_profile(const Chromaticities& primaries) {
    if (!is_usable(primaries)) return {};
    const auto color = [&](int index) { return cmsCIExyY{primaries[2 * index], primaries[2 * index + 1], 1}; };
    const cmsCIExyYTRIPLE colors{color(0), color(1), color(2)};
    const cmsCIExyY white = color(3);
    const ToneCurve curve = straight_curve();
    std::array curves{curve.get(), curve.get(), curve.get()};
    const Profile profile(cmsCreateRGBProfile(&white, &colors, curves.data()), cmsCloseProfile);
    if (!profile) return {};
    describe_profile(profile, "the primaries in its header");
    return profile_bytes(profile);
}

std::vector<std::uint8_t> with_linear_curves(std::vector<std::uint8_t> profile) {
    const Profile opened = profile.empty() ? Profile(nullptr, cmsCloseProfile) : open_profile(profile);
    if (!opened) return profile;
    // Tags may share their bytes, so the ones that matter go into a new profile.
    const Profile linear(cmsCreateProfilePlaceholder(nullptr), cmsCloseProfile);
    cmsSetProfileVersion(linear.get(), 4.3);
    cmsSetDeviceClass(linear.get(), cmsSigDisplayClass);
    cmsSetColorSpace(linear.get(), cmsGetColorSpace(opened.get()));
    cmsSetPCS(linear.get(), cmsSigXYZData);
    for (const cmsTagSignature tag :
         {colorant_tags[0], colorant_tags[1], colorant_tags[2], cmsSigProfileDescriptionTag}) {
        if (const void* value = cmsReadTag(opened.get(), tag)) cmsWriteTag(linear.get(), tag, value);
    }
    for (const cmsTagSignature tag : curve_tags) cmsWriteTag(linear.get(), tag, straight_curve().get());
    return profile_bytes(linear);
}

bool convert_to_light(Image& image, const Profile& profile, const std::filesystem::path& name, Work& work) {
    if (cmsIsMatrixShaper(profile.get()) == 0) {
        throw FileError(name, "holds floats with a colour profile that has no primaries: save it as linear RGB");
    }
    const bool is_grey_profile = cmsGetColorSpace(profile.get()) == cmsSigGrayData;
    bool changed = false;
    for (int c = 0; c < (image.channels() < 3 ? 1 : 3); ++c) {
        const auto* curve =
            static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), curve_tags[is_grey_profile ? 3 : c]));
        if (!curve) throw FileError(name, "has a damaged colour profile");
        if (cmsIsToneCurveLinear(curve) != 0) continue;
        apply_curve(image, c, curve, work);
        changed = true;
    }
    if (image.channels() < 3 || has_srgb_primaries(profile)) return changed;
    multiply_colors(image, matrix_to_srgb(profile), work);
    return true;
}

}  // namespace tw
