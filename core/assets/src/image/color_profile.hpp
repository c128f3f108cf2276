#pragma once

#include <lcms2.h>

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <tickwork/assets/image.hpp>

#include "image/source.hpp"

namespace tw {

using Profile = std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)>;
using ToneCurve = std::unique_ptr<cmsToneCurve, void (*)(cmsToneCurve*)>;

/// From a stored value to light, as an ICC parametric curve of type 4: gamma, a, b, c, d.
using ParametricCurve = std::array<double, 5>;
inline constexpr ParametricCurve srgb_curve = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

/// Null for a damaged one.
[[nodiscard]] Profile open_profile(Bytes bytes);
[[nodiscard]] std::vector<std::uint8_t> profile_bytes(const Profile& profile);
void describe_profile(const Profile& profile, const std::string& description);
[[nodiscard]] bool has_srgb_primaries(const Profile& profile);

enum class Ink { zero_is_none, zero_is_full };

/// Returns four channels of ink as sRGB. With no CMYK profile, each ink simply filters out its opposite light.
[[nodiscard]] Image cmyk_to_srgb(const Image& inks, Ink ink, Bytes profile, const Source& source);

/// Converts an image from a profile to sRGB and returns the profile's description. Floats become linear light.
/// Returns nothing, and changes nothing, if the profile is empty, is sRGB by another name, or is for other channels.
std::string convert_to_srgb(Image& image, Bytes profile, const std::filesystem::path& name, Work& work);

}  // namespace tw
