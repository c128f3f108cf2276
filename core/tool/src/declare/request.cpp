#include <tickwork/tool/request.hpp>

#include <algorithm>
#include <format>

#include "scan/glob.hpp"

namespace tw {
namespace {

std::string shell_word(std::string_view word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

std::string path_word(const std::filesystem::path& path) {
    return shell_word(path.string().starts_with('-') ? "./" + path.string() : path_text(path));
}

bool starts_at_home(std::string_view text) { return text == "~" || text.starts_with("~/") || text.starts_with("~\\"); }

/// Why a path that starts like this can't be meant as a folder's name, or else null.
const char* odd_start(std::string_view text) {
    const std::string_view first = text.substr(0, text.find_first_of("/\\"));
    const bool is_drive = first.size() == 2 && first[1] == ':' && !std::filesystem::path(first).has_root_name();
    const bool is_share = text.starts_with("\\\\") && !std::filesystem::path(text).has_root_name();
    if (is_drive || is_share) return "is a Windows path, which this system doesn't have";
    const bool is_variable =
        first.starts_with('$') || (first.size() > 2 && first.front() == '%' && first.back() == '%');
    return is_variable ? "starts with a variable, which is not filled in here" : nullptr;
}

std::string option_words(std::string_view name, std::string_view value) {
    return " --" + std::string(name) + (value.starts_with('-') ? "=" : " ") + shell_word(value);
}

}  // namespace

std::string BatchRequest::title() const { return name.empty() && tool != nullptr ? std::string(tool->title()) : name; }

void validate(const BatchRequest& request) {
    if (request.tool == nullptr) throw UsageError("no tool is chosen");
    if (request.input.empty()) throw UsageError("the input is missing");
    if (request.tool->writes) {
        if (request.output.empty()) throw UsageError("the output folder is missing");
        if (tidy(request.input) == tidy(request.output)) {
            throw UsageError("the output folder must differ from the input folder");
        }
    }
    for (const auto* globs : {&request.include, &request.exclude}) {
        for (const std::string& text : *globs) std::ignore = Glob(text);
    }
    request.tool->make_options(request.values);
}

std::filesystem::path parse_path(std::string_view text, const std::filesystem::path& home) {
    if (starts_at_home(text))
        return tidy(home / ("./" + std::string(text.substr(std::min<std::size_t>(text.size(), 2)))));
    if (const char* cause = odd_start(text)) {
        throw UsageError(std::format("{} {}; for a folder of that name, put ./ in front", text, cause));
    }
    return text;
}

std::string path_text(const std::filesystem::path& path) {
    const std::string text = path.generic_string();
    return starts_at_home(text) || odd_start(text) != nullptr ? "./" + text : text;
}

std::string command_line(const BatchRequest& request) {
    const Tool& tool = *request.tool;
    std::string line = "tickwork " + shell_word(tool.info.name) + " " + path_word(request.input);
    if (tool.writes) line += " " + path_word(request.output);

    std::string trailing;
    for (const Parameter& parameter : tool.parameters) {
        const auto found = request.values.find(parameter.name);
        if (found == request.values.end()) continue;
        const Value& value = found->second;
        if (value == parameter.fallback || value == Value()) continue;
        if (const auto* words = std::get_if<std::vector<std::string>>(&value)) {
            for (const std::string& word : *words) {
                if (parameter.about.trailing) {
                    trailing += " " + shell_word(word);
                } else {
                    line += option_words(parameter.name, word);
                }
            }
        } else if (parameter.type == Parameter::Type::flag) {
            line += " --" + parameter.name;
        } else {
            line += option_words(parameter.name, to_string(value));
        }
    }

    for (const Name& name : request.only) line += option_words("only", name.text());
    for (const std::string& glob : request.include) line += option_words("include", glob);
    for (const std::string& glob : request.exclude) line += option_words("exclude", glob);
    for (const RunFlag& flag : run_flags) {
        if (request.run.*flag.member) line += std::string(" --") + flag.name;
    }

    if (trailing.empty()) return line;
    if (!request.working_folder.empty()) line = "cd " + path_word(request.working_folder) + " && " + line;
    return line + " --" + trailing;
}

}  // namespace tw
