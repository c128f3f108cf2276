#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include <tickwork/platform/linked_process.hpp>

#include "wire.hpp"

namespace tw::script {

/// A Python process, and the messages that it has sent.
class Process {
public:
    explicit Process(const ProcessOptions& options) : link(options) {}
    /// `announcement` is the parent's "forked" message.
    Process(Process& parent, const Message& announcement, std::shared_ptr<Process> its_server)
        : server(std::move(its_server)), link(parent.link, static_cast<int>(number_of(announcement.at(1)))) {}

    void send(const Message& message);
    /// The next message that has arrived whole.
    [[nodiscard]] std::optional<Message> next();

    std::shared_ptr<Process> server;  ///< The warm parent, which a fork would die with.
    LinkedProcess link;
    bool has_script = false;
    std::vector<std::string> imports;  ///< The modules that it has read from the disk, beyond those that it was sent.

private:
    std::size_t taken_ = 0;
};

/// Python doesn't start. The message names the interpreter and where that name came from.
class NoPython : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Where the package and the standard scripts are.
[[nodiscard]] std::filesystem::path script_data_folder();

/// Gives new Python processes, each a fork of one warm parent. Any thread may call any member, and they block.
class Interpreter {
public:
    /// `setting` is the user's, or empty. TICKWORK_PYTHON goes before it.
    explicit Interpreter(const std::string& setting);

    /// Changes with the program, its environment and our package.
    [[nodiscard]] std::string identity() const;
    /// Starts the parent if need be, which first imports the `preloads`. Throws `NoPython` and `Stopped`.
    [[nodiscard]] std::unique_ptr<Process> fork(std::span<const std::string> preloads, const std::stop_token& stop);
    /// Later forks come from a new parent.
    void restart();
    /// Kills the parent and all that is under it, for when no thread uses a fork any more.
    void stop();

private:
    [[nodiscard]] std::filesystem::path program() const;
    void start();
    [[nodiscard]] Message await_message(const std::stop_token& stop);
    [[noreturn]] void fail(const std::string& cause) const;

    std::string name_;    ///< Empty for our own.
    std::string origin_;  ///< Of the name.
    std::mutex mutex_;
    std::shared_ptr<Process> server_;
    bool is_fork_due_ = false;
};

}  // namespace tw::script
