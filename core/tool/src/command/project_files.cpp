#include "command/project_files.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <set>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/walk.hpp>

#include "records/output_folder.hpp"
#include "scan/glob.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct Wanted {
    std::function<bool(const Name&)> file;
    std::function<bool(const Name&)> folder;
    /// Whether it asks by name for a kind of file that walks pass over, such as Unity's `.meta`.
    std::function<bool(std::string_view extension)> names_extension;
};

/// Adds the full names of the wanted files under `root`, each file once, without the outputs of builds.
void add_sources(const fs::path& root, const Wanted& wanted, std::vector<Name>& found, Work& work) {
    const Name base = name_of(root);
    const Name real_root = name_of(real_path(root));
    std::set<Name> left_out;
    const auto on_folder = [&](const Name& name, const Name& real) {
        if (left_out.contains(name) || (!name.empty() && !wanted.folder(name))) return false;
        if (name.empty() || !has_records(real)) return true;
        for (const Name& output : recorded_outputs(real, work).value_or(std::vector<Name>()))
            left_out.insert(name / output);
        return true;
    };
    const auto on_file = [&](const Name& name) {
        if (wanted.file(name) && !left_out.contains(name)) found.push_back(base / name);
        return true;
    };
    const auto on_link = [&](const Name& name, const Name& real, FileKind kind) {
        const std::optional<Name> own_name = real.relative_to(real_root);
        if (own_name && (kind == FileKind::folder ? wanted.folder : wanted.file)(*own_name)) left_out.insert(name);
    };
    const auto on_unreadable = [](const Name& /*name*/, const FileError& error) { throw FileError(error); };
    const auto also = [&](std::string_view leaf) {
        return !leaf.starts_with('.') && wanted.names_extension(ascii_lower(Name(leaf).extension()));
    };
    walk(root, {on_folder, on_file, on_link, on_unreadable, also}, work);
}

std::vector<fs::path> sorted_paths(std::vector<Name> names) {
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    std::vector<fs::path> paths;
    paths.reserve(names.size());
    for (const Name& name : names) paths.push_back(path_of(name));
    return paths;
}

}  // namespace

std::vector<fs::path> selected_files(const CommandRequest& request, Work& work) {
    const Command& command = *request.command;
    const std::vector<std::string>& extensions = command.info.extensions;
    const Wanted wanted{[&](const Name& file) { return command.takes_name(file.leaf()); },
                        [](const Name& /*folder*/) { return true; },
                        [&](std::string_view extension) { return std::ranges::count(extensions, extension) > 0; }};
    std::vector<Name> found;
    for (const Name& name : request.selection) {
        work.check();
        const FileKind kind = status_of(name).kind;
        if (kind == FileKind::absent) throw UsageError(name.text() + ": no such file or folder");
        if (kind == FileKind::folder) {
            add_sources(path_of(name), wanted, found, work);
        } else if (wanted.file(name)) {
            found.push_back(name);
        }
    }
    if (found.empty() && !request.selection.empty()) {
        const std::string kinds = extensions.empty() ? "" : " (" + to_string(extensions) + ")";
        throw UsageError(std::format("the selection has no file that {} takes{}", command.info.name, kinds));
    }
    return sorted_paths(std::move(found));
}

std::vector<fs::path> matching_files(const fs::path& project, const std::string& glob, Work& work) {
    const Glob pattern(glob);
    const std::string lower = ascii_lower(glob);
    const Wanted wanted{[&](const Name& file) { return pattern.matches(Glob::subject_of(file)); },
                        [&](const Name& folder) { return pattern.may_match_in(Glob::subject_of(folder)); },
                        [&](std::string_view extension) {
                            return extension.size() > 1 && lower.find(extension.substr(1)) != std::string::npos;
                        }};
    std::vector<Name> found;
    add_sources(project, wanted, found, work);
    return sorted_paths(std::move(found));
}

}  // namespace tw
