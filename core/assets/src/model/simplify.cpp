#include <algorithm>
#include <cmath>

#include <meshoptimizer.h>

#include "model/geometry.hpp"

namespace tw::gltf {
namespace {

using Meaning = VertexStream::Meaning;

/// One list's vertices, as meshoptimizer's simplifier takes them.
struct Surface {
    std::vector<float> positions;
    std::vector<float> attributes;
    std::vector<float> weights;
    std::vector<unsigned char> flags;
};

/// How much a change in this stream counts, beside a change of position across the whole mesh.
float weight_of(Meaning meaning) {
    if (meaning == Meaning::normal) return 0.1F;
    return meaning == Meaning::color_or_uv ? 1 : 0;
}

/// Hard edges may go, where the error allows. Seams in anything else stay, and so does all that a morph moves.
void flag_vertices(const Geometry& geometry, std::span<const std::uint32_t> vertices, Surface& surface) {
    std::vector<std::uint32_t> twins(vertices.size());
    meshopt_generatePositionRemap(twins.data(), surface.positions.data(), vertices.size(), 3 * sizeof(float));
    surface.flags.resize(vertices.size());
    for (const auto& [meaning, elements] : geometry.streams) {
        if (meaning == Meaning::position || meaning == Meaning::normal || meaning == Meaning::tangent) continue;
        for (std::size_t at = 0; at < vertices.size(); ++at) {
            if (!std::ranges::equal(elements.element(vertices[at]), elements.element(vertices[twins[at]]))) {
                surface.flags[at] |= meshopt_SimplifyVertex_Protect;
            }
            if (meaning == Meaning::morph && !elements.is_zero(vertices[at])) {
                surface.flags[at] |= meshopt_SimplifyVertex_Lock;
            }
        }
    }
}

Surface make_surface(const Geometry& geometry, std::span<const std::uint32_t> vertices) {
    constexpr std::size_t most_attributes = 32;
    Surface surface;
    std::vector<const Elements*> weighed;
    for (const auto& [meaning, elements] : geometry.streams) {
        if (meaning == Meaning::position) {
            for (const std::uint32_t vertex : vertices) {
                for (std::size_t axis = 0; axis < 3; ++axis) surface.positions.push_back(elements.value(vertex, axis));
            }
        }
        const bool fits = elements.type.columns == 1 && surface.weights.size() + elements.type.rows <= most_attributes;
        if (weight_of(meaning) == 0 || !fits) continue;
        weighed.push_back(&elements);
        surface.weights.insert(surface.weights.end(), elements.type.rows, weight_of(meaning));
    }
    for (const std::uint32_t vertex : vertices) {
        for (const Elements* elements : weighed) {
            for (std::size_t row = 0; row < elements->type.rows; ++row) {
                const float value = elements->value(vertex, row);
                surface.attributes.push_back(std::isfinite(value) ? value : 0);
            }
        }
    }
    flag_vertices(geometry, vertices, surface);
    return surface;
}

}  // namespace

double simplify(Geometry& geometry, const MeshSettings& settings, bool has_neighbours, Work& work) {
    unsigned options = meshopt_SimplifyPermissive;
    if (has_neighbours) options |= meshopt_SimplifyLockBorder;
    // Long, thin triangles that lie well in the rest pose bend badly.
    const auto is_skin = [](const VertexStream& stream) { return stream.meaning == Meaning::skin_weights; };
    if (std::ranges::any_of(geometry.streams, is_skin)) options |= meshopt_SimplifyRegularize;

    Renumbering local(geometry.vertex_count());
    float largest_error = 0;
    for (TriangleList& list : geometry.lists) {
        work.check();
        std::vector<std::uint32_t>& indices = list.indices;
        local.apply(indices);
        const Surface surface = make_surface(geometry, local.originals());
        const double share = std::ceil(static_cast<double>(indices.size()) / 3 * *settings.simplify);
        std::vector<std::uint32_t> fewer(indices.size());
        float error = 0;
        fewer.resize(meshopt_simplifyWithAttributes(
            fewer.data(), indices.data(), indices.size(), surface.positions.data(), local.originals().size(),
            3 * sizeof(float), surface.attributes.data(), surface.weights.size() * sizeof(float),
            surface.weights.data(), surface.weights.size(), surface.flags.data(), 3 * static_cast<std::size_t>(share),
            static_cast<float>(settings.max_error), options, &error));
        if (!fewer.empty()) {
            indices = std::move(fewer);
            largest_error = std::max(largest_error, error);
        }
        local.undo(indices);
    }
    return largest_error;
}

}  // namespace tw::gltf
