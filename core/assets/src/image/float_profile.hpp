#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "image/color_profile.hpp"

// Profiles of float images. Little CMS would clip their values at 1 wherever a profile has a table.

namespace tw {

/// The x and y of red, green, blue and white.
using Chromaticities = std::array<float, 8>;

/// Some writers store zeros.
[[nodiscard]] bool is_usable(const Chromaticities& primaries);

/// A profile of linear light. It is empty for primaries that aren't usable.
[[nodiscard]] std::vector<std::uint8_t> linear_profile(const Chromaticities& primaries);

/// The same profile for linear light. One that is empty or damaged is returned as it is.
[[nodiscard]] std::vector<std::uint8_t> with_linear_curves(std::vector<std::uint8_t> profile);

/// Converts floats from an RGB or grey profile to linear light with sRGB's primaries. Returns whether that changed
/// them.
bool convert_to_light(Image& image, const Profile& profile, const std::filesystem::path& name, Work& work);

}  // namespace tw
