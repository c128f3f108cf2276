#include <tickwork/tool/request.hpp>

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/user.hpp>

#include "scan/glob.hpp"

namespace tw {
namespace {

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

}  // namespace

std::string BatchRequest::title() const { return name.empty() && tool != nullptr ? std::string(tool->title()) : name; }

std::any BatchRequest::make_options() const {
    return tool->make_options(with_full_paths(tool->parameters, values, working_folder));
}

bool is_key_of_whole_step(std::string_view key) {
    return key == "input" || key == "output" || key == "include" || key == "exclude";
}

void BatchRequest::set(const Values& keys) {
    using Type = Parameter::Type;
    for (const auto& [key, value] : keys) {
        const auto as = [&](Type type) { return Parameter{.name = key, .type = type}.accept(value); };
        if (tool->parameter(key) != nullptr) {
            values[key] = value;
        } else if (key == "input" || key == "output") {
            const std::string text = to_string(value);
            (key == "input" ? input : output) =
                text.empty() ? std::filesystem::path() : tidy(working_folder / parse_path(text, user_folders().home));
        } else if (key == "include" || key == "exclude") {
            (key == "include" ? include : exclude) = std::get<std::vector<std::string>>(as(Type::list));
        } else if (key == "name" || key == "rename") {
            (key == "name" ? name : rename) = to_string(value);
        } else if (key == "enabled") {
            enabled = as(Type::flag) == Value(true);
        } else {
            throw UsageError(unknown_name("option", key, {}));
        }
    }
}

BatchRequest BatchRequest::with_overrides(const std::vector<std::uint32_t>& matched) const {
    BatchRequest applied = *this;
    applied.overrides.clear();
    for (const Override& each : overrides) {
        if (each.files.empty() || std::ranges::count(matched, &each - overrides.data()) > 0) applied.set(each.keys);
    }
    return applied;
}

bool BatchRequest::is_enabled() const {
    bool any = enabled;
    for (const Override& each : overrides) {
        const auto given = each.keys.find("enabled");
        if (given == each.keys.end() || tool->parameter("enabled") != nullptr) continue;
        any = given->second == Value(true) || (any && !each.files.empty());
    }
    return any;
}

void check_rename(std::string_view pattern) {
    const std::string rest = replace_all(pattern, name_mark, "n");
    const auto is_odd = [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '\\'; };
    if (std::ranges::any_of(rest, is_odd)) throw UsageError("rename gives a file's name, so it can't name a folder");
    if (rest.find_first_of("{}*?") != std::string::npos) {
        throw UsageError(
            std::format("rename fills in only {0}, as in T_{0}, so '{1}' can't be used", name_mark, pattern));
    }
    if (rest.starts_with('.')) throw UsageError("rename can't start with a dot, which would hide the file");
}

void validate(const BatchRequest& request) {
    if (request.tool == nullptr) throw UsageError("no tool is chosen");
    if (!request.overrides.empty()) return validate(request.with_overrides());
    check_rename(request.rename);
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
    std::ignore = request.make_options();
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

}  // namespace tw
