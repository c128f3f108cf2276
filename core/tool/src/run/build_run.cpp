#include "run/build_run.hpp"

#include <algorithm>
#include <ranges>

#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/with_work.hpp>

#include "plan/prune.hpp"
#include "run/step_run.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;

constexpr Duration lock_poll = 40ms;

struct StepState {
    bool is_due = false;
    std::span<const Name> retried;
    std::optional<BatchWriter> writer;
    State state = State::cancelled;  ///< Unless it gets to its end.
    std::string message;
    std::exception_ptr error;
    Event<> ended;
};

/// `for_each` names a child after an item that converts to text.
struct NamedStep {
    std::string title;
    std::uint32_t index;
    operator std::string_view() const { return title; }
};

class BuildRun {
public:
    BuildRun(Engine::Shared& engine, Round round, AnyJob job)
        : engine_(engine), round_(std::move(round)), job_(std::move(job)), states_(round_.steps.enabled.size()) {
        std::vector<std::string> titles;
        for (BatchRequest& step : round_.steps.enabled) {
            step.run = round_.run;
            titles.push_back(step.title());
        }
        for (StepState& state : states_) state.is_due = round_.chosen.empty();
        for (const StepChoice& choice : round_.chosen) {
            const auto title = std::ranges::find(titles, choice.title);
            if (std::ranges::count(round_.steps.disabled, choice.title, &BatchRequest::title) > 0)
                throw UsageError("the step '" + choice.title + "' is disabled");
            if (title == titles.end()) throw UsageError(unknown_name("step", choice.title, titles));
            states_[title - titles.begin()].is_due = true;
            states_[title - titles.begin()].retried = choice.items;
        }
        const bool is_narrowed =
            std::ranges::any_of(states_, [](const StepState& state) { return !state.retried.empty(); }) ||
            std::ranges::any_of(round_.steps.enabled, [](const BatchRequest& step) { return !step.only.empty(); });
        prunes_ = round_.run.prune && !is_narrowed;
    }
    BuildRun(const BuildRun&) = delete;
    BuildRun& operator=(const BuildRun&) = delete;

    ~BuildRun() {
        report_stale_outputs();
        for (StepState& state : states_) end_batch(state);
        job_.set_status("");
        if (plan_) engine_.workers.dispose(std::move(plan_));
    }

    Task<RoundResult> run() {
        const auto only = std::ranges::find_if(states_, &StepState::is_due);
        const bool is_alone = std::ranges::count_if(states_, &StepState::is_due) == 1 && round_.listener == nullptr &&
                              (!round_.with_readers || states_.size() == 1);
        if (is_alone) announce(only - states_.begin(), job_);
        std::exception_ptr failure;
        try {
            co_await make_plan();
            if (prunes_ && !round_.run.dry_run && is_whole(false)) co_await remove_stale(PruneScope::in_the_way);
            co_await (is_alone ? run_step(only - states_.begin()) : run_steps());
            if (prunes_ && is_whole(true)) {
                co_await remove_stale(PruneScope::all);
            } else if (prunes_ && states_.size() > 1) {
                notify(BuildNotice::Kind::note, "Nothing was pruned, because a step did not finish.");
            }
        } catch (const std::exception& error) {
            if (is_alone) std::tie(only->state, only->message) = std::pair(State::failed, error.what());
            failure = std::current_exception();
        }
        job_.set_status("Finishing");
        co_await with_work([&](Work&) {
            if (round_.inspect && !failure) round_.inspect(*plan_);
            plan_.reset();
        });
        if (failure) std::rethrow_exception(failure);
        RoundResult result;
        for (const StepState& state : states_) {
            if (state.writer) result.batches.push_back(state.writer->batch());
            if (state.error) result.errors.push_back(state.error);
        }
        co_return result;
    }

private:
    void notify(BuildNotice::Kind kind, std::string text) const {
        if (engine_.options.on_notice) engine_.options.on_notice(job_, {kind, std::move(text)});
    }

    void announce(std::size_t step, const AnyJob& job) {
        const BatchWriter& writer = states_[step].writer.emplace(engine_.workers, round_.steps.enabled[step],
                                                                 round_.build, round_.revision, step);
        if (round_.onlooker) return round_.onlooker(writer.batch());
        if (engine_.options.on_batch) engine_.options.on_batch(job, writer.batch());
    }

    static void end_batch(StepState& state) {
        if (state.writer && state.writer->batch()->state() == State::running)
            state.writer->end(state.state, state.message);
    }

