#include "model/geometry.hpp"

#include <algorithm>

#include <meshoptimizer.h>

namespace tw::gltf {
namespace {

std::uint64_t cache_misses(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
    return meshopt_analyzeVertexCache(indices.data(), indices.size(), vertex_count, 16, 0, 0).vertices_transformed;
}

}  // namespace

void Renumbering::apply(std::span<std::uint32_t> indices) {
    for (std::uint32_t& index : indices) {
        if (numbers_[index] == unused) {
            numbers_[index] = originals_.size();
            originals_.push_back(index);
        }
        index = numbers_[index];
    }
}

void Renumbering::undo(std::span<std::uint32_t> indices) {
    for (std::uint32_t& index : indices) index = originals_[index];
    for (const std::uint32_t original : originals_) numbers_[original] = unused;
    originals_.clear();
}

std::vector<std::uint64_t> count_cache_misses(Geometry& geometry) {
    Renumbering local(geometry.vertex_count());
    std::vector<std::uint64_t> misses;
    for (TriangleList& list : geometry.lists) {
        local.apply(list.indices);
        misses.push_back(cache_misses(list.indices, local.originals().size()));
        local.undo(list.indices);
    }
    return misses;
}

void merge_equal_vertices(Geometry& geometry, Work& work) {
    // meshoptimizer compares 16 streams at most, so each round takes the classes found so far as one of them.
    constexpr std::size_t streams_per_round = 15;
    const std::size_t count = geometry.vertex_count();
    std::vector<std::uint32_t> classes;
    for (std::span<const VertexStream> left = geometry.streams; !left.empty();) {
        work.check();
        std::vector<meshopt_Stream> streams;
        if (!classes.empty()) streams.push_back({classes.data(), sizeof(std::uint32_t), sizeof(std::uint32_t)});
        const auto round = left.first(std::min(left.size(), streams_per_round));
        for (const VertexStream& stream : round) {
            const std::size_t size = stream.elements.type.size();
            streams.push_back({stream.elements.bytes.data(), size, size});
        }
        std::vector<std::uint32_t> finer(count);
        const std::size_t distinct =
            meshopt_generateVertexRemapMulti(finer.data(), nullptr, count, count, streams.data(), streams.size());
        if (distinct == count) return;
        classes = std::move(finer);
        left = left.subspan(round.size());
    }

    std::vector<std::uint32_t> members(count);
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) members[classes[vertex]] = vertex;
    for (TriangleList& list : geometry.lists) {
        for (std::uint32_t& index : list.indices) index = members[classes[index]];
    }
}

void order_for_gpu(Geometry& geometry, bool for_compression, Work& work) {
    Renumbering numbering(geometry.vertex_count());
    for (auto& [indices, keeps_order] : geometry.lists) {
        if (keeps_order) continue;
        work.check();
        numbering.apply(indices);
        const std::size_t count = numbering.originals().size();
        std::vector<std::uint32_t> ordered(indices.size());
        if (for_compression) {
            meshopt_optimizeVertexCacheStrip(ordered.data(), indices.data(), indices.size(), count);
        } else {
            meshopt_optimizeVertexCache(ordered.data(), indices.data(), indices.size(), count);
        }
        if (for_compression || cache_misses(ordered, count) < cache_misses(indices, count))
            indices = std::move(ordered);
        numbering.undo(indices);
    }

    for (TriangleList& list : geometry.lists) numbering.apply(list.indices);
    for (VertexStream& stream : geometry.streams) {
        work.check();
        stream.elements = stream.elements.gather(numbering.originals());
    }
}

}  // namespace tw::gltf
