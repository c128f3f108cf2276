#pragma once

#include <cmath>
#include <numbers>

#include <tickwork/assets/model_scene.hpp>

#include "scene/vectors.hpp"

namespace tw::scene {

inline constexpr double half_view_angle = std::numbers::pi / 12;

/// The camera's axes, as the rows of a rotation.
[[nodiscard]] inline Transform view_rotation(const OrbitCamera& camera) {
    const Vec3d back{std::sin(camera.yaw) * std::cos(camera.pitch), std::sin(camera.pitch),
                     std::cos(camera.yaw) * std::cos(camera.pitch)};
    const Vec3d right{std::cos(camera.yaw), 0, -std::sin(camera.yaw)};
    const Vec3d up = cross(back, right);
    return {{right.x, up.x, back.x}, {right.y, up.y, back.y}, {right.z, up.z, back.z}, {}};
}

}  // namespace tw::scene
