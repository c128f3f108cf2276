#include "terminal/command_run.hpp"

#include <algorithm>
#include <format>
#include <system_error>
#include <thread>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/terminal.hpp>
#include <tickwork/tool/recipe.hpp>

#include "exit_status.hpp"
#include "terminal/report.hpp"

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

Task<> cancel_on(Event<> interrupt, AnyJob job) {
    co_await interrupt;
    job.cancel();
}

}  // namespace

CommandRun::CommandRun(const Host& host, const Invocation& invocation, Screen& screen)
    : host_(host), invocation_(invocation), screen_(screen), narrator_(screen) {
    if (!invocation.trace.empty()) trace_.emplace();
    build_.run = invocation.request.run;
    for (const std::string& step : invocation.steps) build_.chosen.push_back({step});
    if (invocation.action == Action::run_tool) steps_ = build_.steps = {invocation.request};
    if (invocation.action == Action::build) load_steps(invocation.path);
    if (invocation.action == Action::demo && host.sample->check && !build_.run.dry_run)
        host.sample->check(invocation.path);
    const bool is_one_file = !invocation.report.empty() && !invocation.trace.empty() &&
                             real_path(invocation.report) == real_path(invocation.trace);
    if (is_one_file && !standard_stream_at(invocation.report))
        throw UsageError("the report and the trace need a file each");
    check_report_files();
}

void CommandRun::load_steps(const std::filesystem::path& recipe) {
    std::error_code unknown;
    build_.recipe = std::filesystem::is_directory(recipe, unknown) ? recipe / recipe_name : recipe;
    steps_ = load_recipe(build_.recipe, host_.tools);
    if (steps_.empty()) screen_.print(recipe.string() + " has no steps");
}

void CommandRun::check_report_files() const {
    for (const std::filesystem::path& file : {invocation_.report, invocation_.trace}) {
        check_report_file(file, steps_, build_.recipe, build_.run.overwrite);
    }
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
        co_await engine.watch(build_);
    } else {
        co_await engine.build(build_);
    }
}

void CommandRun::on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    if (!job_ || job.root_id() != job_.id()) return;
    // A window tells the terminal nothing until it closes, so a watch's rounds would pile up.
    narrator_.follow(job, batch, invocation_.window);
    std::erase_if(batches_, [&](const auto& earlier) { return batch->replaces(*earlier); });
    batches_.push_back(batch);
}

void CommandRun::on_notice(const AnyJob& job, const BuildNotice& notice) {
    using Kind = BuildNotice::Kind;
    if (!job_ || job.root_id() != job_.id()) return;
    if (!invocation_.window) narrator_.tell();
    if (notice.kind == Kind::held) return screen_.print_error("tickwork: the watch is held: " + notice.text);
    if (notice.kind == Kind::pruned) pruned_.push_back(notice.text);
    const char* label = notice.kind == Kind::note ? "note" : build_.run.dry_run ? "to prune" : "pruned";
    screen_.print(std::format("{:9} {}", label, notice.text));
    if (notice.kind == Kind::note || invocation_.watch) screen_.flush();
}

int CommandRun::run_in_terminal() {
    const Event<> interrupted;
    const Interrupts interrupts([&] { interrupted.set(); }, exit_cancelled);
    Runner runner({.workers = invocation_.jobs, .report_failure = [](const JobView&) {}, .unattended = true});
    Engine engine(runner, {.on_batch = std::bind_front(&CommandRun::on_batch, this),
                           .on_notice = std::bind_front(&CommandRun::on_notice, this),
                           .tools = &host_.tools});
    if (trace_) runner.add_observer(*trace_);
    start(runner, engine);
    runner.start({.name = "Wait for Ctrl-C", .kind = JobKind::internal}, cancel_on(interrupted, job_));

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

    std::ranges::stable_sort(batches_, {}, &Batch::step);
    const int status = exit_status();
    try {
        const State state = status == exit_ok          ? State::done
                            : status == exit_cancelled ? State::cancelled
                                                       : State::failed;
        // The run may have made an output of that name.
        check_report_files();
        if (!invocation_.report.empty()) write_report(invocation_.report, state, batches_, pruned_);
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
