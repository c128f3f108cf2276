#pragma once

// The files that a command works on. These functions block, and give full paths.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/tool/command.hpp>

namespace tw {

/// The files among these full names, and in the folders among them, that have one of the extensions. None is any.
[[nodiscard]] std::vector<std::filesystem::path> files_in(std::span<const Name> names,
                                                          std::span<const std::string> extensions, Work& work);
[[nodiscard]] std::vector<std::filesystem::path> paths_of(std::span<const Name> names);

/// As `CommandContext::selection`.
[[nodiscard]] std::vector<std::filesystem::path> selected_files(const CommandRequest& request, Work& work);
/// As `CommandContext::files`.
[[nodiscard]] std::vector<std::filesystem::path> matching_files(const std::filesystem::path& project,
                                                                const std::string& glob, Work& work);

}  // namespace tw
