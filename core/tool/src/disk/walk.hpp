#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/file.hpp>

namespace tw {

/// Each `prefix` is a folder's path from the root with a closing slash, or empty for the root.
struct Walk {
    std::vector<std::filesystem::path> ignored;                ///< Real paths of folders to leave out.
    std::function<bool(const std::string& prefix)> on_folder;  ///< Says whether to go in.
    std::function<void(const std::string& prefix, std::string_view name)> on_file;
    std::function<void(const std::string& prefix, const FileError& error)> on_unreadable;
};

/// Visits the folders and regular files under `root`, a real path, except those that `is_passed_over`.
/// It follows links, but not one that is broken or leads back to where it is.
void walk(const std::filesystem::path& root, const Walk& visitor, Work& work);

}  // namespace tw
