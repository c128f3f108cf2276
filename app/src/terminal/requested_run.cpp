#include "terminal/requested_run.hpp"

#include <algorithm>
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

}  // namespace

RequestedRun::RequestedRun(const Host& host, const Invocation& invocation, Screen& screen)
    : host_(host), invocation_(invocation), screen_(screen), narrator_(screen), command_narrator_(screen) {
    if (!invocation.trace.empty()) trace_.emplace();
    build_.run = invocation.request.run;
    build_.profile = invocation.profile;
    for (const std::string& step : invocation.steps) build_.chosen.push_back({step});
    if (invocation.action == Action::run_tool) steps_ = build_.steps = {invocation.request};
    if (invocation.action == Action::build) load_steps(invocation.path);
    // The sample's recipe is read later, and a watched one may come to name a script.
    if (invocation.action == Action::demo) scripts_of_ = tidy(std::filesystem::absolute(invocation.path));
    if (invocation.action == Action::build && invocation.watch)
        scripts_of_ = tidy(std::filesystem::absolute(build_.recipe)).parent_path();
    if (invocation.action == Action::demo && host.sample->check && !build_.run.dry_run)
        host.sample->check(invocation.path);
    const bool is_one_file = !invocation.report.empty() && !invocation.trace.empty() &&
                             real_path(invocation.report) == real_path(invocation.trace);
    if (is_one_file && !standard_stream_at(invocation.report))
        throw UsageError("the report and the trace need a file each");
    check_report_files();
}

void RequestedRun::load_steps(const std::filesystem::path& recipe) {
    std::error_code unknown;
    build_.recipe = std::filesystem::is_directory(recipe, unknown) ? recipe / recipe_name : recipe;
    const std::vector<std::string> names =
        host_.has_scripts ? script_tools_in(build_.recipe, host_.tools) : std::vector<std::string>();
    if (!names.empty()) scripts_of_ = tidy(std::filesystem::absolute(build_.recipe)).parent_path();
    const Recipe loaded = load_recipe(
        build_.recipe, names.empty() ? host_.tools : load_scripts_at_start(host_, scripts_of_, names, screen_).tools);
    steps_ = loaded.requests(build_.profile);
    profile_ = loaded.profile_named(build_.profile);
    if (!profile_.empty()) screen_.print("Profile: " + profile_);
    if (steps_.empty()) screen_.print(recipe.string() + " has no steps");
    for (const BatchRequest& step : steps_) {
        if (!step.is_enabled() && build_.chosen.empty()) screen_.print(step.title() + ": disabled");
    }
}

void RequestedRun::check_report_files() const {
    for (const std::filesystem::path& file : {invocation_.report, invocation_.trace}) {
        check_report_file(file, steps_, build_.recipe, build_.run.overwrite);
    }
}

AnyJob RequestedRun::start(Runner& runner, Engine& engine, Catalogs& catalogs) {
    std::string name = "Build all";
    if (invocation_.action == Action::run_tool) name = invocation_.request.title();
    if (invocation_.action == Action::run_command) name = invocation_.command.command->title();
    job_ = runner.start({.name = name, .kind = invocation_.watch ? JobKind::watcher : JobKind::user},
                        perform(engine, catalogs));
    if (invocation_.action == Action::run_command) narrator_.follow(job_);
    return job_;
}

EngineOptions RequestedRun::listeners() {
    return {.on_batch = std::bind_front(&RequestedRun::on_batch, this),
            .on_notice = std::bind_front(&RequestedRun::on_notice, this),
            .on_command = [this](const AnyJob& job, const std::shared_ptr<const CommandResult>& result) {
                if (is_own(job)) command_narrator_.follow(result);
            }};
}

Task<> RequestedRun::perform(Engine& engine, Catalogs& catalogs) {
    if (invocation_.action == Action::run_command) {
        CommandRequest request = invocation_.command;
        if (request.command->info.is_script) {
            const std::vector<std::string> names{request.command->info.name};
            co_await catalogs.scripts->load(names);
            request.command = catalogs.commands.find(names.front());
        }
        co_await engine.command(std::move(request));
        co_return;
    }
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

void RequestedRun::on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    if (!is_own(job)) return;
    if (!invocation_.window) command_narrator_.tell();
    // A window tells the terminal nothing until it closes, so a watch's rounds would pile up.
    narrator_.follow(job, batch, invocation_.window);
    std::erase_if(batches_, [&](const auto& earlier) { return batch->replaces(*earlier); });
    batches_.push_back(batch);
}

