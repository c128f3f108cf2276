#pragma once

#include <span>

#include <tickwork/assets/image.hpp>

namespace tw::cube {

/// Whether the colours run on across the cube's edges about as smoothly as they do within its faces.
[[nodiscard]] bool do_edges_meet(std::span<const Image> faces);

}  // namespace tw::cube
