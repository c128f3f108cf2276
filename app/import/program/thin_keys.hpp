#pragma once

#include <span>

#include "scene.hpp"

namespace tw {

/// Drops the keys that interpolation gives back, and makes a track stepped if it only changes within `jump` seconds
/// of a key. The first and last times stay.
void thin_keys(Track& track, double jump);

/// Whether every key of a track has this value.
[[nodiscard]] bool stays_at(const Track& track, std::span<const float> value);

}  // namespace tw
