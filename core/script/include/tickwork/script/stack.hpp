#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// A line of a Python stack.
struct StackFrame {
    std::filesystem::path file;
    std::uint32_t line = 0;
    std::string function;

    /// "cut.py:12".
    [[nodiscard]] std::string place() const;
    /// Whether it is a script's own code, as opposed to Python's or an installed package's.
    [[nodiscard]] bool is_own() const;
};

/// The frames of the last traceback or stack dump in a text, innermost first, without those of our Python package.
[[nodiscard]] std::vector<StackFrame> parse_stack(std::string_view text);
/// As Python prints a traceback, without the source lines.
[[nodiscard]] std::string traceback_of(const std::vector<StackFrame>& frames);

/// A script's call failed. `what()` is "cut.py:12: the cause", by the innermost frame of the script's own code.
class ScriptError : public std::runtime_error {
public:
    ScriptError(const std::string& cause, std::string traceback);

    [[nodiscard]] const std::string& traceback() const { return traceback_; }

private:
    std::string traceback_;
};

/// Empty unless it is a `ScriptError`.
[[nodiscard]] std::string traceback_in(const std::exception_ptr& error);

}  // namespace tw
