#include <tickwork/tool/batch.hpp>

#include <algorithm>

#include <tickwork/tool/files.hpp>

#include "run/selection.hpp"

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
    return shell_word(path.string().starts_with('-') ? "./" + path.string() : path.string());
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
        const auto input = request.input.lexically_normal();
        const auto output = request.output.lexically_normal();
        if (is_within(input, output) && is_within(output, input)) {
            throw UsageError("the output folder must differ from the input folder");
        }
    }
    request.tool->make_options(request.values);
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

    for (const std::string& name : request.only) line += option_words("include", glob_for(name));
    if (request.only.empty()) {
        for (const std::string& glob : request.include) line += option_words("include", glob);
    }
    for (const std::string& glob : request.exclude) line += option_words("exclude", glob);
    if (request.run.force) line += " --force";
    if (request.run.overwrite) line += " --overwrite";
    if (request.run.dry_run) line += " --dry-run";
    if (request.run.prune) line += " --prune";

    if (trailing.empty()) return line;
    if (!request.working_folder.empty()) line = "cd " + path_word(request.working_folder) + " && " + line;
    return line + " --" + trailing;
}

}  // namespace tw
