#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include "model/column.hpp"
#include "model/document.hpp"

namespace tw::gltf {

struct ColumnPlace {
    std::size_t view = 0;
    std::size_t offset = 0;
};

/// Joins columns of a kind into one buffer view, and compresses each view that it makes smaller.
/// It takes the document's free views first, and leaves the rest of them in `vacated_views`, cleared.
[[nodiscard]] std::vector<ColumnPlace> store_columns(Document& document, std::span<const ColumnRef> columns,
                                                     Work& work);

/// Removes views that nothing names, and renumbers the others.
void remove_views(Document& document, const std::set<std::size_t>& free_views);

}  // namespace tw::gltf
