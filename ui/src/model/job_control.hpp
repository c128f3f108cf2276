#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <tickwork/coro/scope.hpp>
#include <tickwork/ui/shell.hpp>

#include "model/activity.hpp"
#include "model/job_reporter.hpp"
#include "model/navigation.hpp"

namespace tw::ui {

/// An edit whose job waits for an `EditAnswer`.
struct Review {
    AnyJob job;
    std::shared_ptr<const ProposedEdit> edit;
};

/// Starts, repeats and clears the editor's jobs. As it dies, it cancels every job of the runner.
class JobControl {
public:
    JobControl(Runner& runner, const Registry& tools, const ShellOptions& host, LogBook& log, Toasts& toasts,
               Navigation& navigation);
    JobControl(const JobControl&) = delete;
    JobControl& operator=(const JobControl&) = delete;
    ~JobControl();

    /// Reports the batches that have ended. Returns whether any job has done anything since the last call.
    bool update();

    [[nodiscard]] Runner& runner() const { return runner_; }
    [[nodiscard]] Engine& engine() { return engine_; }
    [[nodiscard]] JobList& list() { return list_; }
    [[nodiscard]] const JobList& list() const { return list_; }
    [[nodiscard]] const Activity& activity() const { return activity_; }
    [[nodiscard]] const std::vector<Review>& reviews() const { return reviews_; }
    [[nodiscard]] bool awaits_review(const AnyJob& job) const {
        return std::ranges::count(reviews_, job, &Review::job) != 0;
    }

    /// It hears of each batch as that begins.
    void listen_to_batches(std::function<void(const std::shared_ptr<Batch>&)> listener) {
        batch_listener_ = std::move(listener);
    }

    /// Starts a job with a row of its own, which Run again starts anew, and selects it.
    AnyJob start(const JobOptions& options, const std::function<Task<>()>& body);
    void run(const BatchRequest& request);
    /// Runs the builds in turn, as one job.
    void build(const std::string& name, const std::vector<BuildRequest>& builds);

    /// Whether the user may pause and cancel it. Panels wait for the editor's own jobs, so those are only to look at.
    [[nodiscard]] bool can_control(const AnyJob& job) {
        return !job.is_finished() && list_.find(job.root_id()) != nullptr;
    }
    [[nodiscard]] bool can_run_again(const AnyJob& job);
    void run_again(const AnyJob& job);
    /// Runs the failed items of the job's batches again, and the steps that read from those.
    /// If it failed as a whole, it runs all of it again.
    void retry_failed(const AnyJob& job);
    void retry_item(const Batch& batch, std::size_t index);
    /// Removes the row of a finished job, and of them all.
    void clear(const AnyJob& job);
    void clear_finished();
    /// Empty if it wrote nowhere.
    [[nodiscard]] std::filesystem::path output_folder(const AnyJob& job);

    /// Does a short piece of the editor's own work. A failure becomes a toast under the title `failure`.
    AnyJob chore(std::string name, std::string failure, std::function<Task<>()> body);
    void show_folder(const std::filesystem::path& folder);
    /// Opens a file or a folder in the user's own program for it.
    void open_outside(const std::filesystem::path& path);

private:
    void begin_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch);
    void hear_notice(const AnyJob& job, const BuildNotice& notice);
    void begin_command(const AnyJob& job, const std::shared_ptr<const CommandResult>& result);
    Task<> offer_review(AnyJob job, std::shared_ptr<const ProposedEdit> edit);

    Runner& runner_;
    const ShellOptions& host_;
    Toasts& toasts_;
    Navigation& navigation_;
    JobList list_;
    Activity activity_;
    JobReporter reporter_;
    std::vector<Review> reviews_;
    std::function<void(const std::shared_ptr<Batch>&)> batch_listener_;
    Engine engine_;
    Scope chores_;
};

}  // namespace tw::ui
