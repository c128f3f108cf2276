// Keeps a recipe's status up to date by dry runs that take no lock and that the host doesn't hear of.

#include <algorithm>
#include <mutex>
#include <set>

#include <tickwork/tool/build_status.hpp>
#include <tickwork/tool/folder_watch.hpp>
#include <tickwork/tool/with_work.hpp>

#include "plan/prune.hpp"
#include "run/build_run.hpp"
#include "run/freshness.hpp"
#include "watch/watch.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;
using Depth = FolderWatch::Depth;

/// After a look it rests this many times as long, so that files which never settle cost a share of one core.
constexpr int rest_factor = 3;

class Reads final : public ReadListener {
public:
    explicit Reads(Workers workers) : watch(std::move(workers), 200ms) {}

    void on_folder(const Name& real) override { watch.add_branch(real); }
    void on_link(std::size_t /*step*/, const Name& link, bool is_file) override {
        if (const std::scoped_lock lock(mutex_); is_file && !file_links_.contains(link)) {
            if (file_links_.size() == most_file_links) return;
            file_links_.insert(link);
        }
        watch.follow(path_of(link), is_file ? Depth::itself : Depth::tree, Work());
    }
    void on_dependency(std::size_t /*step*/, const Name& file) override {
        watch.follow(path_of(file), Depth::itself, Work());
    }
    void on_surveyed(std::size_t /*step*/, const Name& folder) override {
        watch.follow(path_of(folder), Depth::folder, Work());
    }

    /// A build may change only the records, where it makes the same bytes again.
    void follow_folders_of(const BatchRequest& step, const Work& work) const {
        watch.follow(step.input, Depth::tree, work);
        if (step.output.empty()) return;
        watch.follow(step.output, Depth::folder, work);
        watch.follow(step.output / own_folder_name / "records.db", Depth::itself, work);
    }

    void follow_outputs_of(const StepStatus& step) const {
        std::set<Name> folders;
        for (const ItemState& item : step.items) {
            for (const Name& output : item.outputs) folders.insert(output.parent());
        }
        for (const Name& folder : folders) watch.add_branch(name_of(step.request.output) / folder);
    }

    FolderWatch watch;

private:
    std::mutex mutex_;
    std::set<Name> file_links_;
};

Freshness freshness_of(const ItemResult& result, const PlanStep& step) {
    if (result.status == ItemStatus::fresh) return Freshness::fresh;
    if (result.status == ItemStatus::failed) return Freshness::failed;
    if (!step.output) return Freshness::checked;
    return result.reason == was_skipped_last_time ? Freshness::skipped : Freshness::stale;
}

/// A dry run's batch has a row for each item that no later step owns.
StepStatus status_of_step(Plan& plan, const PlanStep& step, const Batch& batch) {
    StepStatus status{.request = step.request, .error = batch.error(), .notes = batch.notes()};
    status.input_folder = step.paths.is_one_file() ? step.request.input.parent_path() : step.request.input;
    for (const std::uint32_t source : step.sources) status.sources.push_back(plan.steps()[source].request.title());
    if (batch.state() != State::done) return status;
    std::size_t row = 0;
    status.items.reserve(step.items.size());
    for (const PlanItem& item : step.items) {
        ItemState& state = status.items.emplace_back(item.name, item.inputs);
        state.overrides = item.settings->overrides;
        state.is_of_whole_input = step.request.tool->plan && item.is_open_ended;
        if (item.later_owner) {
            state.freshness = Freshness::skipped;
            state.reason = "the step '" + plan.steps()[*item.later_owner].request.title() + "' makes its output";
            continue;
        }
        const ItemResult& result = batch.item(row++);
        state.outputs = {result.outputs.begin(), result.outputs.end()};
        state.freshness = freshness_of(result, step);
        state.reason = result.status == ItemStatus::skipped ? result.reason : result.message;
    }
    for (const PlanItem& file : step.disabled)
        status.items.push_back({file.name, {file.name}, {}, Freshness::disabled, {}, file.settings->overrides});
    if (!step.disabled.empty()) std::ranges::stable_sort(status.items, {}, &ItemState::name);
    status.index();
    return status;
}

std::vector<Name> stale_outputs_of(Plan& plan, Work& work) {
    std::vector<StaleOutput> found;
    if (std::ranges::all_of(plan.steps(), &PlanStep::is_planned)) prune(plan, PruneScope::all, found, work);
    std::vector<Name> names;
    for (const StaleOutput& output : found) {
        if (!output.is_edited) names.push_back(output.folder / output.name);
    }
    std::ranges::sort(names);
    return names;
}

Task<> look(Engine::Shared& engine, std::shared_ptr<const BuildRequest> build, Reads& reads, BuildStatus& status) {
    Round round{.build = build, .run = {.dry_run = true}, .listener = &reads};
    round.steps = co_await load_steps(engine, *build);
    Work work((co_await this_job()).stop_token());
    co_await on_worker([&] {
        for (const BatchRequest& step : round.steps.enabled) reads.follow_folders_of(step, work);
    });
    std::vector<std::shared_ptr<Batch>> batches(round.steps.enabled.size());
    round.onlooker = [&](const std::shared_ptr<Batch>& batch) { batches[batch->step()] = batch; };
    round.inspect = [&](Plan& plan) {
        status.stale_outputs = stale_outputs_of(plan, work);
        for (const PlanStep& step : plan.steps()) {
            status.steps.push_back(status_of_step(plan, step, *batches[status.steps.size()]));
            reads.follow_outputs_of(status.steps.back());
        }
    };
    co_await run_round(engine, std::move(round));
}

}  // namespace

Task<> follow_status(std::shared_ptr<Engine::Shared> engine, BuildRequest request, StatusListener tell) {
    const auto build = std::make_shared<const BuildRequest>(std::move(request));
    Reads reads(engine->workers);
    co_await with_work([&](Work& work) { reads.watch.follow(build->recipe, Depth::itself, work); });
    for (;;) {
        const auto status = std::make_shared<Held<BuildStatus>>(engine->workers, BuildStatus());
        const TimePoint start = engine->runner.now();
        try {
            co_await look(*engine, build, reads, **status);
        } catch (const std::runtime_error& error) {
            (*status)->error = error.what();
        }
        tell({status, &**status});
        co_await delay((engine->runner.now() - start) * rest_factor);
        co_await reads.watch.changes();
    }
}

}  // namespace tw
