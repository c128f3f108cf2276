#pragma once

// Other programs, and this one. Every function blocks.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

struct ProcessOptions {
    std::vector<std::string> command;  ///< The program and its arguments. No shell reads them.
    std::filesystem::path folder;      ///< Where it runs; if empty, here.
    std::optional<std::chrono::nanoseconds> timeout;
};

struct ProcessResult {
    int status = 0;
    int signal = 0;      ///< The signal that ended it, or 0.
    std::string output;  ///< Its standard output and error, interleaved. Of a long one, the end.
    bool timed_out = false;

    [[nodiscard]] bool ok() const { return status == 0 && signal == 0; }
    /// "exited with status 3", "crashed (Segmentation fault)".
    [[nodiscard]] std::string describe() const;
};

/// Runs a program to its end. A stop or a timeout kills it with every process that it started, and it dies with us.
/// Throws `FileError` if it can't be started.
[[nodiscard]] ProcessResult run_program(const ProcessOptions& options, const std::stop_token& stop);

/// Opens a file or a folder in the user's program for it, which outlives ours. It may block for as long as that runs.
/// Throws `FileError`.
void open_with_desktop(const std::filesystem::path& path);

/// As `open_with_desktop`, for a text file at a line, or at its start for 0. `editor` is a command in which {file} and
/// {line} are filled in. If it is empty, it is that of $VISUAL or $EDITOR unless that needs a terminal, or else VS
/// Code.
void open_in_text_editor(const std::filesystem::path& file, std::uint32_t line, std::vector<std::string> editor);

/// The file that a command's first word means in that folder, or empty if the search path has none.
[[nodiscard]] std::filesystem::path find_program(std::string_view word, const std::filesystem::path& folder);

[[nodiscard]] std::filesystem::path own_program();
/// Where this program found the libraries that come with Tickwork.
[[nodiscard]] std::filesystem::path library_folder();
/// One of the files that come with Tickwork, by its path in an install: "bin/tickwork-import". It is looked for beside
/// this program, in the install that it is in, in that whose libraries it has loaded, and where it was built.
[[nodiscard]] std::filesystem::path companion_file(const std::filesystem::path& path);

/// Changes with the running program, and with any library that it is linked to and that isn't the system's.
[[nodiscard]] Digest own_code_digest(Work& work);

}  // namespace tw
