#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "conversation.hpp"

namespace tw::script {

/// Gives each call a process, and a thread that attends to it. A process that ends one item takes the next at once,
/// with no trip through the runner's thread. As an observer, it stops the processes of jobs that are paused.
class Pool final : public Observer {
public:
    /// No more of the calls that wait for a core run at once than `cores`.
    Pool(const std::string& python_setting, std::size_t cores, Log log)
        : interpreter(python_setting), cores_(cores), log_(std::move(log)) {}

    // For the runner's thread.
    /// The call is that job's until `leave`.
    void submit(const AnyJob& job, const std::shared_ptr<Call>& call);
    /// Cancels it. One that hasn't begun ends at once.
    void cancel(Call& call);
    void leave(Call& call);
    /// Lets another call have its core, while it waits for the user or for jobs of its own, or takes that back.
    void set_core_lent(Call& call, bool is_lent);
    /// The root jobs that are in a call of a script from this folder.
    [[nodiscard]] std::set<JobId> jobs_in(const std::filesystem::path& root) const;
    /// The last stack that was read of the job's call, or else of the first under that root. It asks for a newer one.
    [[nodiscard]] std::vector<StackFrame> stack_of(const JobView& job);
    /// Cancels every call, ends every process and waits for the threads.
    void shut_down();

    void forget(Lane& lane);
    void log(JobId root, std::string_view lines) const;
    [[nodiscard]] std::size_t cores() const { return cores_; }

    Interpreter interpreter;

private:
    using Clock = std::chrono::steady_clock;
    struct Live {
        AnyJob job;
        std::shared_ptr<Call> call;
    };

    void on_update(TimeSpan span) override;
    [[nodiscard]] bool can_start(const Call& call) const;
    void wake_a_thread();
    /// Counts the call among the busy cores, or not, as it now stands.
    void count_core(Call& call);
    void work(std::size_t number);
    [[nodiscard]] std::shared_ptr<Call> take_call(const Lane* last, Clock::time_point& turn_began);
    void attend(Call& call, std::unique_ptr<Process> process, const Doorbell& bell);
    [[nodiscard]] Message make_call(Call& call, std::unique_ptr<Process>& process, const Doorbell& bell);
    void put_back(Call& call, std::unique_ptr<Process>& process);

    const std::size_t cores_;
    const Log log_;

    std::vector<Live> live_;  ///< The runner's thread has these two to itself.
    Clock::time_point next_stack_;

    std::mutex mutex_;
    std::condition_variable has_call_;
    std::deque<std::shared_ptr<Call>> waiting_;
    std::vector<Lane*> lanes_with_idle_;  ///< Batches only: one entry for each idle process, the oldest first.
    std::size_t busy_cores_ = 0;
    std::size_t idle_threads_ = 0;
    bool is_shut_down_ = false;
    std::vector<std::jthread> threads_;
};

}  // namespace tw::script