    Task<> make_plan() {
        std::optional<Name> busy;
        const auto try_to_plan = [&](Work& work) {
            if (!plan_) {
                const std::filesystem::path& recipe = round_.build->recipe;
                PlanOptions options{
                    recipe.empty() ? recipe : tidy(std::filesystem::absolute(recipe)), round_.run, {}, round_.listener};
                for (const StepState& state : states_) options.may_run.push_back(state.is_due || round_.with_readers);
                plan_ = std::make_unique<Plan>(round_.steps, std::move(options));
            }
            if (round_.onlooker) {
                plan_->look_on();
            } else {
                busy = plan_->try_lock();
            }
            if (busy) return;
            plan_->make(work);
            mark_due_steps();
        };
        job_.set_status("Scanning");
        co_await with_work(try_to_plan);
        for (int polls = 0; busy; ++polls) {
            job_.set_status("Waiting for another run that writes in " + busy->text());
            if (polls == 1s / lock_poll) notify(BuildNotice::Kind::note, job_.status() + ".");
            co_await delay(lock_poll);
            co_await with_work(try_to_plan);
        }
        job_.set_status("");
    }

    /// Tells the plan what runs, now that it knows who reads from whom. It is part of a worker's call.
    void mark_due_steps() {
        for (std::size_t writer = 0; round_.with_readers && writer < states_.size(); ++writer) {
            for (std::size_t reader = 0; states_[writer].is_due && reader < states_.size(); ++reader) {
                if (!plan_->is_downstream(reader, writer)) continue;
                states_[reader].is_due = true;
                states_[reader].retried = {};
            }
        }
        for (PlanStep& step : plan_->steps()) {
            const StepState& state = states_[is_planned_.size()];
            step.is_due = state.is_due;
            step.retried = {state.retried.begin(), state.retried.end()};
            is_planned_.push_back(step.is_planned);
            output_folders_.push_back(step.paths.output);
        }
    }

    /// Whether every step is planned and, with `has_run`, each that was due has finished.
    [[nodiscard]] bool is_whole(bool has_run) const {
        const auto is_unfinished = [](const StepState& state) { return state.is_due && state.state != State::done; };
        return std::ranges::all_of(plan_->steps(), &PlanStep::is_planned) &&
               !(has_run && std::ranges::any_of(states_, is_unfinished));
    }

    Task<> run_steps() {
        std::vector<NamedStep> due;
        for (std::uint32_t index = 0; index < states_.size(); ++index) {
            if (states_[index].is_due) due.push_back({round_.steps.enabled[index].title(), index});
        }
        co_await for_each(due, due.size(), [this](const NamedStep& next) { return run_step(next.index); });
    }

    /// Wakes those who wait for a step when it ends, also by a cancel.
    struct Ending {
        ~Ending() {
            job.set_status("");
            // What is pruned, and what a later step clashes with, still belongs in its batch.
            if (!build.prunes_ || state.state != State::done) end_batch(state);
            state.ended.set();
        }

        BuildRun& build;
        StepState& state;
        AnyJob job;
    };

    Task<> run_step(std::uint32_t index) {
        StepState& state = states_[index];
        const Ending ending{*this, state, co_await this_job()};
        std::string obstacle;
        for (const std::uint32_t source : plan_->steps()[index].sources) {
            const std::string title = round_.steps.enabled[source].title();
            if (states_[source].is_due) {
                ending.job.set_status("Waiting for " + title);
                co_await states_[source].ended;
                if (states_[source].state != State::done) obstacle = "'" + title + "' did not finish";
            } else if (!is_planned_[source]) {
                obstacle = "'" + title + "' can't run";
            }
        }
        if (!state.writer) announce(index, ending.job);
        if (!obstacle.empty()) {
            state.state = State::failed;
            state.message = "not run, because " + obstacle;
            co_return;
        }
        try {
            StepRun run(engine_, *plan_, index, *state.writer);
            co_await run.run();
            state.state = State::done;
        } catch (const std::exception& error) {
            state.state = State::failed;
            state.message = error.what();
            state.error = std::current_exception();
        }
        co_await fail_late_clashes();
    }

    /// An item may learn of a clash only after it has ended, when another writes a file that no plan could name.
    Task<> fail_late_clashes() {
        struct Failure {
            std::uint32_t step;
            std::string item;
            std::string cause;
        };
        std::vector<Failure> failures;
        co_await on_worker([&] {
            plan_->with_owners([&](Owners& owners) {
                for (const auto& [id, cause] : owners.late_clashes()) {
                    failures.push_back({id.step, plan_->steps()[id.step].items[id.item].name.text(), cause});
                }
            });
        });
        for (const Failure& failure : failures) {
            Batch& batch = *states_[failure.step].writer->batch();
            const auto rows = std::views::iota(std::size_t{0}, batch.size());
            const auto row = std::ranges::lower_bound(
                rows, failure.item, {},
                [&](std::size_t index) -> const std::string& { return batch.item(index).input; });
            // One that is still to come gets its turn when its own step ends.
            if (row != rows.end() && batch.item(*row).input == failure.item &&
                batch.item(*row).status != ItemStatus::pending) {
                batch.fail(*row, failure.cause);
            }
            co_await slice();
        }
    }

