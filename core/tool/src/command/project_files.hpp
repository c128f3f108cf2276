#pragma once

// The files that a command works on. Both functions block, and give full paths, sorted.

#include <filesystem>
#include <string>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/tool/command.hpp>

namespace tw {

/// As `CommandContext::selection`.
[[nodiscard]] std::vector<std::filesystem::path> selected_files(const CommandRequest& request, Work& work);
/// As `CommandContext::files`.
[[nodiscard]] std::vector<std::filesystem::path> matching_files(const std::filesystem::path& project,
                                                                const std::string& glob, Work& work);

}  // namespace tw
