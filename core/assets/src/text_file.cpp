#include <tickwork/assets/text_file.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <string_view>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr char32_t unknown = 0xFFFD;
constexpr std::uint64_t lines_before = 500;
constexpr std::uint64_t most_bytes_after = 4 << 20;

struct Encoding {
    std::string_view name;
    std::string_view mark;
    std::size_t width = 1;  ///< Of a code unit, in bytes.
    bool is_big_endian = false;

    [[nodiscard]] char32_t unit_at(std::string_view bytes, std::size_t offset) const {
        char32_t unit = 0;
        for (std::size_t byte = 0; byte < width; ++byte) {
            unit = unit << 8 | static_cast<std::uint8_t>(bytes[offset + (is_big_endian ? byte : width - 1 - byte)]);
        }
        return unit;
    }
};

constexpr std::array<Encoding, 8> encodings{{{"UTF-8 with BOM", "\xEF\xBB\xBF"},
                                             {"UTF-32 LE", "\xFF\xFE\0\0"sv, 4},
                                             {"UTF-32 BE", "\0\0\xFE\xFF"sv, 4, true},
                                             {"UTF-16 LE", "\xFF\xFE", 2},
                                             {"UTF-16 BE", "\xFE\xFF", 2, true},
                                             {"UTF-8", ""},
                                             {"UTF-16 LE", "", 2},
                                             {"UTF-16 BE", "", 2, true}}};

bool is_control(char32_t letter) { return letter < ' ' || (letter >= 0x7F && letter < 0xA0); }

/// It is Latin-1, but for the quotation marks, dashes and others that stand in place of 32 control codes.
char32_t from_windows_1252(char32_t byte) {
    constexpr std::u32string_view others = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    static_assert(others.size() == 32);
    return byte >= 0x80 && byte < 0xA0 ? others[byte - 0x80] : byte;
}

/// Text has no zeros, and few control codes. Without a mark, UTF-16 counts only if nearly all of it is ASCII.
bool is_text_in(const Encoding& encoding, std::string_view head) {
    if (!head.starts_with(encoding.mark)) return false;
    std::size_t units = 0;
    std::size_t odd = 0;
    std::size_t wide = 0;
    for (std::size_t offset = encoding.mark.size(); offset + encoding.width <= head.size(); offset += encoding.width) {
        const char32_t unit = encoding.unit_at(head, offset);
        if (unit == 0) return false;
        ++units;
        odd += unit < ' ' && U"\t\n\v\f\r\x1B"sv.find(unit) == std::string_view::npos;
        wide += unit >= 0x7F;
    }
    return odd * 50 <= units && (encoding.width == 1 || !encoding.mark.empty() || wide * 5 <= units);
}

/// A file's code units, through one small buffer.
class Units {
public:
    Units(fs::path file, Work& work) : file_(std::move(file)), work_(work) {
        std::error_code error;
        size_ = fs::file_size(file_, error);
        if (error) throw FileError(file_, error.message());
        stream_.open(file_, std::ios::binary);
        if (!stream_) throw FileError(file_, std::generic_category().message(errno));
    }

    /// The bytes at hand from the offset on. They hold a whole unit, or are empty at the end.
    [[nodiscard]] std::string_view rest() {
        if (offset < start_ || offset + encoding.width > start_ + buffer_.size()) {
            work_.check();
            start_ = offset;
            buffer_.resize(std::min<std::uint64_t>(1 << 16, size_ - std::min(size_, offset)));
            stream_.clear();
            stream_.seekg(static_cast<std::streamoff>(offset)).read(buffer_.data(), std::ssize(buffer_));
            if (stream_.bad()) throw FileError(file_, std::generic_category().message(errno));
            buffer_.resize(stream_.gcount());
        }
        const std::string_view bytes = std::string_view(buffer_).substr(offset - start_);
        return bytes.substr(0, bytes.size() & ~(encoding.width - 1));
    }

    [[nodiscard]] bool at_end() { return rest().empty(); }
    [[nodiscard]] char32_t peek() { return at_end() ? 0 : encoding.unit_at(rest(), 0); }
    char32_t take() {
        const char32_t unit = peek();
        offset += encoding.width;
        return unit;
    }

    /// Goes past the next `wanted`. Returns false if it has come to the end, or beyond `limit`, without one.
    bool skip_past(char wanted, std::uint64_t limit = UINT64_MAX) {
        for (std::string_view bytes = rest(); !bytes.empty() && offset < limit; bytes = rest()) {
            for (std::size_t at = bytes.find(wanted); at != std::string_view::npos; at = bytes.find(wanted, at + 1)) {
                const std::size_t unit = at & ~(encoding.width - 1);
                if (encoding.unit_at(bytes, unit) != static_cast<char32_t>(wanted)) continue;
                offset += unit + encoding.width;
                return true;
            }
            offset += bytes.size();
        }
        return false;
    }

