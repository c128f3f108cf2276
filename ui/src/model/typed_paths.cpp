#include "model/typed_paths.hpp"

namespace tw::ui {

namespace fs = std::filesystem;

fs::path TypedPaths::parse(std::string_view typed) const { return tidy(base() / parse_path(typed, desktop_.home)); }

fs::path TypedPaths::resolve(std::string_view typed) const {
    try {
        return parse(typed);
    } catch (const UsageError&) {
        return tidy(base() / typed);
    }
}

std::string TypedPaths::abbreviate(const fs::path& path) const {
    if (is_within(path, project_)) return path_text(path.lexically_relative(project_));
    if (path == desktop_.home) return "~";
    if (is_within(path, desktop_.home)) return ("~" / path.lexically_relative(desktop_.home)).string();
    return path.string();
}

fs::path TypedPaths::in_full(const fs::path& path) const { return tidy(desktop_.working_folder / path); }

}  // namespace tw::ui
