#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace tw::cube {

using Direction = std::array<float, 3>;

/// A place on a face. `across` goes right and `down` goes down, each from -1 to 1.
struct FacePoint {
    std::size_t face = 0;
    float across = 0;
    float down = 0;
};

[[nodiscard]] inline Direction direction_of(const FacePoint& point) {
    const auto [face, s, t] = point;
    const std::array<Direction, 6> directions{
        {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
    return directions[face];
}

[[nodiscard]] inline FacePoint point_of(const Direction& direction) {
    const auto [x, y, z] = direction;
    const float ax = std::abs(x), ay = std::abs(y), az = std::abs(z);
    if (ax >= ay && ax >= az) return {x > 0 ? 0U : 1U, -z / x, -y / ax};
    if (ay >= az) return {y > 0 ? 2U : 3U, x / ay, z / y};
    return {z > 0 ? 4U : 5U, x / z, -y / az};
}

}  // namespace tw::cube
