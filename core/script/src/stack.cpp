#include <tickwork/script/stack.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <optional>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

constexpr std::size_t most_frames = 200;

/// A dump writes each character beyond ASCII as `\xe9`, `\u65e5` or `\U0001f600`.
std::string unescaped(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const std::size_t digits = text.starts_with("\\x")   ? 2
                                   : text.starts_with("\\u") ? 4
                                   : text.starts_with("\\U") ? 8
                                                             : 0;
        const std::string_view hex = text.substr(std::min<std::size_t>(2, text.size()), digits);
        const char* const end = std::to_address(hex.end());
        std::uint32_t code = 0;
        const bool is_escape = digits != 0 && hex.size() == digits &&
                               std::from_chars(std::to_address(hex.begin()), end, code, 16).ptr == end;
        plain += is_escape ? utf8_of(code) : std::string(1, text.front());
        text.remove_prefix(is_escape ? 2 + digits : 1);
    }
    return plain;
}

/// Reads `  File "cut.py", line 12, in cut`, with or without that last comma.
std::optional<StackFrame> parse_frame(std::string_view line, bool is_dump) {
    constexpr std::string_view start = "  File \"";
    constexpr std::string_view middle = "\", line ";
    const std::size_t end = line.rfind(middle);
    if (!line.starts_with(start) || end == std::string_view::npos || end < start.size()) return std::nullopt;
    const auto text_of = [&](std::string_view part) { return is_dump ? unescaped(part) : std::string(part); };
    StackFrame frame{path_of(text_of(line.substr(start.size(), end - start.size())))};
    const std::string_view rest = line.substr(end + middle.size());
    std::from_chars(std::to_address(rest.begin()), std::to_address(rest.end()), frame.line);
    if (const std::size_t in = rest.find(" in "); in != std::string_view::npos)
        frame.function = text_of(rest.substr(in + 4));
    return frame;
}

bool is_plumbing(const StackFrame& frame) {
    const std::string file = name_of(frame.file).text();
    return file.starts_with("<frozen importlib") || file == "<string>" ||
           file.find("/python/tickwork/_") != std::string::npos;
}

std::string with_place(const std::string& cause, std::string_view traceback) {
    const std::vector<StackFrame> frames = parse_stack(traceback);
    const auto own = std::ranges::find_if(frames, &StackFrame::is_own);
    return own == frames.end() ? cause : own->place() + ": " + cause;
}

}  // namespace

std::string StackFrame::place() const { return std::format("{}:{}", name_of(file).leaf(), line); }

bool StackFrame::is_own() const {
    const std::string name = name_of(file).text();
    return file.is_absolute() &&
           std::ranges::none_of(std::array{"/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3"},
                                [&](const char* folder) { return name.find(folder) != std::string::npos; });
}

std::vector<StackFrame> parse_stack(std::string_view text) {
    std::vector<StackFrame> frames;
    bool is_dump = false;
    for (const auto part : std::views::split(text, '\n')) {
        const std::string_view line(part.begin(), part.end());
        if (line.ends_with("(most recent call first):") || line.ends_with("(most recent call last):")) {
            is_dump = line.ends_with("first):");
            frames.clear();
        } else if (auto frame = parse_frame(line, is_dump); frame && !is_plumbing(*frame)) {
            frames.push_back(std::move(*frame));
        }
    }
    if (!is_dump) std::ranges::reverse(frames);
    frames.resize(std::min(frames.size(), most_frames));
    return frames;
}

std::string traceback_of(const std::vector<StackFrame>& frames) {
    std::string text = frames.empty() ? "" : "Traceback (most recent call last):\n";
    for (const StackFrame& frame : frames | std::views::reverse) {
        text += std::format("  File \"{}\", line {}, in {}\n", name_of(frame.file).text(), frame.line, frame.function);
    }
    return text;
}

ScriptError::ScriptError(const std::string& cause, std::string traceback)
    : std::runtime_error(with_place(cause, traceback)), traceback_(std::move(traceback)) {}

std::string traceback_in(const std::exception_ptr& error) try {
    if (error) std::rethrow_exception(error);
    return {};
} catch (const ScriptError& in_script) {
    return in_script.traceback();
} catch (...) {
    return {};
}

}  // namespace tw
