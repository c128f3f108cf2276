#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <tickwork/tool/batch.hpp>

namespace tw {

struct BuildStatus;
class CommandResult;
struct CommandRequest;
struct ProposedEdit;

/// What a build has to say that is no one batch's.
struct BuildNotice {
    enum class Kind : std::uint8_t {
        pruned,  ///< The text is a file that was removed, or in a dry run would be, from no step's output folder.
        note,
        held,  ///< A watch builds nothing for now, and the text says why.
    };

    Kind kind = Kind::note;
    std::string text;
};

struct EngineOptions {
    /// The memory that items in flight may take together, by their tools' estimates; 0 is a share of the process's.
    std::uint64_t memory = 0;
    /// Called as each batch begins, with the job that runs it: a root, or a child of a build's job or of a watcher.
    std::function<void(const AnyJob& job, const std::shared_ptr<Batch>& batch)> on_batch;
    std::function<void(const AnyJob& job, const BuildNotice& notice)> on_notice;
    /// The tools that recipes and commands may name. It must outlive the builds.
    const Registry* tools = nullptr;
    /// Is awaited before these names are looked up, if `tools` lacks them or has them from scripts, to bring it up to
    /// date.
    std::function<Task<>(std::vector<std::string> names)> load_tools;
    /// Called as each command begins.
    std::function<void(const AnyJob& job, const std::shared_ptr<const CommandResult>& result)> on_command;
    /// Shows an edit. Once the task has ended, the job asks whether to apply it, unless its request has the answer.
    std::function<Task<>(AnyJob job, std::shared_ptr<const ProposedEdit> edit)> on_edit;
    std::function<void(const std::filesystem::path& path)> on_reveal;
};

struct PreviewOutput {
    std::string name;
    std::vector<std::uint8_t> bytes;
    std::vector<std::pair<std::string, Value>> details;  ///< Its item's.
};

using StatusListener = std::function<void(std::shared_ptr<const BuildStatus>)>;

/// Runs every tool alike: plans a build, skips what is fresh, runs the rest, writes and records.
/// A process needs just one, since its builds and previews then share one memory allowance.
class Engine {
public:
    explicit Engine(Runner& runner, EngineOptions options = {});

    /// Builds one step, in the awaiting job. Failed items don't fail the job: they are in the batch.
    /// Throws `UsageError` for a wrong request, and `FileError` if the batch as a whole can't run.
    Task<std::shared_ptr<Batch>> run(BatchRequest request);

    /// Runs the steps side by side, except that one which reads another's outputs waits for it. Gives their batches.
    /// A step that can't run holds back only those that read its outputs; its error is thrown once the rest have ended.
    Task<std::vector<std::shared_ptr<Batch>>> build(BuildRequest request);

    /// Builds, and builds again whenever an input or the recipe changes, until it is cancelled.
    /// Start it as a `JobKind::watcher`.
    Task<> watch(BuildRequest request);

    /// Tells what of a recipe is fresh, now and after each change to its files, until it is cancelled.
    /// It builds and writes nothing, and neither waits for a build nor holds one up. The recipe is a full path.
    Task<> follow(BuildRequest request, StatusListener tell);

    /// Runs a command, in the awaiting job. Throws `UsageError` for a wrong request, and `CommandFailed`.
    Task<std::shared_ptr<const CommandResult>> command(CommandRequest request);

    /// What a per-file tool would make of one file, in memory. Nothing is written under OUT or recorded.
    /// Throws `FileError` if that would take more memory than the allowance.
    Task<Held<std::vector<PreviewOutput>>> preview(ToolRef tool, Values values, std::filesystem::path file);

    struct Shared;

private:
    std::shared_ptr<Shared> shared_;  ///< Its tasks share this, so they may outlive the engine.
};

}  // namespace tw
