#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/coro/job.hpp>
#include <tickwork/coro/task.hpp>

namespace tw {

class Observer;
class Workers;

struct JobOptions {
    std::string name;
    Phase phase = Phase::logic;
    /// A job that starts at `high` may also use the reserved worker, so keep that for short work that someone waits on.
    Priority priority = Priority::normal;
    JobKind kind = JobKind::user;
    /// If not empty, starting cancels the job that holds the same key.
    std::string key;
};

struct RunnerOptions {
    /// Threads in the pool, besides the reserved one; 0 is one for each core. They start with the first worker call.
    std::size_t workers = 0;
    /// Called when the runner needs an update that the last `UpdateResult` did not foresee: a worker returned, an
    /// event was set, a job was started or controlled between updates. It comes from any thread and must not block.
    std::function<void()> wake;
    /// Called on each worker as it starts, with its number, to name it or to lower its priority.
    std::function<void(std::size_t worker)> prepare_worker;
    /// Called for each root job that fails. Without it, `describe_failure` goes to the standard error stream.
    /// If it throws, the update runs to its end and then throws the first such exception. The runner stays usable.
    std::function<void(const JobView& job)> report_failure;
    /// Replaces the steady clock, for tests. It times the budget too, so on a clock that stands still during a frame,
    /// as game time does, `slice()` never suspends.
    std::function<TimePoint()> clock;
    /// Nobody is there to answer, so `ask` takes its safe choice at once.
    bool unattended = false;
    /// If not 0, a thread warns of each step that has lasted this long, and names its job and its last await.
    Duration watchdog{};
    /// Hears the watchdog, on its thread; of a clean-up that is cut off, or whose exception nobody can catch; and of a
    /// bar or a permit that is dropped at once. It must not throw. Without it, the message goes to the standard error
    /// stream.
    std::function<void(JobId root, const std::string& message)> warn;
};

enum class NextUpdate {
    now,         ///< Steps are ready.
    next_frame,  ///< After one display period.
    at_time,     ///< At `UpdateResult::time`.
    when_woken,  ///< Only after `RunnerOptions::wake`.
};

struct UpdateResult {
    bool has_work = false;  ///< Some job has not finished, be it only queued, waiting or paused.
    NextUpdate next = NextUpdate::when_woken;
    std::optional<TimePoint> time;  ///< When the first delay ends, if any is pending.
    Duration used{};
};

/// Steps jobs inside a time budget. A runner and its handles belong to the one thread that calls `update`:
/// on any other, starting or controlling a job throws `std::logic_error`.
///
/// An update runs `resources` steps, then `logic` steps, each in start order, then jobs suspended in `slice()`.
/// A logic pass that the budget cuts short continues in the next update where it stopped. Whatever the budget,
/// an update runs every resource step that was due at its start, one logic step and one slicer.
class Runner {
public:
    static constexpr Duration default_patience = std::chrono::seconds(2);

    explicit Runner(RunnerOptions options = {});
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    /// Calls `shut_down`, and waits for the workers.
    ~Runner();

    /// Starts a root job, whose first step comes in the next update. Safe inside an update too.
    /// `body` is a task, or a callable that returns one and is kept alive, so that its captures can't dangle.
    template <class Body>
    Job<detail::ResultOf<Body>> start(std::string_view name, Body body) {
        return launch(name, detail::as_task(std::move(body)), nullptr);
    }
    template <class Body>
    Job<detail::ResultOf<Body>> start(const JobOptions& options, Body body) {
        return launch(options.name, detail::as_task(std::move(body)), &options);
    }

    /// Throws `std::logic_error` if called inside an update of this runner.
    UpdateResult update(Duration budget);

    /// For a host with no event loop: sleeps until `last` calls for an update or the runner is woken, at most `limit`.
    void sleep(const UpdateResult& last, Duration limit = std::chrono::seconds(1));
    /// Updates and sleeps until every job has finished.
    void run();

    void cancel_all();
    /// Cancels every job, and any that is started from now on, and updates until they are gone. After `patience` of
    /// real time it cuts off the clean-ups that are left, each with a warning; one that hasn't begun still gets a step.
    /// Returns false if a worker call holds a job back even then. Calling it again doesn't extend the time.
    bool shut_down(Duration patience = default_patience);

    /// The unfinished root jobs, in start order.
    [[nodiscard]] std::vector<AnyJob> jobs() const;
    [[nodiscard]] bool has_work() const;
    [[nodiscard]] TimePoint now() const;
    [[nodiscard]] Workers& workers() const;

    /// An observer must outlive the runner or be removed first.
    void add_observer(Observer& observer);
    void remove_observer(Observer& observer);

private:
    template <class T>
    Job<T> launch(std::string_view name, Task<T> task, const JobOptions* options) {
        auto& node = *new detail::NodeFor<T>(name);
        Job<T> job(node);
        node.top = task.release();
        admit(node, options);
        return job;
    }
    void admit(detail::Node& job, const JobOptions* options);

    std::unique_ptr<detail::Scheduler> scheduler_;
};

/// A failed job's name and message, then its await stack, a frame to a line.
[[nodiscard]] std::string describe_failure(const JobView& job);

}  // namespace tw