void RequestedRun::on_notice(const AnyJob& job, const BuildNotice& notice) {
    using Kind = BuildNotice::Kind;
    if (!is_own(job)) return;
    if (!invocation_.window) narrator_.tell();
    if (notice.kind == Kind::held) return screen_.print_error(host_.name + ": the watch is held: " + notice.text);
    if (notice.kind == Kind::pruned) pruned_.push_back(notice.text);
    const char* label = notice.kind == Kind::note ? "note" : build_.run.dry_run ? "to prune" : "pruned";
    screen_.print(labelled(label, notice.text));
    if (notice.kind == Kind::note || invocation_.watch) screen_.flush();
}

int RequestedRun::run_in_terminal() {
    const Event<> interrupted;
    const Interrupts interrupts([&] { interrupted.set(); }, exit_cancelled);
    const bool is_command = invocation_.action == Action::run_command;
    Runner runner({.workers = invocation_.jobs,
                   .report_failure = [](const JobView&) {},
                   .unattended = !is_command,
                   .watchdog = 1s,
                   .warn = [this](JobId, const std::string& message) { screen_.print_error_lines(message); }});
    EngineOptions options = listeners();
    Catalogs catalogs(host_, runner, scripts_of_, screen_);
    options.tools = &catalogs.tools;
    options.load_tools = catalogs.loader();
    options.on_edit = [this](const AnyJob& /*job*/, std::shared_ptr<const ProposedEdit> edit) {
        narrator_.tell();
        return command_narrator_.tell_edit(std::move(edit));
    };
    Engine engine(runner, std::move(options));
    if (is_command) runner.add_observer(command_narrator_);
    if (trace_) runner.add_observer(*trace_);
    start(runner, engine, catalogs);
    runner.start({.name = "Wait for Ctrl-C", .kind = JobKind::internal}, interrupted);

    for (TimePoint next_telling = runner.now() + telling_period;;) {
        const UpdateResult result = runner.update(update_budget);
        if (interrupted.is_set()) runner.shut_down();
        if (job_.is_finished()) break;
        if (runner.now() >= next_telling) {
            command_narrator_.tell();
            narrator_.tell();
            next_telling = runner.now() + telling_period;
        }
        // With this much queued, waking for each worker call would only take time from the workers.
        const bool is_stocked = narrator_.items_in_flight() > stock_per_worker * runner.workers().size();
        if (is_stocked && result.next != NextUpdate::now) std::this_thread::sleep_for(1ms);
        runner.sleep(result, is_command || narrator_.is_following() ? next_telling - runner.now() : 1h);
    }
    return finish();
}

int RequestedRun::finish() {
    narrator_.tell();
    command_narrator_.tell_end(job_);
    if (const std::exception_ptr error = job_.error(); error && !is_a<CommandFailed>(error)) {
        const std::string message = message_of(error);
        const bool is_told =
            std::ranges::any_of(batches_, [&](const auto& batch) { return batch->error() == message; });
        // A script's own message for the user comes with its place alone.
        if (const std::string text = traceback_in(error); text.find("Traceback") != std::string::npos)
            screen_.print_error_lines(text);
        if (!is_told) screen_.print_error(host_.name + ": " + message);
    }
    screen_.flush();

    if (!build_.recipe.empty()) std::ranges::stable_sort(batches_, {}, &Batch::step);
    const int status = exit_status();
    try {
        const State state = status == exit_ok          ? State::done
                            : status == exit_cancelled ? State::cancelled
                                                       : State::failed;
        // The run may have made an output of that name.
        check_report_files();
        if (!invocation_.report.empty())
            write_report(invocation_.report, state, profile_, batches_, pruned_, command_narrator_.result());
        if (trace_) trace_->write(invocation_.trace);
    } catch (const std::exception& error) {
        screen_.print_error(host_.name + ": " + error.what());
        return std::max<int>(status, exit_failed);
    }
    return status;
}

int RequestedRun::exit_status() const {
    if (job_.state() == State::failed) return is_a<UsageError>(job_.error()) ? exit_wrong_call : exit_failed;
    // A window that closed before it could start the run has cancelled it too.
    if (job_.state() != State::done || (!job_ && invocation_.action != Action::edit)) return exit_cancelled;
    int status = command_narrator_.has_discarded_edit() ? exit_failed : exit_ok;
    for (const auto& batch : batches_) {
        if (batch->state() == State::cancelled || batch->count(ItemStatus::cancelled) > 0) return exit_cancelled;
        if (batch->state() == State::failed || batch->count(ItemStatus::failed) > 0) status = exit_failed;
    }
    return status;
}

}  // namespace tw
