#include "model/diff_rows.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <span>
#include <string_view>

#include <tickwork/base/name.hpp>
#include <tickwork/base/text.hpp>

namespace tw::ui {
namespace {

using Kind = DiffLine::Kind;

constexpr std::size_t row_bytes = 160;
constexpr std::size_t context_bytes = 80;

struct ByteRange {
    std::size_t from = 0;
    std::size_t to = 0;
};

/// A byte that isn't UTF-8 would swallow its neighbours on the screen, so it is spelled out.
std::string with_valid_letters(std::string_view text) {
    std::string valid;
    for (const char32_t letter : characters_of(text)) {
        const bool is_stray = letter > 0x10FFFF || (letter >= 0xD800 && letter <= 0xDFFF);
        valid += is_stray ? std::format("\\x{:02x}", letter & 0xFFU) : utf8_of(letter);
    }
    return valid;
}

bool is_inside_letter(std::string_view text, std::size_t place) {
    return place < text.size() && (text[place] & 0xC0) == 0x80;
}

/// The nearest start of a UTF-8 character, at or before this place.
std::size_t letter_start(std::string_view text, std::size_t place) {
    for (int back = 0; back < 3 && place > 0 && is_inside_letter(text, place); ++back) --place;
    return place;
}

/// What is left of `line` without the start and the end that it shares with `other`.
ByteRange difference(std::string_view line, std::string_view other) {
    const std::size_t from = letter_start(line, std::ranges::mismatch(line, other).in1 - line.begin());
    const auto rest = line.substr(from) | std::views::reverse;
    std::size_t to =
        line.size() - (std::ranges::mismatch(rest, other.substr(from) | std::views::reverse).in1 - rest.begin());
    while (is_inside_letter(line, to)) ++to;
    return {from, to};
}

void add_rows(const DiffLine& line, const DiffLine* replaced, std::vector<DiffRow>& rows) {
    const std::string_view text = line.text;
    const ByteRange changed = replaced != nullptr ? difference(text, replaced->text) : ByteRange();
    ByteRange shown{0, text.size()};
    if (text.size() > 2 * row_bytes && (replaced != nullptr || line.kind == Kind::same)) {
        shown = {letter_start(text, changed.from - std::min(changed.from, context_bytes)),
                 letter_start(text, std::min(text.size(), changed.to + context_bytes))};
    }
    DiffRow row{line.kind, line.old_number, line.new_number, shown.from > 0 ? "…" : ""};
    for (std::size_t start = shown.from;; row = {line.kind}) {
        const std::size_t end = start + row_bytes >= shown.to ? shown.to : letter_start(text, start + row_bytes);
        row.changed_from = row.text.size() + std::clamp(changed.from, start, end) - start;
        row.changed_to = row.text.size() + std::clamp(changed.to, start, end) - start;
        row.text += text.substr(start, end - start);
        rows.push_back(std::move(row));
        if (end == shown.to) break;
        start = end;
    }
    if (shown.to < text.size()) rows.back().text += "…";
    if (line.lacks_newline && line.kind != Kind::same) rows.push_back({.text = "No line end follows"});
}

/// Where as many lines are added as were removed just before, each replaces one.
void add_hunk(std::span<const DiffLine> lines, std::vector<DiffRow>& rows, const Work& work) {
    const auto run_of = [&](std::size_t start, Kind kind) {
        std::size_t end = start;
        while (end < lines.size() && lines[end].kind == kind) ++end;
        return end - start;
    };
    while (!lines.empty()) {
        const std::size_t removed = run_of(0, Kind::removed);
        const std::size_t added = run_of(removed, Kind::added);
        const std::size_t count = std::max<std::size_t>(removed + added, 1);
        for (std::size_t index = 0; index < count; ++index) {
            work.check();
            const bool is_paired = removed == added && removed != 0;
            add_rows(lines[index], is_paired ? &lines[(index + removed) % count] : nullptr, rows);
        }
        lines = lines.subspan(count);
    }
}

}  // namespace

std::vector<DiffRow> rows_of(const TextDiff& diff, const Work& work) {
    std::vector<DiffRow> rows;
    for (const DiffHunk& hunk : diff.hunks) {
        if (!rows.empty()) rows.emplace_back();
        std::vector<DiffLine> lines = hunk.lines;
        for (DiffLine& line : lines) line.text = with_valid_letters(line.text);
        add_hunk(lines, rows, work);
    }
    return rows;
}

}  // namespace tw::ui
