#include <tickwork/tool/project_files.hpp>

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/made_files.hpp>
#include <tickwork/tool/walk.hpp>

#include "declare/declared.hpp"
#include "scan/selection.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct Wanted {
    std::function<bool(const Name&)> file;
    std::function<bool(const Name&)> folder;
    /// Whether it asks by name for a kind of file that walks pass over, such as Unity's `.meta`.
    std::function<bool(std::string_view extension)> names_extension;
    bool is_selection = false;
};

/// Adds the full names of the wanted files under `root`, each file once, without the outputs of builds.
void add_sources(const fs::path& root, const Wanted& wanted, std::vector<Name>& found, Work& work) {
    const Name base = name_of(root);
    const Name real_root = name_of(real_path(root));
    std::set<Name> left_out;
    MadeFiles made;
    // Whoever selects an output folder means the files in it.
    const bool keeps_outputs = wanted.is_selection && !made.output_folder_of(real_root).empty();
    Name real_folder;
    const auto on_folder = [&](const Name& name, const Name& real) {
        real_folder = real;
        return name.empty() || (!left_out.contains(name) && wanted.folder(name));
    };
    const auto on_file = [&](const Name& name) {
        if (!wanted.file(name) || left_out.contains(name)) return true;
        if (keeps_outputs || !made.is_made(real_folder.joined(name.leaf()), work)) found.push_back(base / name);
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

/// A file that links give several names comes once, by its own if that is among them.
std::vector<fs::path> sorted_paths(const std::vector<Name>& names, const Work& work) {
    std::map<Name, Name> real_folders;
    std::map<Name, Name> by_real_name;
    for (const Name& name : names) {
        work.check();
        const auto [folder, is_new_folder] = real_folders.try_emplace(name.parent());
        if (is_new_folder) folder->second = name_of(real_path(path_of(folder->first)));
        const Name real = is_link(name) ? name_of(real_path(path_of(name))) : folder->second.joined(name.leaf());
        Name& kept = by_real_name.try_emplace(real, name).first->second;
        if (std::pair(name != real, name) < std::pair(kept != real, kept)) kept = name;
    }
    std::vector<Name> unique;
    unique.reserve(by_real_name.size());
    for (auto& [real, name] : by_real_name) unique.push_back(std::move(name));
    std::ranges::sort(unique);
    return paths_of(unique);
}

}  // namespace

std::vector<fs::path> paths_of(std::span<const Name> names) {
    std::vector<fs::path> paths;
    paths.reserve(names.size());
    for (const Name& name : names) paths.push_back(path_of(name));
    return paths;
}

std::vector<fs::path> files_in(std::span<const Name> names, std::span<const std::string> extensions, Work& work) {
    const Wanted wanted{[&](const Name& file) { return has_extension(file.leaf(), extensions); },
                        [](const Name& /*folder*/) { return true; },
                        [&](std::string_view extension) { return std::ranges::count(extensions, extension) > 0; },
                        true};
    std::vector<Name> found;
    for (const Name& name : names) {
        work.check();
        const FileKind kind = status_of(name).kind;
        if (kind == FileKind::absent) throw UsageError(name.text() + ": no such file or folder");
        if (kind == FileKind::folder) {
            add_sources(path_of(name), wanted, found, work);
        } else if (wanted.file(name)) {
            found.push_back(name);
        }
    }
    return sorted_paths(found, work);
}

std::vector<fs::path> selected_files(const CommandRequest& request, Work& work) {
    const CommandInfo& command = request.command->info;
    std::vector<fs::path> files = files_in(request.selection, command.extensions, work);
    if (!files.empty() || request.selection.empty()) return files;
    const std::string kinds = command.extensions.empty() ? "" : " (" + to_string(command.extensions) + ")";
    throw UsageError(std::format("the selection has no file that {} takes{}", command.name, kinds));
}

std::vector<fs::path> matching_files(const fs::path& project, const std::string& glob, Work& work) {
    const Glob pattern(glob);
    const Wanted wanted{[&](const Name& file) { return pattern.matches(Glob::subject_of(file)); },
                        [&](const Name& folder) { return pattern.may_match_in(Glob::subject_of(folder)); },
                        [&](std::string_view extension) { return names_extension(pattern, extension); }};
    std::vector<Name> found;
    add_sources(project, wanted, found, work);
    return sorted_paths(found, work);
}

}  // namespace tw
