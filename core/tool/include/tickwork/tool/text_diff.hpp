#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

struct DiffLine {
    enum class Kind : std::uint8_t { same, removed, added };

    Kind kind = Kind::same;
    std::size_t old_number = 0;  ///< From 1. It is 0 for an added line, as `new_number` is for a removed one.
    std::size_t new_number = 0;
    /// Without its line end. It is the file's own text, so it may be very long, or hold control characters or bytes
    /// that aren't UTF-8.
    std::string text;
    bool lacks_newline = false;  ///< It is the last line, and nothing ends it.
};

/// Changed lines that are close together, with up to three unchanged ones before and after.
struct DiffHunk {
    /// As in a unified diff: the first line's number, or if the count is 0, that of the line before.
    std::size_t old_start = 0;
    std::size_t old_count = 0;
    std::size_t new_start = 0;
    std::size_t new_count = 0;
    std::vector<DiffLine> lines;

    /// "@@ -1,4 +1,5 @@".
    [[nodiscard]] std::string heading() const;
};

/// How one file's content differs from another's.
struct TextDiff {
    enum class Kind : std::uint8_t {
        text,         ///< The only kind with hunks. It has none if the contents are the same.
        format_only,  ///< The text is the same, but its line ends, encoding or byte-order mark are not.
        binary,
        too_large,  ///< One of the two has over `largest_diffed_file` bytes.
    };

    Kind kind = Kind::text;
    std::vector<DiffHunk> hunks;
    std::size_t added = 0;  ///< In lines, as is `removed`.
    std::size_t removed = 0;

    /// Why it has no hunks, such as "Binary content differs". Empty for `Kind::text`.
    [[nodiscard]] std::string_view note() const;
};

inline constexpr std::uint64_t largest_diffed_file = 16'000'000;

/// Compares two files' bytes as text, in the form that `Edit::read_text` gives. The time is about linear: where over
/// a thousand lines moved, the diff is right but may not be the shortest.
[[nodiscard]] TextDiff diff_text(Bytes before, Bytes after, Work& work);

/// The diff as `diff -u` prints it, or its note as one line; empty if nothing differs. An empty name is shown as
/// /dev/null. It is safe for a terminal: control characters other than tabs are shown as `\x1b` is.
[[nodiscard]] std::string unified_diff(const TextDiff& diff, std::string_view old_name, std::string_view new_name);

}  // namespace tw
