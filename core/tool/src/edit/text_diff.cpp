#include <tickwork/tool/text_diff.hpp>

#include <algorithm>
#include <format>
#include <optional>
#include <span>

#include "edit/line_match.hpp"
#include "edit/text_file.hpp"

namespace tw {
namespace {

constexpr std::size_t context_lines = 3;

using Lines = std::vector<std::string_view>;

DiffHunk make_hunk(std::span<const Replacement> runs, const Lines& old_lines, const Lines& new_lines) {
    const std::size_t lead = std::min(context_lines, runs.front().old_begin);
    const std::size_t old_begin = runs.front().old_begin - lead;
    const std::size_t new_begin = runs.front().new_begin - lead;
    DiffHunk hunk;
    std::size_t old_index = old_begin;
    std::size_t new_index = new_begin;
    const auto add = [&](DiffLine::Kind kind) {
        std::string_view text = kind == DiffLine::Kind::added ? new_lines[new_index] : old_lines[old_index];
        const bool lacks_newline = !text.ends_with('\n');
        if (!lacks_newline) text.remove_suffix(1);
        hunk.lines.push_back({kind, kind == DiffLine::Kind::added ? 0 : ++old_index,
                              kind == DiffLine::Kind::removed ? 0 : ++new_index, std::string(text), lacks_newline});
    };
    for (const Replacement& run : runs) {
        while (old_index < run.old_begin) add(DiffLine::Kind::same);
        while (old_index < run.old_end) add(DiffLine::Kind::removed);
        while (new_index < run.new_end) add(DiffLine::Kind::added);
    }
    while (old_index < std::min(old_lines.size(), runs.back().old_end + context_lines)) add(DiffLine::Kind::same);
    hunk.old_count = old_index - old_begin;
    hunk.new_count = new_index - new_begin;
    hunk.old_start = old_begin + (hunk.old_count > 0 ? 1 : 0);
    hunk.new_start = new_begin + (hunk.new_count > 0 ? 1 : 0);
    return hunk;
}

std::string range_text(std::size_t start, std::size_t count) {
    return count == 1 ? std::format("{}", start) : std::format("{},{}", start, count);
}

/// Adds a line in which nothing can steer a terminal.
void add_line(std::string& output, std::string_view prefix, std::string_view text) {
    output += prefix;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const Bytes rest = to_bytes(text.substr(index));
        // Unicode has a second set of control characters, from 0x80 to 0x9F.
        const bool is_second_set = rest[0] == 0xC2 && rest.size() > 1 && rest[1] >= 0x80 && rest[1] <= 0x9F;
        if (is_second_set) ++index;
        const auto letter = static_cast<unsigned char>(text[index]);
        if (is_second_set || (letter < ' ' && letter != '\t') || letter == 0x7F) {
            output += std::format("\\x{:02x}", letter);
        } else {
            output += text[index];
        }
    }
    output += '\n';
}

}  // namespace

std::string DiffHunk::heading() const {
    return std::format("@@ -{} +{} @@", range_text(old_start, old_count), range_text(new_start, new_count));
}

std::string_view TextDiff::note() const {
    switch (kind) {
        case Kind::format_only:
            return "Only the line ends, the encoding or the byte-order mark differ";
        case Kind::binary:
            return "Binary content differs";
        case Kind::too_large:
            return "Too large to compare";
        case Kind::text:
            break;
    }
    return {};
}

TextDiff diff_text(Bytes before, Bytes after, Work& work) {
    if (to_text(before) == to_text(after)) return {};
    if (std::max(before.size(), after.size()) > largest_diffed_file) return {.kind = TextDiff::Kind::too_large};
    const std::optional<TextFile> old_file = TextFile::decode(before);
    const std::optional<TextFile> new_file = TextFile::decode(after);
    if (!old_file || !new_file) return {.kind = TextDiff::Kind::binary};
    if (old_file->text() == new_file->text()) return {.kind = TextDiff::Kind::format_only};

    const Lines old_lines = split_lines(old_file->text());
    const Lines new_lines = split_lines(new_file->text());
    const std::vector<Replacement> runs = find_replacements(old_lines, new_lines, work);
    TextDiff diff;
    for (std::size_t first = 0, next = 1; next <= runs.size(); ++next) {
        work.check();
        const Replacement& run = runs[next - 1];
        diff.removed += run.old_end - run.old_begin;
        diff.added += run.new_end - run.new_begin;
        if (next < runs.size() && runs[next].old_begin - run.old_end <= 2 * context_lines) continue;
        diff.hunks.push_back(make_hunk(std::span(runs).subspan(first, next - first), old_lines, new_lines));
        first = next;
    }
    return diff;
}

std::string unified_diff(const TextDiff& diff, std::string_view old_name, std::string_view new_name) {
    std::string output;
    if (diff.kind != TextDiff::Kind::text) add_line(output, "", diff.note());
    if (diff.hunks.empty()) return output;
    add_line(output, "--- ", old_name.empty() ? "/dev/null" : old_name);
    add_line(output, "+++ ", new_name.empty() ? "/dev/null" : new_name);
    for (const DiffHunk& hunk : diff.hunks) {
        add_line(output, "", hunk.heading());
        for (const DiffLine& line : hunk.lines) {
            const bool is_same = line.kind == DiffLine::Kind::same;
            add_line(output, is_same ? " " : line.kind == DiffLine::Kind::added ? "+" : "-", line.text);
            if (line.lacks_newline) output += "\\ No newline at end of file\n";
        }
    }
    return output;
}

}  // namespace tw
