#include "transform.hpp"

#include <cmath>
#include <numbers>

namespace tw {
namespace {

constexpr double degree = std::numbers::pi / 180;

}  // namespace

Quat from_euler(const Vec3& angles, const AxisOrder& order) {
    Quat turn;
    for (const unsigned axis : order) {
        if (angles[axis] == 0) continue;
        Vec3 part;
        part[axis] = std::sin(angles[axis] * degree / 2);
        turn = Quat(std::cos(angles[axis] * degree / 2), part.x, part.y, part.z) * turn;
    }
    return turn;
}

Vec3 to_euler(const Quat& turn, const AxisOrder& order) {
    const aiMatrix3x3t<double> matrix = turn.GetMatrix();
    const auto [i, j, k] = order;
    const double sign = (i + 1) % 3 == j ? 1 : -1;
    const double cosine = std::hypot(matrix[i][i], matrix[j][i]);
    Vec3 angles;
    angles[j] = std::atan2(-sign * matrix[k][i], cosine);
    if (cosine > 1e-9) {
        angles[i] = std::atan2(sign * matrix[k][j], matrix[k][k]);
        angles[k] = std::atan2(sign * matrix[j][i], matrix[i][i]);
    } else {
        angles[i] = std::atan2(-sign * matrix[j][k], matrix[j][j]);
    }
    return angles / degree;
}

Quat slerp(const Quat& from, const Quat& to, double share) {
    Quat between;
    Quat::Interpolate(between, from, to, share);
    return between.Normalize();
}

}  // namespace tw
