#pragma once

#include <span>

#include <tickwork/assets/image.hpp>

namespace tw::cube {

/// The mean difference, from 0 to 1, between the pixels on the two sides of an edge.
[[nodiscard]] double difference_across_edges(std::span<const Image> faces);

}  // namespace tw::cube
