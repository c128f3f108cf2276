#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>

namespace tw {

struct ProcessOptions {
    std::vector<std::string> command;  ///< The program and its arguments. No shell reads them.
    std::filesystem::path folder;      ///< Where it runs; if empty, here.
    std::optional<Duration> timeout;
};

struct ProcessResult {
    int status = 0;
    int signal = 0;      ///< The signal that ended it, or 0.
    std::string output;  ///< Its standard output and error, interleaved. Of a long one, the end.

    [[nodiscard]] bool ok() const { return status == 0 && signal == 0; }
    /// "exited with status 3", "crashed (Segmentation fault)".
    [[nodiscard]] std::string describe() const;
};

/// Runs a program to its end. Throws `FileError` if it can't be started, and `Timeout`.
/// A cancel or a timeout ends its whole process tree.
Task<ProcessResult> run_process(ProcessOptions options);

}  // namespace tw
