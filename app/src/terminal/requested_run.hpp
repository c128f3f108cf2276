#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "catalogs.hpp"
#include "terminal/arguments.hpp"
#include "terminal/command_narrator.hpp"
#include "terminal/narrator.hpp"
#include "trace.hpp"

namespace tw {

/// The run that a command line asked for, from its job to its exit status. A terminal or the window pumps it.
class RequestedRun {
public:
    /// Reads the recipe, if there is one. Throws `UsageError`.
    RequestedRun(const Host& host, const Invocation& invocation, Screen& screen);

    AnyJob start(Runner& runner, Engine& engine, Catalogs& catalogs);
    /// The project whose scripts it needs, or empty.
    [[nodiscard]] const std::filesystem::path& scripts_of() const { return scripts_of_; }
    /// What tells it of its batches and its command, for the engine that it starts on.
    [[nodiscard]] EngineOptions listeners();
    /// Null unless a trace was asked for.
    [[nodiscard]] Trace* trace() { return trace_ ? &*trace_ : nullptr; }

    /// Runs it without a window, to its end or to Ctrl-C, and returns the exit status.
    [[nodiscard]] int run_in_terminal();
    /// Prints what is still untold, writes the report and the trace, and returns the exit status.
    [[nodiscard]] int finish();

private:
    [[nodiscard]] bool is_own(const AnyJob& job) const { return job_ && job.root_id() == job_.id(); }
    void on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch);
    void on_notice(const AnyJob& job, const BuildNotice& notice);
    Task<> perform(Engine& engine, Catalogs& catalogs);
    void load_steps(const std::filesystem::path& recipe);
    void check_report_files() const;
    [[nodiscard]] int exit_status() const;

    const Host& host_;
    const Invocation& invocation_;
    Screen& screen_;
    Narrator narrator_;
    CommandNarrator command_narrator_;
    std::optional<Trace> trace_;
    std::filesystem::path scripts_of_ = invocation_.scripts_of;
    BuildRequest build_;
    std::string profile_;
    std::vector<BatchRequest> steps_;  ///< As they were at the start.
    AnyJob job_;
    std::vector<std::shared_ptr<Batch>> batches_;  ///< Each step's latest.
    std::vector<std::string> pruned_;              ///< From no step's output folder.
};

}  // namespace tw
