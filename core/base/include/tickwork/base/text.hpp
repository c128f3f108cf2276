#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tw {

/// "1,234,567".
[[nodiscard]] std::string with_commas(std::uint64_t number);

/// "1 file", "1,200 files". `noun` takes a plain -s.
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);

/// "812 bytes", "4.2 kB", "31 MB", in powers of 1,000.
[[nodiscard]] std::string size_text(std::uint64_t bytes);

/// "0.3 ms", "31 ms", "4.2 s", "3 min 5 s", "2 h 10 min".
[[nodiscard]] std::string duration_text(double seconds);

/// The text with `to` in place of each `from`. An empty `from` is found nowhere.
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// One Unicode character.
[[nodiscard]] std::string utf8_of(std::uint32_t code);

/// Lowers A to Z and leaves every other byte, for extensions and keywords.
[[nodiscard]] std::string ascii_lower(std::string_view text);
/// Whether `ascii_lower(text)` is `lower`.
[[nodiscard]] bool equals_lower(std::string_view text, std::string_view lower);

}  // namespace tw
