// Writes requests as a POSIX shell reads them.

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/request.hpp>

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

std::string option_words(std::string_view name, std::string_view value) {
    return " --" + std::string(name) + (value.starts_with('-') ? "=" : " ") + shell_word(value);
}

struct OptionWords {
    std::string named;
    std::string trailing;
};

/// Paths come out in full, so that the line means the same in any folder.
OptionWords words_of(std::span<const Parameter> parameters, const Values& values, const std::filesystem::path& folder) {
    const Values in_full = with_full_paths(parameters, values, folder);
    OptionWords words;
    for (const Parameter& parameter : parameters) {
        const auto found = in_full.find(parameter.name);
        if (found == in_full.end()) continue;
        const Value& value = found->second;
        if (value == parameter.fallback || value == Value()) continue;
        if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
            for (const std::string& word : *list) {
                if (parameter.about.trailing) {
                    words.trailing += " " + shell_word(word);
                } else {
                    words.named += option_words(parameter.name, word);
                }
            }
        } else if (parameter.type != Parameter::Type::flag) {
            words.named += option_words(parameter.name, to_string(value));
        } else {
            words.named += (value == Value(true) ? " --" : " --no-") + parameter.name;
        }
    }
    return words;
}

}  // namespace

std::string command_line(const BatchRequest& request, std::string_view program) {
    if (!request.overrides.empty()) return command_line(request.with_overrides(), program);
    const Tool& tool = *request.tool;
    std::string line = shell_word(program) + (tool.info.script ? " script " : " ") + shell_word(tool.info.name) + " " +
                       path_word(request.input);
    if (tool.writes) line += " " + path_word(request.output);
    const auto [named, trailing] = words_of(tool.parameters, request.values, request.working_folder);
    line += named;
    if (!request.rename.empty()) line += option_words("rename", request.rename);
    if (tool.info.script && !tool.info.script->project.empty())
        line += " --project " + path_word(tool.info.script->project);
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

std::string command_line(const CommandRequest& request, std::string_view program) {
    const Command& command = *request.command;
    std::string line = "cd " + path_word(request.project) + " && " + shell_word(program) + " ";
    line += (command.info.is_script ? "script " : "") + shell_word(command.info.name);
    for (const Name& name : request.selection) {
        const Name near = name.relative_to(name_of(request.project)).value_or(name);
        line += " " + path_word(near.empty() ? "." : path_of(near));
    }
    const auto [named, trailing] = words_of(command.parameters, request.values, request.project);
    line += named;
    if (request.dry_run) line += " --dry-run";
    if (request.yes) line += " --yes";
    return trailing.empty() ? line : line + " --" + trailing;
}

}  // namespace tw
