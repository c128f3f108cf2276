#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/document.hpp"

namespace tw::gltf {

/// How much a document may be unpacked to. Accessors can overlap, or be all zeros, so that a small file could
/// otherwise ask for any amount of memory.
class Allowance {
public:
    explicit Allowance(const Document& document);

    /// Returns false, and takes nothing, if too little is left.
    bool take(std::size_t bytes);

private:
    std::size_t left_;
};

[[nodiscard]] std::size_t unpacked_size(const Json& accessor);

/// What a buffer view is for, by glTF's own numbers.
enum class Target { none = 0, vertices = 34962, indices = 34963 };
[[nodiscard]] Target target_of(const Json& view);

/// Gives an accessor the `min` and `max` of these values. A matrix, or a value that isn't finite, leaves it none.
void set_bounds(Json& accessor, const Elements& elements);

/// Gives accessors new data. Extensions name accessors and views by their indices, so none is ever renumbered.
class Rewriter {
public:
    /// The accessors in `needed` keep their data, since something that isn't being rewritten reads them.
    Rewriter(Document& document, std::set<std::size_t> needed) : document_(document), taken_(std::move(needed)) {}

    /// Returns the accessor that will hold the data: `original` if nothing else has it, and otherwise a copy.
    std::size_t replace(std::optional<std::size_t> original, Elements elements, Target target);

    /// Stores the data, in the views that the old data leaves free.
    void finish(Allowance& allowance, Work& work);

private:
    struct Replacement {
        std::size_t accessor = 0;
        Elements elements;
        Target target = Target::none;
        std::optional<std::size_t> old_view;
        bool was_sparse = false;
    };

    void detach(std::size_t accessor, Elements elements, Target target);
    void evict_neighbours(Allowance& allowance, Work& work);
    void store(Replacement& replacement);
    bool store_sparse(const Replacement& replacement);
    std::size_t add_view(Elements elements, Target target, std::optional<std::size_t> reserved = {});

    Document& document_;
    std::set<std::size_t> taken_;
    std::vector<Replacement> replacements_;
    /// For each original accessor, its first replacement.
    std::map<std::size_t, std::size_t> first_replacements_;
    std::set<std::size_t> free_views_;
};

}  // namespace tw::gltf
