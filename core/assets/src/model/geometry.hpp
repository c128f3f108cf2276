#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <tickwork/assets/model_optimize.hpp>

#include "model/elements.hpp"

namespace tw::gltf {

/// One attribute of every vertex.
struct VertexStream {
    enum class Meaning { position, normal, tangent, color_or_uv, skin_weights, morph, other };

    Meaning meaning = Meaning::other;
    Elements elements;
};

struct TriangleList {
    std::vector<std::uint32_t> indices;
    bool keeps_order = false;
};

/// Vertices, and the triangle lists that share them. Every index is in range, and there is a position stream.
struct Geometry {
    std::vector<VertexStream> streams;
    std::vector<TriangleList> lists;

    [[nodiscard]] std::size_t vertex_count() const { return streams.front().elements.count(); }
};

/// Numbers vertices from 0 in the order of their first use. meshoptimizer's work grows with the number of vertices
/// that it is given, so this keeps many short lists over one large buffer from costing their product.
class Renumbering {
public:
    explicit Renumbering(std::size_t vertex_count) : numbers_(vertex_count, unused) {}

    /// Rewrites the indices with the new numbers.
    void apply(std::span<std::uint32_t> indices);
    /// Rewrites new numbers with the old, and starts afresh.
    void undo(std::span<std::uint32_t> indices);
    /// The old number of each new one.
    [[nodiscard]] std::span<const std::uint32_t> originals() const { return originals_; }

private:
    static constexpr std::uint32_t unused = ~0U;

    std::vector<std::uint32_t> numbers_;
    std::vector<std::uint32_t> originals_;
};

/// For each list, with a cache of 16 entries.
[[nodiscard]] std::vector<std::uint64_t> count_cache_misses(Geometry& geometry);

/// Points all uses of vertices that are equal in every stream at one of them.
void merge_equal_vertices(Geometry& geometry, Work& work);

/// Returns the error made. `has_neighbours` keeps open edges in place, so that no crack opens.
double simplify(Geometry& geometry, const MeshSettings& settings, bool has_neighbours, Work& work);

/// Orders triangles for the cache, then vertices by first use, and drops those that are unused.
/// `for_compression` takes an order with a few more misses, whose indices and vertices compress better.
void order_for_gpu(Geometry& geometry, bool for_compression, Work& work);

}  // namespace tw::gltf
