#include "image/coded_color.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>

#include "image/color_profile.hpp"

namespace tw {
namespace {

constexpr int unspecified = 2;

struct Primaries {
    int code;
    const char* name;
    cmsCIExyYTRIPLE colors;
    cmsCIExyY white = {0.3127, 0.3290, 1};
};

constexpr cmsCIExyYTRIPLE smpte_170 = {{0.630, 0.340, 1}, {0.310, 0.595, 1}, {0.155, 0.070, 1}};
constexpr cmsCIExyYTRIPLE p3 = {{0.680, 0.320, 1}, {0.265, 0.690, 1}, {0.150, 0.060, 1}};
constexpr cmsCIExyY illuminant_c = {0.310, 0.316, 1};
constexpr std::array<Primaries, 10> known_primaries = {{
    {1, "BT.709", {{0.640, 0.330, 1}, {0.300, 0.600, 1}, {0.150, 0.060, 1}}},
    {4, "BT.470 M", {{0.670, 0.330, 1}, {0.210, 0.710, 1}, {0.140, 0.080, 1}}, illuminant_c},
    {5, "BT.601", {{0.640, 0.330, 1}, {0.290, 0.600, 1}, {0.150, 0.060, 1}}},
    {6, "BT.601", smpte_170},
    {7, "SMPTE 240", smpte_170},
    {8, "Film", {{0.681, 0.319, 1}, {0.243, 0.692, 1}, {0.145, 0.049, 1}}, illuminant_c},
    {9, "BT.2020", {{0.708, 0.292, 1}, {0.170, 0.797, 1}, {0.131, 0.046, 1}}},
    {11, "DCI-P3", p3, {0.314, 0.351, 1}},
    {12, "Display P3", p3},
    {22, "EBU 3213", {{0.630, 0.340, 1}, {0.295, 0.605, 1}, {0.155, 0.077, 1}}},
}};

std::optional<ParametricCurve> curve_of(int code) {
    if (code == 13 || code == unspecified) return srgb_curve;
    if (code == 1 || code == 6 || code == 11 || code == 14 || code == 15)
        return {{1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081}};
    if (code == 4) return {{2.2, 1, 0, 0, 0}};
    if (code == 5) return {{2.8, 1, 0, 0, 0}};
    if (code == 7) return {{1 / 0.45, 1 / 1.1115, 0.1115 / 1.1115, 1 / 4.0, 0.0912}};
    if (code == 8) return {{1, 1, 0, 0, 0}};
    return std::nullopt;
}

std::vector<std::uint8_t> save_profile(const Primaries& primaries, const ParametricCurve& shape, bool full_range,
                                       const std::string& description) {
    const double scale = full_range ? 1 : 255.0 / 219;
    const double offset = full_range ? 0 : -16.0 / 219;
    const auto [gamma, a, b, c, d] = shape;
    // Type 5 adds a constant to each of the two pieces.
    const std::array<double, 7> ranged = {gamma, a * scale, b + a * offset, c * scale, (d - offset) / scale,
                                          0,     c * offset};
    const ToneCurve curve(cmsBuildParametricToneCurve(nullptr, 5, ranged.data()), cmsFreeToneCurve);
    if (!curve) throw std::bad_alloc();
    const std::array<cmsToneCurve*, 3> curves = {curve.get(), curve.get(), curve.get()};
    const Profile profile(cmsCreateRGBProfile(&primaries.white, &primaries.colors, curves.data()), cmsCloseProfile);
    describe_profile(profile, description);
    return profile_bytes(profile);
}

}  // namespace

std::vector<std::uint8_t> profile_of(const CodedColor& color, const Source& source) {
    if (color.primaries == unspecified && color.curve == unspecified && color.full_range) return {};
    if (color.curve == 16 || color.curve == 18) {
        source.fail(std::format("is HDR, with the {} curve: save it as sRGB", color.curve == 16 ? "PQ" : "HLG"));
    }
    const std::string codes = std::format("cICP primaries {}, curve {}", color.primaries, color.curve);
    const std::span all(known_primaries);
    const auto primaries =
        std::ranges::find(all, color.primaries == unspecified ? 1 : color.primaries, &Primaries::code);
    const std::optional<ParametricCurve> curve = curve_of(color.curve);
    if (primaries == all.end() || !curve) {
        source.fail(std::format("is in a colour space that isn't read ({}): save it as sRGB", codes));
    }
    return save_profile(*primaries, *curve, color.full_range, std::format("{} ({})", primaries->name, codes));
}

}  // namespace tw
