#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <tickwork/tool/batch.hpp>

namespace tw {

struct EngineOptions {
    /// The memory that items in flight may take together, by their tools' estimates; 0 is a share of the machine's.
    std::uint64_t memory = 0;
    /// Called as each batch begins, with the job that runs it: a root, or a child of a recipe's job or of a watcher.
    std::function<void(const AnyJob& job, const std::shared_ptr<Batch>& batch)> on_batch;
};

struct PreviewOutput {
    std::string name;
    std::vector<std::uint8_t> bytes;
};

/// Runs batches for every tool alike: scan, plan, skip what is fresh, run, write, record.
/// Its batches share one memory allowance, and take turns at the same outputs.
class Engine {
public:
    explicit Engine(Runner& runner, EngineOptions options = {});

    /// Runs a batch in the awaiting job. Failed items don't fail the job: they are in the batch.
    /// Throws `UsageError` for a wrong request, and `FileError` if the batch as a whole can't run.
    Task<std::shared_ptr<Batch>> run(BatchRequest request);

    /// Runs the requests side by side, except that one which reads another's output waits for it.
    /// A step that can't run holds back only those that read its output; its error is thrown once the rest have ended.
    Task<std::vector<std::shared_ptr<Batch>>> build(std::vector<BatchRequest> steps);

    /// Builds, and builds again whenever an input changes, until it is cancelled. Start it as a `JobKind::watcher`.
    Task<> watch(std::vector<BatchRequest> steps);

    /// What a per-file tool would make of one file, in memory. Nothing is written under OUT or recorded.
    Task<Held<std::vector<PreviewOutput>>> preview(const Tool& tool, Values values, std::filesystem::path file);

    struct Shared;

private:
    std::shared_ptr<Shared> shared_;  ///< Its tasks share this, so they may outlive the engine.
};

}  // namespace tw
