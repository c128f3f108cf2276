#include "model/nodes.hpp"

#include <format>

namespace tw::gltf {

Hierarchy read_hierarchy(const Document& document, const Work& work) {
    const Json::array_t& all = list(document.json, "nodes");
    Hierarchy hierarchy{.parents = std::vector<std::optional<std::size_t>>(all.size())};
    for (std::size_t index = 0; index < all.size(); ++index) {
        work.check();
        for (const Json& each : list(all[index], "children")) {
            const std::size_t below = to_number(each, "children");
            if (hierarchy.parents[below]) throw Malformed(std::format("has nodes[{}] as a child twice", below));
            hierarchy.parents[below] = index;
        }
    }
    std::vector<std::size_t>& order = hierarchy.parents_first;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (!hierarchy.parents[index]) order.push_back(index);
    }
    for (std::size_t at = 0; at < order.size(); ++at) {
        for (const Json& each : list(all[order[at]], "children")) order.push_back(to_number(each, "children"));
    }
    if (order.size() < all.size()) throw Malformed("has a node that is its own ancestor");
    return hierarchy;
}

scene::Placement placement_of(const Json& node) {
    const scene::Placement none;
    return {numbers(node, "translation", none.translation), numbers(node, "rotation", none.rotation),
            numbers(node, "scale", none.scale)};
}

std::optional<scene::Transform> matrix_of(const Json& node) {
    // Some exporters give an animated node a matrix that does nothing.
    constexpr std::array<double, 16> identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const auto matrix = numbers(node, "matrix", identity);
    return matrix == identity ? std::nullopt : std::optional(scene::from_columns(matrix.data()));
}

}  // namespace tw::gltf
