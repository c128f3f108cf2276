#pragma once

#include <array>

#include <assimp/types.h>

namespace tw {

using Vec3 = aiVector3t<double>;
using Quat = aiQuaterniont<double>;

[[nodiscard]] inline Vec3 to_vector(const std::array<double, 3>& values) { return {values[0], values[1], values[2]}; }
/// Component by component.
[[nodiscard]] inline Vec3 times(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
[[nodiscard]] inline Quat inverse(const Quat& turn) { return {turn.w, -turn.x, -turn.y, -turn.z}; }

/// Scales, then rotates, then translates.
struct Transform {
    Vec3 translation;
    Quat rotation;
    Vec3 scale{1, 1, 1};

    [[nodiscard]] Vec3 direction(const Vec3& vector) const { return rotation.Rotate(times(scale, vector)); }
    [[nodiscard]] Vec3 point(const Vec3& vector) const { return translation + direction(vector); }
    /// Transforms `inner` by this, whose scale must be the same on every axis.
    [[nodiscard]] Transform after(const Transform& inner) const {
        return {point(inner.translation), rotation * inner.rotation, times(scale, inner.scale)};
    }
};

/// The axes, in the order in which they are turned about.
using AxisOrder = std::array<unsigned, 3>;
inline constexpr AxisOrder xyz_order{0, 1, 2};

/// Angles are in degrees.
[[nodiscard]] Quat from_euler(const Vec3& angles, const AxisOrder& order = xyz_order);
[[nodiscard]] Vec3 to_euler(const Quat& turn, const AxisOrder& order);
[[nodiscard]] Quat slerp(const Quat& from, const Quat& to, double share);

}  // namespace tw
