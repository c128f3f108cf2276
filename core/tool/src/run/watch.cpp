#include <algorithm>
#include <set>

#include <tickwork/tool/files.hpp>
#include <tickwork/tool/folder_watch.hpp>

#include "run/selection.hpp"
#include "run/steps.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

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

bool concerns(const Step& step, const Selection& selection, const Change& change) {
    const Places& places = step.places;
    if (is_within(places.input, change.path)) return true;
    if (places.is_input(change.path)) {
        const std::string name = change.path.lexically_relative(places.input).string();
        if (change.is_folder ? !selection.excludes(name) : selection.takes(name)) return true;
    }
    const auto dependency = std::ranges::lower_bound(step.dependencies, change.path);
    return dependency != step.dependencies.end() && is_within(*dependency, change.path);
}

/// Marks the steps that the changes concern as due, and says whether there are any.
bool mark_due(std::vector<Step>& steps, const std::vector<Change>& changes, const std::set<fs::path>& own) {
    for (Step& step : steps) {
        const Selection selection(step.request);
        step.is_due = std::ranges::any_of(changes, [&](const Change& change) {
            return !own.contains(change.path) && concerns(step, selection, change);
        });
    }
    return std::ranges::any_of(steps, &Step::is_due);
}

WatchOptions dependency_folders(std::vector<Step>& steps) {
    std::set<fs::path> folders;
    for (Step& step : steps) {
        std::ranges::sort(step.dependencies);
        for (const fs::path& file : step.dependencies) folders.insert(file.parent_path());
    }
    return {.folders = {folders.begin(), folders.end()}};
}

Task<> watch_steps(std::shared_ptr<Engine::Shared> engine, std::vector<BatchRequest> requests) {
    const Held<std::vector<Step>> steps = co_await link_steps(*engine, std::move(requests));
    const AnyJob job = co_await this_job();
    FolderWatch watch(engine->workers);
    for (const Step& step : *steps) {
        // The folder above tells when the input itself is replaced, as a checkout or an editor's save does.
        WatchOptions options{.folders = {step.places.input.parent_path()}, .ignored = step.places.ignored};
        if (!step.places.is_one_file()) options.trees.push_back(step.places.input);
        co_await watch.add(std::move(options));
    }

    for (bool is_first = true;; is_first = false) {
        job.set_status("");
        co_await run_steps(*engine, *steps);
        for (Step& step : *steps) {
            // Later on, a missing input is a checkout in progress. At the start it is a mistake.
            if (is_first && step.error) std::rethrow_exception(step.error);
            step.request.run.force = false;
        }
        job.set_status("Watching");
        Held<std::set<fs::path>> own(engine->workers, {});
        co_await watch.add(co_await on_worker([&] {
            *own = own_changes(*steps);
            return dependency_folders(*steps);
        }));
        for (bool is_due = false; !is_due;) {
            const Held<std::vector<Change>> changes = co_await watch.changes();
            is_due = co_await on_worker([&] { return mark_due(*steps, *changes, std::exchange(*own, {})); });
        }
    }
}

}  // namespace

Task<> Engine::watch(std::vector<BatchRequest> steps) { return watch_steps(shared_, std::move(steps)); }

}  // namespace tw
