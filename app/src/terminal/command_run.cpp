#include "terminal/command_run.hpp"

#include <algorithm>
#include <system_error>
#include <thread>

#include <tickwork/tool/files.hpp>
#include <tickwork/tool/recipe.hpp>

#include "terminal/report.hpp"
#include "terminal/system.hpp"

namespace tw {
namespace {

using namespace std::chrono_literals;
using Action = Invocation::Action;

constexpr Duration update_budget = 4ms;
constexpr Duration telling_period = 50ms;
constexpr std::size_t stock_per_worker = 64;

bool is_wrong_call(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const UsageError&) {
        return true;
    } catch (...) {
        return false;
    }
}

bool is_same_step(const BatchRequest& one, const BatchRequest& other) {
    const auto identity = [](const BatchRequest& step) {
        return std::tie(step.tool, step.name, step.input, step.output, step.values, step.include, step.exclude);
    };
    return identity(one) == identity(other);
}

/// `--report rock.png` is a slip that would destroy an input. A JSON file there is taken for an earlier report.
void refuse_to_replace_input(const std::filesystem::path& file, const BatchRequest& step) {
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(file, unknown) || file.extension() == ".json") return;
    const std::filesystem::path real = std::filesystem::canonical(file, unknown);
    const std::filesystem::path input = std::filesystem::canonical(step.input, unknown);
    // A device such as /dev/stdout may lead to a log in the input folder, which is added to and not replaced.
    if (!unknown && is_within(real, input) && step.tool->takes(file) && !is_within(file, "/dev")) {
        throw UsageError(file.string() + " is an input, so a report or a trace can't replace it");
    }
}

Task<> cancel_on(Event<> interrupt, AnyJob job) {
    co_await interrupt;
    job.cancel();
}

}  // namespace

CommandRun::CommandRun(const Host& host, const Invocation& invocation, Screen& screen)
    : host_(host), invocation_(invocation), screen_(screen), narrator_(screen) {
    if (!invocation.trace.empty()) trace_.emplace();
    if (invocation.action == Action::run_tool) steps_.push_back(invocation.request);
    if (invocation.action == Action::build) load_steps(invocation.path);
    for (const BatchRequest& step : steps_) {
        refuse_to_replace_input(invocation.report, step);
        refuse_to_replace_input(invocation.trace, step);
    }
}

void CommandRun::load_steps(const std::filesystem::path& recipe) {
    std::error_code unknown;
    steps_ = load_recipe(std::filesystem::is_directory(recipe, unknown) ? recipe / recipe_name : recipe, host_.tools);
    for (BatchRequest& step : steps_) step.run = invocation_.request.run;
    if (steps_.empty()) screen_.print(recipe.string() + " has no steps");
}

AnyJob CommandRun::start(Runner& runner, Engine& engine) {
    const std::string name = invocation_.action == Action::run_tool ? invocation_.request.title() : "Build all";
    job_ = runner.start({.name = name, .kind = invocation_.watch ? JobKind::watcher : JobKind::user}, perform(engine));
    return job_;
}

Task<> CommandRun::perform(Engine& engine) {
    if (invocation_.action == Action::demo) {
        const std::filesystem::path& folder = invocation_.path;
        if (invocation_.request.run.dry_run) {
            screen_.print("A dry run creates no sample project, so it needs one in " + folder.string());
        } else {
            screen_.print("Creating the sample project in " + folder.string());
            screen_.flush();
            co_await host_.sample->create(folder);
        }
        co_await on_worker([&] { load_steps(folder); });
    }
    if (invocation_.watch) {
        screen_.print("Watching for changes; Ctrl-C stops.");
        co_await engine.watch(steps_);
    } else if (invocation_.action == Action::run_tool) {
        co_await engine.run(steps_.front());
    } else {
        co_await engine.build(steps_);
    }
}

void CommandRun::on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    if (!job_ || job.root_id() != job_.id()) return;
    narrator_.follow(job, batch);
    const auto is_earlier_round = [&](const auto& known) { return is_same_step(known->request(), batch->request()); };
    const auto earlier = std::ranges::find_if(batches_, is_earlier_round);
    if (invocation_.watch && earlier != batches_.end()) {
        // A window tells the terminal nothing until it closes, so its rounds would pile up.
        if (invocation_.window) narrator_.forget(**earlier);
        batches_.erase(earlier);
    }
    batches_.push_back(batch);
}

int CommandRun::run_in_terminal() {
    const Interrupts interrupts;
    Runner runner({.workers = invocation_.jobs, .report_failure = [](const JobView&) {}, .unattended = true});
    Engine engine(runner, {.on_batch = [this](const auto& job, const auto& batch) { on_batch(job, batch); }});
    if (trace_) runner.add_observer(*trace_);
    start(runner, engine);
    runner.start({.name = "Wait for Ctrl-C", .kind = JobKind::internal}, cancel_on(interrupts.first(), job_));

    for (TimePoint next_telling = runner.now() + telling_period;;) {
        const UpdateResult result = runner.update(update_budget);
        if (job_.is_finished()) break;
        if (runner.now() >= next_telling) {
            narrator_.tell();
            next_telling = runner.now() + telling_period;
        }
        // With this much queued, waking for each worker call would only take time from the workers.
        const bool is_stocked = narrator_.items_in_flight() > stock_per_worker * runner.workers().size();
        if (is_stocked && result.next != NextUpdate::now) std::this_thread::sleep_for(1ms);
        runner.sleep(result, narrator_.is_following() ? next_telling - runner.now() : 1h);
    }
    return finish();
}

int CommandRun::finish() {
    narrator_.tell();
    if (const std::exception_ptr error = job_.error()) {
        const std::string message = message_of(error);
        const bool is_told =
            std::ranges::any_of(batches_, [&](const auto& batch) { return batch->error() == message; });
        if (!is_told) screen_.print_error("tickwork: " + message);
    }
    screen_.flush();

    const auto place_in_recipe = [&](const std::shared_ptr<Batch>& batch) {
        return std::ranges::find_if(steps_,
                                    [&](const BatchRequest& step) { return is_same_step(step, batch->request()); });
    };
    std::ranges::stable_sort(batches_, {}, place_in_recipe);
    const int status = exit_status();
    try {
        const State state = status == exit_ok          ? State::done
                            : status == exit_cancelled ? State::cancelled
                                                       : State::failed;
        if (!invocation_.report.empty()) write_report(invocation_.report, state, batches_);
        if (trace_) trace_->write(invocation_.trace);
    } catch (const std::exception& error) {
        screen_.print_error(std::string("tickwork: ") + error.what());
        return std::max<int>(status, exit_failed);
    }
    return status;
}

int CommandRun::exit_status() const {
    if (job_.state() == State::failed) return is_wrong_call(job_.error()) ? exit_wrong_call : exit_failed;
    // A window that closed before it could start the run has cancelled it too.
    if (job_.state() != State::done || (!job_ && invocation_.action != Action::edit)) return exit_cancelled;
    int status = exit_ok;
    for (const auto& batch : batches_) {
        if (batch->state() == State::cancelled || batch->count(ItemStatus::cancelled) > 0) return exit_cancelled;
        if (batch->state() == State::failed || batch->count(ItemStatus::failed) > 0) status = exit_failed;
    }
    return status;
}

}  // namespace tw
