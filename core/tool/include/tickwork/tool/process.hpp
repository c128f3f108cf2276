#pragma once

#include <string>
#include <utility>

#include <tickwork/coro/coro.hpp>
#include <tickwork/platform/process.hpp>

namespace tw {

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
