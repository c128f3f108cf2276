#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <tickwork/tool/finding.hpp>

#include "call.hpp"

namespace tw::script {

struct CallSetup {
    std::shared_ptr<Lane> lane;
    std::string kind;              ///< "list", "tool", "command" or "panel".
    std::filesystem::path folder;  ///< Where it runs.
    std::filesystem::path project;
    Message arguments;
    /// It also gets "printed", with what the script has printed.
    Handler on_thread;
    /// Answers on the runner's thread what `on_thread` doesn't. It gives an empty task for a message that isn't its
    /// own.
    std::function<Task<Message>(const Message& message)> on_runner;
};

/// Makes the call in the awaiting job, and gives the fields of its result. Throws `ScriptError`, and `NoPython`.
/// A cancelled job shows as cancelling until the process is killed. The handlers are never called after that.
Task<Message> perform(const CallSetup& setup);

/// From a "finding" message, whose third field is the file.
[[nodiscard]] Finding finding_of(const Message& message);
/// The answer that has these paths.
[[nodiscard]] Message answer_with(std::span<const std::filesystem::path> paths);

/// Ends a call that reports without end.
class FloodGuard {
public:
    explicit FloodGuard(std::size_t most) : most_(most) {}
    /// Throws once there have been too many such messages, or too much text in them.
    void count(const Message& message);

private:
    const std::size_t most_;
    std::atomic<std::size_t> messages_ = 0;
    std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace tw::script
