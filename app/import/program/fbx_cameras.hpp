#pragma once

#include <optional>

#include "scene.hpp"

namespace tw::fbx {

/// Both read a "NodeAttribute". A camera looks along its node's X, and a light shines along -Y.
[[nodiscard]] Camera read_camera(const File& file, const Properties& values, double metres_per_unit);
/// Returns nothing for a kind of light that glTF lacks.
[[nodiscard]] std::optional<Light> read_light(const File& file, const Properties& values);

}  // namespace tw::fbx
