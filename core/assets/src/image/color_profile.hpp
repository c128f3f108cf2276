#pragma once

#include <filesystem>
#include <string>

#include <tickwork/assets/image.hpp>

#include "image/source.hpp"

namespace tw {

enum class Ink { zero_is_none, zero_is_full };

/// Returns four channels of ink as sRGB. With no CMYK profile, each ink simply filters out its opposite light.
[[nodiscard]] Image cmyk_to_srgb(const Image& inks, Ink ink, Bytes profile, const Source& source);

/// Converts an image from a profile to sRGB and returns the profile's description.
/// Returns nothing, and changes nothing, if the profile is empty, is sRGB by another name, or is for other channels.
std::string convert_to_srgb(Image& image, Bytes profile, const std::filesystem::path& name, Work& work);

}  // namespace tw
