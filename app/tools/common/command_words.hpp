#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// What a command's words may stand for. Paths are as the command has them, so most are relative to its folder.
struct CommandWords {
    std::vector<std::string> programs;
    /// Files that a whole argument names, or that look like scripts.
    std::vector<std::filesystem::path> files;
    /// Other files that are named inside an argument, such as a shell's. The command may well write to these.
    std::vector<std::filesystem::path> mentioned_files;
    /// Words that look like a file's name, and name none.
    std::vector<std::filesystem::path> missing_files;
};

/// Looks on the disk for each word, and for each word inside one. A log is the program's to change, and is left out.
[[nodiscard]] CommandWords read_command_words(const std::vector<std::string>& command,
                                              const std::filesystem::path& folder);

}  // namespace tw
