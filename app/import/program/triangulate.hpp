#pragma once

#include <cstdint>
#include <vector>

#include "scene.hpp"

namespace tw {

/// Perpendicular to a polygon, and twice as long as its area.
[[nodiscard]] Vec3 area_normal(const Mesh& mesh, const std::vector<Vec3>& points, const Face& face);

/// Appends the corners of triangles that cover a polygon, which may be concave. A point or a line is appended as it is.
void triangulate(const Mesh& mesh, const Face& face, std::vector<std::uint32_t>& corners);

}  // namespace tw
