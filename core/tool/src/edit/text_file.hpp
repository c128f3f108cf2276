#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/sink.hpp>

namespace tw {

/// Whether a file that starts so is sure to be binary.
[[nodiscard]] bool starts_as_binary(Bytes start);

/// A text file, taken apart into its text and the way in which that is stored.
class TextFile {
public:
    /// Gives nothing for a binary file.
    [[nodiscard]] static std::optional<TextFile> decode(Bytes bytes);

    /// With "\n" for each line end, and no byte-order mark.
    [[nodiscard]] const std::string& text() const { return text_; }

    /// Another text, stored as this one is. Gives nothing if the file is UTF-16 and the text isn't UTF-8.
    [[nodiscard]] std::optional<std::string> encode(std::string_view text) const;

private:
    enum class Encoding : std::uint8_t { bytes, marked_utf8, utf16_little, utf16_big };
    enum class LineEnd : std::uint8_t { lf, crlf, cr };

    friend bool starts_as_binary(Bytes start);
    [[nodiscard]] static Encoding encoding_of(Bytes start);
    void take_lines(std::string_view text);
    /// For each of these lines.
    [[nodiscard]] std::vector<LineEnd> line_ends_for(const std::vector<std::string_view>& lines) const;

    Encoding encoding_ = Encoding::bytes;
    std::string text_;
    std::vector<LineEnd> line_ends_;  ///< One for each "\n" in the text.
};

}  // namespace tw
