#include "edit/text_file.hpp"

#include <algorithm>
#include <array>

#include <tickwork/base/name.hpp>

#include "edit/line_match.hpp"

namespace tw {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr char32_t first_high_surrogate = 0xD800;
constexpr char32_t first_low_surrogate = 0xDC00;
constexpr char32_t first_of_two_units = 0x10000;
constexpr char32_t last_character = 0x10FFFF;

bool is_surrogate(char32_t unit, char32_t first) { return (unit & ~char32_t{0x3FF}) == first; }

void append_utf8(std::string& text, char32_t character) {
    const int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < first_of_two_units ? 2 : 3;
    constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(lead[more] | character >> (6 * more));
    for (int rest = more - 1; rest >= 0; --rest) text += static_cast<char>(0x80 | (character >> (6 * rest) & 0x3F));
}

std::optional<std::string> from_utf16(Bytes bytes, bool is_big) {
    if (bytes.size() % 2 != 0) return std::nullopt;
    const auto unit_at = [&](std::size_t at) -> char32_t {
        return at < bytes.size() ? bytes[at + (is_big ? 0 : 1)] << 8 | bytes[at + (is_big ? 1 : 0)] : 0;
    };
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        char32_t character = unit_at(at);
        if (is_surrogate(character, first_low_surrogate)) return std::nullopt;
        if (is_surrogate(character, first_high_surrogate)) {
            at += 2;
            if (!is_surrogate(unit_at(at), first_low_surrogate)) return std::nullopt;
            character = first_of_two_units + ((character & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
        }
        append_utf8(text, character);
    }
    return text;
}

std::optional<std::string> to_utf16(std::string_view text, bool is_big) {
    std::string bytes;
    const auto append = [&](char32_t unit) {
        bytes += static_cast<char>(is_big ? unit >> 8 : unit);
        bytes += static_cast<char>(is_big ? unit : unit >> 8);
    };
    for (const char32_t character : characters_of(text)) {
        if (character > last_character) return std::nullopt;
        if (character < first_of_two_units) {
            append(character);
        } else {
            append(first_high_surrogate + ((character - first_of_two_units) >> 10));
            append(first_low_surrogate + (character & 0x3FF));
        }
    }
    return bytes;
}

}  // namespace

bool starts_as_binary(Bytes start) {
    return TextFile::encoding_of(start) <= TextFile::Encoding::marked_utf8 &&
           to_text(start).find('\0') != std::string_view::npos;
}

TextFile::Encoding TextFile::encoding_of(Bytes start) {
    const std::string_view text = to_text(start);
    if (text.starts_with("\xFF\xFE")) return Encoding::utf16_little;
    if (text.starts_with("\xFE\xFF")) return Encoding::utf16_big;
    return text.starts_with(utf8_mark) ? Encoding::marked_utf8 : Encoding::bytes;
}

std::optional<TextFile> TextFile::decode(Bytes bytes) {
    TextFile file;
    file.encoding_ = encoding_of(bytes);
    std::optional<std::string> converted;
    std::string_view text = to_text(bytes);
    if (file.encoding_ >= Encoding::utf16_little) {
        converted = from_utf16(bytes, file.encoding_ == Encoding::utf16_big);
        if (!converted) return std::nullopt;
        text = *converted;
    }
    if (text.find('\0') != std::string_view::npos) return std::nullopt;
    file.take_lines(text.substr(file.encoding_ == Encoding::bytes ? 0 : utf8_mark.size()));
    return file;
}

void TextFile::take_lines(std::string_view text) {
    text_.reserve(text.size());
    while (!text.empty()) {
        const auto end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
        const std::size_t length = end - text.begin();
        text_ += text.substr(0, length);
        text.remove_prefix(length);
        if (text.empty()) break;
        text_ += '\n';
        line_ends_.push_back(text[0] == '\n' ? LineEnd::lf : text.starts_with("\r\n") ? LineEnd::crlf : LineEnd::cr);
        text.remove_prefix(line_ends_.back() == LineEnd::crlf ? 2 : 1);
    }
}

std::vector<TextFile::LineEnd> TextFile::line_ends_for(const std::vector<std::string_view>& lines) const {
    std::array<std::size_t, 3> counts{};
    for (const LineEnd end : line_ends_) ++counts[static_cast<std::size_t>(end)];
    const auto commonest = std::ranges::max_element(counts);
    std::vector<LineEnd> ends(lines.size(), static_cast<LineEnd>(commonest - counts.begin()));
    if (*commonest == line_ends_.size()) return ends;

    std::size_t old_index = 0;
    std::size_t new_index = 0;
    const auto keep_until = [&](std::size_t new_end) {
        for (; new_index < new_end && old_index < line_ends_.size(); ++new_index)
            ends[new_index] = line_ends_[old_index++];
    };
    Work work;
    for (const Replacement& run : find_replacements(split_lines(text_), lines, work)) {
        // A changed line ends as the one that it replaces did.
        keep_until(std::min(run.new_end, run.new_begin + (run.old_end - run.old_begin)));
        old_index = run.old_end;
        new_index = run.new_end;
    }
    keep_until(lines.size());
    return ends;
}

std::optional<std::string> TextFile::encode(std::string_view text) const {
    const bool is_marked = encoding_ != Encoding::bytes;
    if (is_marked && text.starts_with(utf8_mark) && !text_.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
    TextFile given;
    given.take_lines(text);
    const std::vector<std::string_view> lines = split_lines(given.text_);
    const std::vector<LineEnd> ends = line_ends_for(lines);

    std::string bytes(is_marked ? utf8_mark : "");
    for (std::size_t index = 0; index < lines.size(); ++index) {
        bytes += lines[index];
        if (!bytes.ends_with('\n')) break;
        bytes.pop_back();
        // An empty line's LF would join the CR before it into one line end.
        if (ends[index] != LineEnd::lf || bytes.ends_with('\r')) bytes += '\r';
        if (ends[index] != LineEnd::cr) bytes += '\n';
    }
    if (encoding_ >= Encoding::utf16_little) return to_utf16(bytes, encoding_ == Encoding::utf16_big);
    return bytes;
}

}  // namespace tw