    Encoding encoding;
    std::uint64_t offset = 0;

private:
    fs::path file_;
    Work& work_;
    std::ifstream stream_;
    std::uint64_t size_ = 0;
    std::uint64_t start_ = 0;
    std::string buffer_;
};

/// Turns a file's units into lines.
class Lines {
public:
    /// A lone CR ends a line only in a file that has no LF at its start, so that line numbers are those of `grep`.
    Lines(Units& units, std::string_view head)
        : units_(units), end_(head.find('\n') == head.npos && head.find('\r') != head.npos ? '\r' : '\n') {}

    /// Goes to some way before the line, or before the last one. Returns the number of the line that it is at.
    std::uint64_t go_before(std::uint64_t line) {
        std::vector<std::uint64_t> starts(lines_before + 1, units_.offset);
        std::uint64_t number = 1;
        while (number < line && units_.skip_past(end_) && !units_.at_end()) {
            starts[++number % starts.size()] = units_.offset;
        }
        const std::uint64_t first = number - std::min(number - 1, lines_before);
        limit_ = starts[number % starts.size()] + most_bytes_after;
        units_.offset = starts[first % starts.size()];
        return first;
    }

    void read(TextPart& part) {
        while (part.lines.size() < most_text_lines && units_.offset < limit_ && !units_.at_end()) {
            part.lines.push_back(read_line());
        }
        part.reaches_end = units_.at_end();
        part.encoding =
            has_stray_bytes_ && units_.encoding.mark.empty() ? "8-bit, read as Windows-1252" : units_.encoding.name;
        part.line_ends = line_ends_;
    }

private:
    std::string read_line() {
        std::string line;
        for (std::size_t column = 0; !units_.at_end();) {
            const char32_t letter = read_letter();
            const bool is_crlf = letter == '\r' && units_.peek() == '\n';
            if (is_crlf) units_.take();
            if (is_crlf || letter == static_cast<char32_t>(end_)) {
                const std::string_view kind = is_crlf ? "CRLF" : end_ == '\r' ? "CR" : "LF";
                line_ends_ = line_ends_.empty() || line_ends_ == kind ? kind : "Mixed";
                break;
            }
            if (column >= longest_text_line) {
                units_.skip_past(end_, limit_);
                return line + "…";
            }
            const std::size_t width = letter == '\t' ? 4 - column % 4 : 1;
            line += letter == '\t' ? std::string(width, ' ') : utf8_of(is_control(letter) ? unknown : letter);
            column += width;
        }
        return line;
    }

    char32_t read_letter() {
        char32_t letter = units_.take();
        if (units_.encoding.width == 1) return letter < 0x80 ? letter : read_utf8(letter);
        if (units_.encoding.width == 2 && letter >> 10 == 0x36 && units_.peek() >> 10 == 0x37) {
            letter = 0x10000 + ((letter & 0x3FF) << 10 | (units_.take() & 0x3FF));
        }
        return is_scalar(letter) ? letter : unknown;
    }

    /// A byte that starts no valid sequence is a letter by itself.
    char32_t read_utf8(char32_t lead) {
        constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
        const std::uint64_t after_lead = units_.offset;
        const int length = std::countl_one(static_cast<std::uint8_t>(lead));
        char32_t letter = lead & (0x7FU >> length);
        int taken = 1;
        for (; taken < std::min(length, 4) && units_.peek() >> 6 == 2; ++taken) {
            letter = letter << 6 | (units_.take() & 0x3F);
        }
        if (length > 1 && taken == length && letter >= least[length] && is_scalar(letter)) return letter;
        units_.offset = after_lead;
        has_stray_bytes_ = true;
        return from_windows_1252(lead);
    }

    static bool is_scalar(char32_t letter) { return letter <= 0x10FFFF && letter >> 11 != 0x1B; }

    Units& units_;
    char end_;
    std::uint64_t limit_ = 0;
    std::string_view line_ends_;
    bool has_stray_bytes_ = false;
};

bool is_lfs_pointer(std::string_view head) {
    try {
        refuse_lfs_pointer({}, head);
        return false;
    } catch (const FileError&) {
        return true;
    }
}

}  // namespace

std::optional<TextPart> read_text_part(const fs::path& file, std::uint64_t line, Work& work) {
    Units units(file, work);
    const std::string head(units.rest());
    const auto* encoding =
        std::ranges::find_if(encodings, [&](const Encoding& each) { return is_text_in(each, head); });
    if (encoding == encodings.end() || is_lfs_pointer(head)) return std::nullopt;
    units.encoding = *encoding;
    units.offset = encoding->mark.size();

    Lines lines(units, head);
    TextPart part{.first_line = lines.go_before(line)};
    lines.read(part);
    return part;
}

}  // namespace tw
