#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/base/work.hpp>

namespace tw {

inline constexpr std::size_t most_text_lines = 2000;
/// In characters.
inline constexpr std::size_t longest_text_line = 1000;

/// Some lines of a text file, fit to show.
struct TextPart {
    std::string encoding;   ///< "UTF-8", "UTF-8 with BOM", "UTF-16 LE", "8-bit, read as Windows-1252".
    std::string line_ends;  ///< Of these lines: "LF", "CRLF", "CR", "Mixed", or empty if there is none.
    std::uint64_t first_line = 1;
    /// In UTF-8, with spaces for tabs and U+FFFD for what can't be shown. One that was cut ends in an ellipsis.
    std::vector<std::string> lines;
    bool reaches_end = false;
};

/// Reads the lines around `line`, which counts from 1: the first part for 0, and the last if there is no such line.
/// Gives nothing for a file whose first bytes aren't text, or for a Git LFS pointer. Its memory doesn't grow with the
/// file, and it reads only a few megabytes past that line. Throws `FileError`.
[[nodiscard]] std::optional<TextPart> read_text_part(const std::filesystem::path& file, std::uint64_t line, Work& work);

}  // namespace tw
