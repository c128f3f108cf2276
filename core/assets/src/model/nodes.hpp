#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/document.hpp"
#include "scene/vectors.hpp"

namespace tw::gltf {

struct Hierarchy {
    std::vector<std::optional<std::size_t>> parents;
    std::vector<std::size_t> parents_first;
};

/// Throws `Malformed` unless the nodes form trees.
[[nodiscard]] Hierarchy read_hierarchy(const Document& document, const Work& work);

[[nodiscard]] scene::Placement placement_of(const Json& node);
/// What stands in for a node's placement, if anything does.
[[nodiscard]] std::optional<scene::Transform> matrix_of(const Json& node);

}  // namespace tw::gltf
