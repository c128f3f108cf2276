#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <tickwork/coro/observer.hpp>
#include <tickwork/coro/workers.hpp>
#include <tickwork/tool/batch.hpp>
#include <tickwork/tool/command_result.hpp>

namespace tw::ui {

struct RunningBatch {
    AnyJob job;  ///< The root itself, or a child of it.
    std::shared_ptr<Batch> batch;
};

/// A root job that has a row of its own.
struct JobEntry {
    JobId id = 0;
    AnyJob job;
    std::function<void()> restart;  ///< Starts the same work anew, where the editor knows how.
    std::vector<RunningBatch> batches;
    std::shared_ptr<const CommandResult> command;  ///< Null unless it runs one.
    bool finished = false;
    bool failed = false;   ///< It has finished, and it or one of its items failed.
    bool is_held = false;  ///< A watcher that builds nothing until a mistake is mended.
    bool overrun_logged = false;
};

/// The runner's root jobs as the editor lists them: the user's in start order, finished ones too, and its own apart.
/// It follows the runner call by call, so nothing in it costs more as jobs pile up.
class JobList final : public Observer {
public:
    explicit JobList(Workers workers) : workers_(std::move(workers)) {}

    void on_start(const AnyJob& job) override;
    void on_finish(const AnyJob& job) override;
    void on_step(const AnyJob& job, TimeSpan span) override;

    /// Gives a root job a row if it has none. A watcher has none until then.
    JobEntry& list(const AnyJob& job);
    /// A batch takes the place of those that it `replaces`.
    void add_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch);

    [[nodiscard]] std::span<const JobEntry> entries() const { return entries_; }
    /// Null if that root has no row. Valid until a job starts or is cleared.
    [[nodiscard]] JobEntry* find(JobId root);
    /// Those of its root's batches that the job runs: all of them, for the root.
    [[nodiscard]] std::vector<std::shared_ptr<Batch>> batches_of(const AnyJob& job);
    /// Whether Results has anything to show of it.
    [[nodiscard]] bool has_results(const AnyJob& job);

    /// The user's unfinished jobs, without watchers.
    [[nodiscard]] const std::map<JobId, AnyJob>& running() const { return running_; }
    /// The editor's own unfinished jobs.
    [[nodiscard]] const std::map<JobId, AnyJob>& own() const { return own_; }
    /// The jobs, at any depth, that wait for an answer.
    [[nodiscard]] const std::map<JobId, AnyJob>& askers() const { return askers_; }
    [[nodiscard]] std::size_t finished_count() const { return finished_; }
    [[nodiscard]] std::size_t failed_count() const { return failed_; }
    /// How many of the jobs with rows have ended so far.
    [[nodiscard]] std::size_t ended_count() const { return ended_; }
    /// How many commands have ended so far, in any way.
    [[nodiscard]] std::size_t commands_ended() const { return commands_ended_; }
    /// The mean progress of the first running jobs, of those that know theirs.
    [[nodiscard]] std::optional<double> progress() const;

    /// Spares the editor's own.
    void cancel_all() const;
    /// Removes a finished job's row.
    void clear(JobId root);
    void clear_finished();
    /// Forgets the oldest jobs that ended well, once there are many. Failures stay.
    void trim();

private:
    void remove_if(const std::function<bool(const JobEntry&)>& unwanted);

    Workers workers_;
    std::vector<JobEntry> entries_;
    std::map<JobId, AnyJob> running_;
    std::map<JobId, AnyJob> own_;
    std::map<JobId, AnyJob> askers_;
    std::size_t finished_ = 0;
    std::size_t failed_ = 0;
    std::size_t ended_ = 0;
    std::size_t commands_ended_ = 0;
};

[[nodiscard]] std::size_t count_items(std::span<const std::shared_ptr<Batch>> batches, ItemStatus status);

}  // namespace tw::ui
