#pragma once

#include <atomic>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>
#include <tickwork/script/stack.hpp>

#include "interpreter.hpp"

namespace tw::script {

class Pool;

/// A script as it was when it was listed.
struct Code {
    std::string
        packed;  ///< Its path, its folder, where its modules are, and the sources of it and of those that it imported.
    std::vector<std::string> preloads;
    std::filesystem::path root;  ///< The folder of scripts that it is in.
};

/// Calls that may run one after another in the same process: a batch's items, a panel's calls, or those of `for_each`.
/// Its processes go when it dies.
struct Lane {
    enum class Use : std::uint8_t {
        alone,  ///< It has one process, which it keeps, and waits for no core.
        batch,  ///< It gets a process for each core that is free.
        given,  ///< It has only the processes that it was made with.
    };

    Lane(std::shared_ptr<Pool> its_pool, std::shared_ptr<const Code> its_code, Use its_use)
        : pool(std::move(its_pool)), code(std::move(its_code)), use(its_use) {}
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    ~Lane();

    const std::shared_ptr<Pool> pool;
    const std::shared_ptr<const Code> code;
    const Use use;
    // The pool's lock guards these.
    std::vector<std::unique_ptr<Process>> idle;
    bool has_lost_a_process = false;
};

/// Answers a script on the thread that attends to it, where it may block. It gives nothing for a message that is not
/// its own. An exception goes to the script, or if the message wants no answer, ends the call.
using Handler = std::function<std::optional<Message>(Message& message, Work& work)>;

/// One call of a script, between its job on the runner's thread and the thread that attends to its process.
struct Call {
    /// Any thread may call these three.
    void cancel();
    void set_paused(bool paused);
    void ask_for_stack();

    // For the job.
    /// What the script asks for, if anything. Otherwise `news` is then an event that is set once there is more to take.
    [[nodiscard]] std::optional<Message> take_request(Event<>& news);
    void reply(Message message);
    /// Once it returns, `handler` is no longer called.
    void detach();

    // For the attending thread.
    [[nodiscard]] std::optional<Message> handle(Message& message, Work& work);
    void pass_to_job(Message message);
    [[nodiscard]] std::optional<Message> take_reply();
    void set_bell(const Doorbell* bell);
    void end(Message fields, std::exception_ptr failure);

    std::shared_ptr<Lane> lane;
    Message request;  ///< Its second field is left for the script's code.
    JobId root = 0;
    Handler handler;

    std::stop_source stop;
    std::atomic<bool> is_paused = false;
    std::atomic<bool> wants_stack = false;
    bool is_running = false;  ///< The pool's lock guards these three.
    bool has_lent_core = false;
    bool holds_a_core = false;

    Event<> ended;
    Message result;  ///< These two are for once it has ended.
    std::exception_ptr error;

    std::mutex mutex;  ///< Guards all below.
    std::vector<StackFrame> stack;
    std::vector<std::unique_ptr<Process>> forks;  ///< Those that the script has made for `for_each`.
    std::shared_ptr<const Bar> bar;
    std::optional<Message> asked;
    std::optional<Message> answer;
    std::optional<Event<>> job_wakeup;
    const Doorbell* attendant = nullptr;

    std::mutex handler_mutex;
};

}  // namespace tw::script
