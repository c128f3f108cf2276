#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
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

class ProcessTimeout : public Timeout {
public:
    ProcessTimeout(const std::string& message, std::string output) : Timeout(message), output_(std::move(output)) {}

    /// What the program had printed by then.
    [[nodiscard]] const std::string& output() const { return output_; }

private:
    std::string output_;
};

/// Runs a program to its end, without holding a worker. Throws `FileError` if it can't be started, and
/// `ProcessTimeout`. A cancel or a timeout ends its whole process tree.
Task<ProcessResult> run_process(ProcessOptions options);

}  // namespace tw
