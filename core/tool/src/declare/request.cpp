#include <tickwork/tool/request.hpp>

#include <algorithm>
#include <format>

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
