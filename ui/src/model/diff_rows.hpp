#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/tool/text_diff.hpp>

namespace tw::ui {

/// One row of a diff on show. A long line takes several, and only the first has its numbers.
struct DiffRow {
    std::optional<DiffLine::Kind> kind;  ///< None for the gap between two hunks, and for a remark.
    std::size_t old_number = 0;
    std::size_t new_number = 0;
    std::string text;
    std::size_t changed_from = 0;  ///< The bytes of `text` that differ from the line that it replaces.
    std::size_t changed_to = 0;
};

/// Of a very long line, only what lies near its change is kept.
[[nodiscard]] std::vector<DiffRow> rows_of(const TextDiff& diff, const Work& work);

}  // namespace tw::ui
