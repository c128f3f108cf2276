#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

namespace tw {

/// A line of a file, counted from 1 in any kind of integer. 0 stands for the whole file.
struct LineNumber {
    LineNumber() = default;
    template <std::integral T>
    LineNumber(T line) : number(line > 0 && std::in_range<std::int32_t>(line) ? static_cast<std::uint32_t>(line) : 0) {}
    operator std::uint32_t() const { return number; }

    std::uint32_t number = 0;
};

/// Something that a tool or a command found about a file. An error fails the file's item, or the command.
struct Finding {
    enum class Severity : std::uint8_t { warning, error };

    Severity severity = Severity::warning;
    std::string kind;  ///< A short, stable word to sort by, such as "duplicate".
    std::string message;
    LineNumber line;
};

/// "level.tscn:12", or just the file.
[[nodiscard]] inline std::string place_of(const std::string& file, const Finding& finding) {
    return finding.line > 0 ? file + ":" + std::to_string(finding.line.number) : file;
}

}  // namespace tw
