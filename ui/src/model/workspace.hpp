#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/coro/scope.hpp>
#include <tickwork/ui/asset_browser.hpp>
#include <tickwork/ui/shell.hpp>

#include "model/activity.hpp"
#include "model/job_list.hpp"

namespace tw::ui {

/// The host's own panels are numbered on from `first_extra`.
enum class Tab { assets, tour, details, form, jobs, results, console, timeline, first_extra };

[[nodiscard]] inline Tab extra_tab(std::size_t index) {
    return static_cast<Tab>(static_cast<std::size_t>(Tab::first_extra) + index);
}

/// A short message that goes by itself.
struct Toast {
    LogLevel level = LogLevel::info;
    std::string title;
    std::string body;
    AnyJob job;                      ///< What a click on it leads to.
    std::filesystem::path folder;    ///< Or else this.
    std::optional<double> shown_at;  ///< On Dear ImGui's clock. Its time runs only once it has been drawn.
};

/// What the panels show, and the commands that they send.
class Workspace final : private Observer {
public:
    Workspace(Runner& job_runner, const Registry& registry, Previews& previews, LogBook& log_book,
              ShellOptions options);
    ~Workspace() override;

    /// Reports the batches that have ended. Returns whether anything has happened since the last call.
    bool update();

    /// Starts a job with a row of its own, which Run again starts anew, and selects it.
    AnyJob start(const JobOptions& options, const std::function<Task<>()>& body);
    void run(const BatchRequest& request);
    /// Whether the user may pause and cancel it. Panels wait for the editor's own jobs, so those are only to look at.
    [[nodiscard]] bool can_control(const AnyJob& job) {
        return !job.is_finished() && jobs.find(job.root_id()) != nullptr;
    }
    [[nodiscard]] bool can_run_again(const AnyJob& job);
    void run_again(const AnyJob& job);
    /// Runs the failed items of the job's batches again. If it failed as a whole, it runs all of it again.
    void retry_failed(const AnyJob& job);
    void retry_item(const Batch& batch, std::size_t index);
    /// Removes the row of a finished job, and of them all.
    void clear(const AnyJob& job);
    void clear_finished();
    /// Empty if it wrote nowhere.
    [[nodiscard]] std::filesystem::path output_folder(const AnyJob& job);

    /// Does a short piece of the editor's own work, in a job that ends with the workspace.
    /// A failure becomes a toast under the title `failure`.
    AnyJob chore(std::string name, std::string failure, std::function<Task<>()> body);
    void show_folder(const std::filesystem::path& folder);

    /// Selects a job and brings its row into view.
    void reveal(const AnyJob& job);
    /// Shows a file in the Assets pane.
    void reveal(const std::filesystem::path& file);
    /// Shows a result beside its source, in the Assets pane.
    void compare(const std::filesystem::path& source, const std::filesystem::path& result);
    /// Brings a tab to the front in the next frame.
    void show(Tab tab) { tabs_to_show.push_back(tab); }
    /// Shows a toast, and logs it.
    void tell(LogLevel level, std::string title, std::string body = {});

    /// A typed path in full: `~` is the home folder, and a relative one starts at the project.
    [[nodiscard]] std::filesystem::path resolve(std::string_view typed) const;
    /// The shortest text that `resolve` turns back into this path.
    [[nodiscard]] std::string abbreviate(const std::filesystem::path& path) const;

    Runner& runner;
    const Registry& tools;
    LogBook& log;
    const ShellOptions host;
    Settings settings;
    JobList jobs;
    Activity activity;
    Engine engine;
    AssetBrowser assets;
    std::filesystem::path project;
    bool shows_loose_files = false;  ///< The Assets pane has something to show, even with no project.
    AnyJob selected;
    std::vector<Toast> toasts;

    // Requests, which the panel concerned takes when it is next drawn.
    bool scroll_to_selected = false;
    std::vector<Tab> tabs_to_show;
    std::optional<BatchRequest> form_to_open;
    std::optional<std::filesystem::path> dropped;

private:
    void on_start(const AnyJob& job) override;
    void on_step(const AnyJob& job, TimeSpan span) override;
    void on_finish(const AnyJob& job) override;
    void on_overrun(const AnyJob& job, const Overrun& overrun) override;
    void begin_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch);
    void report(const RunningBatch& ended);
    void build(const std::string& name, const std::vector<BatchRequest>& steps);
    void add_toast(Toast toast);

    std::vector<RunningBatch> unreported_;
    bool changed_ = true;
    Scope chores_;
};

}  // namespace tw::ui
