#pragma once

#include <optional>
#include <string_view>

// The words of a line in an OBJ file or a material library.

namespace tw::obj {

/// Removes the first word from `line` and returns it. It is empty at the line's end.
std::string_view take_word(std::string_view& line);

/// Reads a whole word as a number. It may have a plus sign, a decimal comma, or a comment joined to its end.
[[nodiscard]] std::optional<double> to_number(std::string_view word);

}  // namespace tw::obj