    Task<> remove_stale(PruneScope scope) {
        job_.set_status("Pruning");
        co_await with_work([&](Work& work) { prune(*plan_, scope, stale_, work); });
        job_.set_status("");
    }

    /// Each goes to a batch that has its folder, and if possible its tool.
    void report_stale_outputs() {
        std::vector<std::vector<std::string>> pruned(states_.size());
        for (StaleOutput& output : stale_) {
            std::optional<std::size_t> owner;
            for (std::size_t index = states_.size(); index-- > 0;) {
                if (!states_[index].writer || output_folders_[index] != output.folder) continue;
                if (!owner || round_.steps.enabled[index].tool->info.name == output.tool) owner = index;
            }
            const std::string full = (output.folder / output.name).text();
            if (output.is_edited) {
                notify(BuildNotice::Kind::note, full + " is stale, but was kept because it was edited.");
            } else if (owner) {
                pruned[*owner].push_back(std::move(output.name).text());
            } else {
                notify(BuildNotice::Kind::pruned, full);
            }
        }
        for (std::size_t index = 0; index < states_.size(); ++index) {
            if (!pruned[index].empty()) states_[index].writer->set_pruned(std::move(pruned[index]));
        }
    }

    Engine::Shared& engine_;
    Round round_;
    AnyJob job_;
    std::vector<StepState> states_;
    bool prunes_ = false;
    std::unique_ptr<Plan> plan_;
    // Workers change the plan, so the runner's thread keeps these of its own, by step.
    std::vector<bool> is_planned_;
    std::vector<Name> output_folders_;
    std::vector<StaleOutput> stale_;
};

BuildSteps split_by_enabled(std::vector<BatchRequest> all) {
    BuildSteps steps;
    for (BatchRequest& step : all) (step.is_enabled() ? steps.enabled : steps.disabled).push_back(std::move(step));
    return steps;
}

/// Another project may have been opened since the work was first asked for, with another script of the same name.
void require_project(const Tool& tool, const std::filesystem::path& project) {
    if (!tool.info.script || project.empty() || tidy(tool.info.script->project) == tidy(project)) return;
    throw UsageError(tool.info.name + " is a script of " + project.string() + ": open that project to run it");
}

}  // namespace

Task<ToolRef> current_tool(const Engine::Shared& engine, std::string name) {
    const Registry none;
    const Registry& tools = engine.options.tools != nullptr ? *engine.options.tools : none;
    if (const Tool* known = tools.find(name); engine.options.load_tools && (known == nullptr || known->info.script)) {
        std::vector<std::string> names{name};
        co_await engine.options.load_tools(std::move(names));
    }
    if (const Tool* tool = tools.find(name)) co_return tool;
    throw UsageError(unknown_name("tool", name, tools.names()));
}

Task<BuildSteps> load_steps(const Engine::Shared& engine, const BuildRequest& request) {
    if (request.recipe.empty()) {
        std::vector<BatchRequest> steps = request.steps;
        for (BatchRequest& step : steps) {
            if (step.tool != nullptr && step.tool->info.script) {
                const ToolRef earlier = step.tool;
                step.tool = co_await current_tool(engine, earlier->info.name);
                require_project(*step.tool, earlier->info.script->project);
            }
            validate(step);
        }
        make_titles_distinct(steps);
        co_return split_by_enabled(std::move(steps));
    }
    const auto present_tools = [&] { return engine.options.tools != nullptr ? *engine.options.tools : Registry(); };
    Registry tools = present_tools();
    if (engine.options.load_tools) {
        std::vector<std::string> names = co_await on_worker([&] { return script_tools_in(request.recipe, tools); });
        if (!names.empty()) co_await engine.options.load_tools(std::move(names));
        tools = present_tools();
    }
    co_return co_await on_worker([&] {
        const Recipe recipe = load_recipe(request.recipe, tools);
        for (const RecipeStep& step : recipe.steps) require_project(*step.tool, recipe.folder());
        const std::string profile = recipe.profile_named(request.profile);
        BuildSteps steps = split_by_enabled(recipe.requests(profile));
        for (const std::string& other : recipe.profiles) {
            if (other != profile) steps.other_profiles.push_back(split_by_enabled(recipe.requests(other)).enabled);
        }
        return steps;
    });
}

Task<RoundResult> run_round(Engine::Shared& engine, Round round) {
    BuildRun run(engine, std::move(round), co_await this_job());
    co_return co_await run.run();
}

}  // namespace tw
