#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <tickwork/base/work.hpp>

namespace tw {

/// Each line with its "\n", which the last may lack.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

/// A run of old lines that a run of new ones replaces. Indices start at 0, and one of the runs may be empty.
struct Replacement {
    std::size_t old_begin = 0;
    std::size_t old_end = 0;
    std::size_t new_begin = 0;
    std::size_t new_end = 0;
};

/// What turns the old lines into the new, in order. All lines between two replacements are the same on both sides.
[[nodiscard]] std::vector<Replacement> find_replacements(const std::vector<std::string_view>& old_lines,
                                                         const std::vector<std::string_view>& new_lines, Work& work);

}  // namespace tw
