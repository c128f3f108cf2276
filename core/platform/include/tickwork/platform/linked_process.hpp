#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/process.hpp>

namespace tw {

/// Ends one `LinkedProcess::listen`, now or the next, from any thread.
class Doorbell {
public:
    Doorbell();
    void ring() const;

private:
    friend class LinkedProcess;
    Descriptor event_;
};

/// A process that we exchange bytes with, on a line apart from its standard streams. One thread at a time may use it.
/// As it dies, it kills the process: one that we started with all that is under it, and a fork alone.
class LinkedProcess {
public:
    /// What has arrived, for the owner to take.
    struct Heard {
        std::string line;
        std::string output;  ///< Its standard output and error.
        std::string stacks;  ///< A fork's dumps of its stack.
        bool has_hung_up = false;
    };

    /// The program gets the line as descriptor 3. When that closes, it must end itself and all that it started.
    /// Throws `FileError`.
    explicit LinkedProcess(const ProcessOptions& options);
    /// Takes over a fork that `parent` has announced. The announcement carries four descriptors: the fork's line, its
    /// output, its stack dumps, and a socket on which the parent answers a byte with the fork's exit code.
    LinkedProcess(LinkedProcess& parent, int id);
    LinkedProcess(const LinkedProcess&) = delete;
    LinkedProcess& operator=(const LinkedProcess&) = delete;
    ~LinkedProcess();

    /// Never blocks: `listen` sends what doesn't fit now.
    void send(std::string_view bytes);
    /// Waits until something arrives, the bell rings or the time is up. Returns whether anything arrived.
    bool listen(const Doorbell* bell, std::optional<std::chrono::milliseconds> timeout = std::nullopt);

    /// As Ctrl-C would, for it alone.
    void interrupt() const;
    /// It is to dump its stack: when it next can, or with `at_once` from inside a signal handler.
    void ask_for_stack(bool at_once) const;
    /// Also holds back the programs that it started.
    void set_paused(bool paused) const;
    /// Kills it with all that it started, and doesn't wait for them to go.
    void kill();
    /// Kills what is left of it, and says how it ended.
    [[nodiscard]] ProcessResult end();

    Heard heard;

private:
    [[nodiscard]] bool is_ours() const;
    void signal(int id, int number) const;
    void flush();
    void receive();

    int id_ = 0;
    bool is_fork_ = false;
    bool is_killed_ = false;
    Descriptor line_;
    Descriptor output_;
    Descriptor stacks_;
    Descriptor parent_;
    std::deque<Descriptor> received_;
    std::string outbox_;
    std::size_t sent_ = 0;
};

}  // namespace tw
