#include <algorithm>
#include <set>
#include <system_error>

#include <tickwork/tool/files.hpp>
#include <tickwork/tool/folder_watch.hpp>

#include "disk/disk.hpp"
#include "run/selection.hpp"
#include "run/steps.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Checking more items than this would delay a saved file noticeably, so such a step builds only what was saved.
constexpr std::size_t large_step = 10'000;

/// The files that the last round wrote or removed, and the folders that they are in.
std::set<fs::path> own_changes(const std::vector<Step>& steps) {
    std::set<fs::path> paths;
    for (const Step& step : steps) {
        if (!step.batch) continue;
        const auto add = [&](const std::string& output) {
            fs::path path = step.places.output / output;
            while (paths.insert(path).second && path != step.places.output) path = path.parent_path();
        };
        for (const std::size_t index : step.batch->with_status(ItemStatus::done)) {
            std::ranges::for_each(step.batch->item(index).outputs, add);
        }
        std::ranges::for_each(step.batch->pruned(), add);
    }
    return paths;
}

bool is_at_or_above_any(const fs::path& path, const std::set<fs::path>& files) {
    const auto next = files.lower_bound(path);
    return next != files.end() && is_within(*next, path);
}

/// Knows which changes concern a step's inputs.
struct InputFilter {
    bool operator()(const Change& change) const {
        if (is_within(places.input, change.path)) return true;
        if (!places.is_input(change.path)) return false;
        return change.is_folder ? !selection.excludes(name_of(change)) : selection.takes(name_of(change));
    }
    [[nodiscard]] std::string name_of(const Change& change) const {
        return change.path.lexically_relative(places.input).string();
    }

    Places places;
    Selection selection;
};

/// What the watcher keeps about a step from round to round.
struct Watched {
    InputFilter inputs;
    std::set<fs::path> dependencies;
    std::size_t size = 0;  ///< Of its last whole round.
};

/// Makes the step due if the changes concern it.
void mark_due(Step& step, const Watched& watched, const std::vector<Change>& changes) {
    const Tool& tool = *step.request.tool;
    bool needs_all =
        watched.size <= large_step || !tool.output_extension || tool.conclude || !step.request.only.empty();
    step.is_due = false;
    step.only.clear();
    for (const Change& change : changes) {
        const bool is_dependency = is_at_or_above_any(change.path, watched.dependencies);
        if (!is_dependency && !watched.inputs(change)) continue;
        step.is_due = true;
        std::error_code gone;
        needs_all = needs_all || is_dependency || !fs::is_regular_file(change.path, gone);
        step.only.push_back(watched.inputs.name_of(change));
    }
    if (needs_all) step.only.clear();
}

class Watcher {
public:
    explicit Watcher(std::vector<Step> steps) : steps_(std::move(steps)) {
        for (const Step& step : steps_) watched_.push_back({{step.places, Selection(step.request)}});
    }

    [[nodiscard]] std::vector<Step>& steps() { return steps_; }

    [[nodiscard]] WatchOptions inputs_of(std::size_t index) const {
        const Places& places = steps_[index].places;
        // The folder above tells when the input itself is replaced, as a checkout or an editor's save does.
        WatchOptions options{{places.input.parent_path()}, {}, places.ignored, watched_[index].inputs};
        if (!places.is_one_file()) options.trees.push_back(places.input);
        return options;
    }

    /// Learns from a round, and gives the dependencies that are new. For a worker.
    [[nodiscard]] WatchOptions end_round() {
        own_ = own_changes(steps_);
        new_dependencies_.clear();
        std::set<fs::path> folders;
        for (std::size_t index = 0; index < steps_.size(); ++index) {
            Step& step = steps_[index];
            step.request.run.force = false;
            if (step.batch && step.only.empty()) watched_[index].size = step.batch->size();
            for (const fs::path& file : std::exchange(step.dependencies, {})) {
                if (!watched_[index].dependencies.insert(file).second) continue;
                new_dependencies_.insert(file);
                folders.insert(file.parent_path());
            }
        }
        const auto wanted = [files = new_dependencies_](const Change& change) {
            return is_at_or_above_any(change.path, files);
        };
        return {.folders = {folders.begin(), folders.end()}, .wanted = wanted};
    }

    /// Says whether the changes call for another round. For a worker.
    [[nodiscard]] bool hear(std::vector<Change>& changes) {
        std::erase_if(changes, [&](const Change& change) { return own_.contains(change.path); });
        own_.clear();
        for (std::size_t index = 0; index < steps_.size(); ++index) mark_due(steps_[index], watched_[index], changes);
        return std::ranges::any_of(steps_, &Step::is_due);
    }

    /// As `hear`, for the new dependencies that changed after the round began, but before they were watched.
    [[nodiscard]] bool catch_up(std::int64_t round_start) {
        const Folder root("/");
        std::vector<Change> missed;
        for (const fs::path& file : new_dependencies_) {
            if (!own_.contains(file) && root.status(file.string()).stamp.changed > round_start)
                missed.push_back({file});
        }
        return !missed.empty() && hear(missed);
    }

private:
    std::vector<Step> steps_;
    std::vector<Watched> watched_;
    std::set<fs::path> own_;
    std::set<fs::path> new_dependencies_;
};

Task<> watch_steps(std::shared_ptr<Engine::Shared> engine, std::vector<BatchRequest> requests) {
    const Held<std::vector<Step>> linked = co_await link_steps(*engine, std::move(requests));
    const Held<Watcher> watcher(engine->workers, Watcher(std::move(*linked)));
    std::vector<Step>& steps = watcher->steps();
    const AnyJob job = co_await this_job();
    FolderWatch watch(engine->workers);
    for (std::size_t index = 0; index < steps.size(); ++index) co_await watch.add(watcher->inputs_of(index));

    std::int64_t round_start = stamp_time();
    co_await run_steps(*engine, steps);
    for (const Step& step : steps) {
        // Later on, a missing input is a checkout in progress. At the start it is a mistake.
        if (step.error) std::rethrow_exception(step.error);
    }
    for (;;) {
        job.set_status("Watching");
        WatchOptions dependencies = co_await on_worker([&] { return watcher->end_round(); });
        bool is_due = false;
        if (!dependencies.folders.empty()) {
            co_await watch.add(std::move(dependencies));
            is_due = co_await on_worker([&] { return watcher->catch_up(round_start); });
        }
        while (!is_due) {
            const Held<std::vector<Change>> changes = co_await watch.changes();
            is_due = co_await on_worker([&] { return watcher->hear(*changes); });
        }
        job.set_status("");
        round_start = stamp_time();
        co_await run_steps(*engine, steps);
    }
}

}  // namespace

Task<> Engine::watch(std::vector<BatchRequest> steps) { return watch_steps(shared_, std::move(steps)); }

}  // namespace tw
