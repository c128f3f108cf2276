#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <tickwork/tool/batch.hpp>

#include "run/dependencies.hpp"
#include "run/scratch.hpp"
#include "run/staged_file.hpp"

namespace tw {

/// What the items of one step, or one preview, share while their tool works on them. Make it on a worker.
struct StepFiles {
    StepFiles(const Tool& its_tool, BatchPaths its_paths, std::shared_ptr<Staging> its_staging,
              std::function<void(const Name&)> on_dependency = {}, SurveyContext for_survey = {})
        : tool(its_tool),
          paths(std::move(its_paths)),
          staging(std::move(its_staging)),
          dependencies(paths, input, std::move(on_dependency)),
          survey(tool, paths, std::move(for_survey)) {}

    const Tool& tool;
    const BatchPaths paths;
    const std::filesystem::path working_folder = path_of(paths.working_folder);
    const std::filesystem::path output_folder = path_of(paths.output);
    const Folder input{path_of(paths.input_folder)};
    const std::shared_ptr<Staging> staging;  ///< Null for a tool that writes nothing, and in a dry run.
    Dependencies dependencies;
    SurveyDependency survey;
};

/// All that an item has made, ready to appear. `record` lacks only its key, setup and outputs.
struct Delivery {
    Record record;
    std::vector<std::unique_ptr<StagedFile>> files;
};

/// An item while its tool works on it. Make and destroy it on the runner's thread, where neither touches the disk.
struct Item::Context {
    Context(StepFiles& its_step, const PlanItem& its_plan, Workers its_workers, Semaphore its_allowance);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    // For a worker.
    /// Takes the inputs' fingerprints, which with the settings make the item's key. Gives the estimate of its memory.
    [[nodiscard]] std::uint64_t begin(Work& work);
    /// Takes the fingerprints of the dependencies that the coroutine has named since the last call.
    void read_dependencies(Work& work);
    /// The first input that has gone or has other bytes since `begin`, if any. Any change leaves the record unsettled.
    [[nodiscard]] const InputRecord* find_changed_input(Work& work);
    /// Completes `delivery`, once the tool's coroutine has ended well.
    void seal(Work& work);
    /// For a `CrashNote`.
    [[nodiscard]] std::string describe_stage(std::string_view stage) const;

    StepFiles& step;
    const PlanItem& planned;
    Workers workers;
    const Semaphore allowance;
    /// The item's share of that, while its tool works on it.
    Permit memory;
    std::uint64_t memory_bytes = 0;
    bool is_preview = false;
    std::vector<std::filesystem::path> inputs;
    const std::thread::id runner_thread = std::this_thread::get_id();
    std::int64_t started = 0;
    std::stop_token stop;

    std::mutex mutex;  ///< A stage may call the item from several workers.
    ItemResult result;
    Delivery delivery;
    std::map<Name, std::size_t> places_of_files;  ///< In `delivery`.
    std::map<Name, Name> names_before_rename;
    std::vector<Name> unread_dependencies;
    std::unique_ptr<ItemScratch> scratch;
};

}  // namespace tw
