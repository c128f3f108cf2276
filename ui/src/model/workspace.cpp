#include "model/workspace.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/files.hpp>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

constexpr std::size_t most_toasts = 3;
constexpr std::size_t failures_logged = 20;

std::vector<std::string> failed_inputs(const Batch& batch) {
    std::vector<std::string> inputs;
    for (const std::size_t index : batch.with_status(ItemStatus::failed)) inputs.push_back(batch.item(index).input);
    return inputs;
}

std::filesystem::path without_final_slash(const std::filesystem::path& path) {
    return path.has_filename() ? path : path.parent_path();
}

Task<> start_batch(Engine& engine, BatchRequest request) { co_await engine.run(std::move(request)); }

}  // namespace

Workspace::Workspace(Runner& job_runner, const Registry& registry, Previews& previews, LogBook& log_book,
                     ShellOptions options)
    : runner(job_runner),
      tools(registry),
      log(log_book),
      host(std::move(options)),
      settings(host.settings.values),
      jobs(runner.workers()),
      engine(runner, {.on_batch = std::bind_front(&Workspace::begin_batch, this)}),
      assets(runner, engine, tools, previews,
             {.open_form = [this](BatchRequest request) { form_to_open = std::move(request); }}),
      chores_(runner) {
    for (const AnyJob& job : runner.jobs()) jobs.on_start(job);
    // The list comes first, so that it is up to date when this hears of the same event.
    runner.add_observer(jobs);
    runner.add_observer(activity);
    runner.add_observer(*this);
    assets.layout() = settings.layout.assets;
    if (!host.settings.problem.empty()) tell(LogLevel::warning, "Using the default settings", host.settings.problem);
}

Workspace::~Workspace() {
    runner.cancel_all();
    runner.remove_observer(*this);
    runner.remove_observer(activity);
    runner.remove_observer(jobs);
}

bool Workspace::update() {
    std::erase_if(unreported_, [&](const RunningBatch& running) {
        if (running.batch->state() == State::running) return false;
        report(running);
        return true;
    });
    settings.layout.assets = assets.layout();
    const bool logged = log.collect();
    return std::exchange(changed_, false) || logged;
}

AnyJob Workspace::start(const JobOptions& options, const std::function<Task<>()>& body) {
    AnyJob job = runner.start(options, body);
    if (options.kind == JobKind::user) jobs.list(job).restart = [this, options, body] { start(options, body); };
    jobs.list(job);
    reveal(job);
    return job;
}

void Workspace::run(const BatchRequest& request) {
    start({.name = request.title()}, [this, request] { return start_batch(engine, request); });
}

void Workspace::build(const std::string& name, const std::vector<BatchRequest>& steps) {
    if (steps.size() == 1) return run(steps.front());
    start({.name = name}, [this, steps]() -> Task<> { co_await engine.build(steps); });
}

bool Workspace::can_run_again(const AnyJob& job) {
    const JobEntry* entry = jobs.find(job.id());
    return entry != nullptr && entry->finished && (entry->restart || !entry->batches.empty());
}

void Workspace::run_again(const AnyJob& job) {
    if (!can_run_again(job)) return;
    // Starting a job moves the entries, so this must be a copy.
    if (const std::function<void()> restart = jobs.find(job.id())->restart) return restart();
    std::vector<BatchRequest> steps;
    for (const auto& batch : jobs.batches_of(job)) steps.push_back(batch->request());
    build(job.name(), steps);
}

void Workspace::retry_failed(const AnyJob& job) {
    std::vector<BatchRequest> steps;
    for (const auto& batch : jobs.batches_of(job)) {
        if (batch->count(ItemStatus::failed) == 0) continue;
        steps.push_back(batch->request());
        steps.back().only = failed_inputs(*batch);
    }
    if (steps.empty() || job.state() == State::failed) return run_again(job);
    build(job.name(), steps);
}

void Workspace::retry_item(const Batch& batch, std::size_t index) {
    BatchRequest request = batch.request();
    request.only = {batch.item(index).input};
    run(request);
}

void Workspace::clear(const AnyJob& job) {
    if (selected.root_id() == job.id()) selected = {};
    jobs.clear(job.id());
}

void Workspace::clear_finished() {
    if (selected.is_finished()) selected = {};
    jobs.clear_finished();
}

std::filesystem::path Workspace::output_folder(const AnyJob& job) {
    std::filesystem::path shared;
    for (const auto& batch : jobs.batches_of(job)) {
        const BatchRequest& request = batch->request();
        if (request.output.empty() || request.run.dry_run) continue;
        const std::filesystem::path output = (host.desktop.working_folder / request.output).lexically_normal();
        if (shared.empty()) shared = output;
        while (shared.has_relative_path() && !is_within(output, shared)) shared = shared.parent_path();
    }
    return shared;
}

AnyJob Workspace::chore(std::string name, std::string failure, std::function<Task<>()> body) {
    const JobOptions options{.name = std::move(name), .priority = Priority::high, .kind = JobKind::internal};
    return chores_.start(options, [this, failure = std::move(failure), body = std::move(body)]() -> Task<> {
        try {
            co_await body();
        } catch (const std::exception& error) {
            tell(LogLevel::error, failure, error.what());
        }
    });
}

void Workspace::show_folder(const std::filesystem::path& folder) {
    chore("Show a folder", "Can't show the folder", [this, folder] { return host.desktop.show_folder(folder); });
}

void Workspace::reveal(const AnyJob& job) {
    selected = job;
    scroll_to_selected = true;
    show(Tab::jobs);
}

void Workspace::reveal(const std::filesystem::path& file) {
    assets.reveal(host.desktop.working_folder / file);
    shows_loose_files = true;
    show(Tab::assets);
}

void Workspace::compare(const std::filesystem::path& source, const std::filesystem::path& result) {
    assets.compare(host.desktop.working_folder / source, host.desktop.working_folder / result);
    shows_loose_files = true;
    show(Tab::assets);
}

void Workspace::tell(LogLevel level, std::string title, std::string body) {
    log.add(level, 0, body.empty() ? title : title + ": " + body);
    add_toast({.level = level, .title = std::move(title), .body = std::move(body)});
}

void Workspace::add_toast(Toast toast) {
    if (toasts.size() == most_toasts) toasts.erase(toasts.begin());
    toasts.push_back(std::move(toast));
    changed_ = true;
}

std::filesystem::path Workspace::resolve(std::string_view typed) const {
    const std::filesystem::path& base = project.empty() ? host.desktop.working_folder : project;
    const bool from_home = typed == "~" || typed.starts_with("~/");
    const std::filesystem::path full =
        from_home ? host.desktop.home / ("." + std::string(typed.substr(1))) : base / typed;
    return without_final_slash(full.lexically_normal());
}

std::string Workspace::abbreviate(const std::filesystem::path& path) const {
    if (!project.empty() && is_within(path, project)) {
        const std::string relative = path.lexically_relative(project).string();
        return relative.starts_with('~') ? "./" + relative : relative;
    }
    if (path == host.desktop.home) return "~";
    if (is_within(path, host.desktop.home)) return ("~" / path.lexically_relative(host.desktop.home)).string();
    return path.string();
}

void Workspace::begin_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    jobs.add_batch(job, batch);
    unreported_.push_back({job, batch});
    if (host.on_batch) host.on_batch(job, batch);
}

void Workspace::report(const RunningBatch& ended) {
    const Batch& batch = *ended.batch;
    const JobId root = ended.job.root_id();
    const std::string title = batch.request().title();
    const std::span<const std::size_t> failures = batch.with_status(ItemStatus::failed);
    for (const std::size_t index : failures | std::views::take(failures_logged)) {
        log.add(LogLevel::error, root, std::format("{}: {}", batch.item(index).input, batch.item(index).message));
    }
    // A watcher never finishes, so each of its rebuilds gets the toast, and only if there was something to do.
    const bool watched = ended.job.kind() == JobKind::watcher;
    const bool failed = !failures.empty() || batch.state() == State::failed;
    if (watched && !failed && batch.count(ItemStatus::done) == 0) return;
    const std::string outcome = batch.state() == State::failed ? batch.error() : batch.tally();
    log.add(failed ? LogLevel::warning : LogLevel::info, root, title + ": " + outcome);
    if (const JobEntry* entry = jobs.find(root); watched && entry != nullptr) {
        add_toast({failed ? LogLevel::error : LogLevel::info, title, outcome, entry->job});
    }
}

void Workspace::on_start(const AnyJob& /*job*/) { changed_ = true; }

void Workspace::on_step(const AnyJob& /*job*/, TimeSpan /*span*/) { changed_ = true; }

void Workspace::on_finish(const AnyJob& job) {
    changed_ = true;
    if (job.id() != job.root_id()) return;
    const JobEntry* entry = jobs.find(job.id());
    if (job.state() == State::failed) {
        log.add(entry != nullptr ? LogLevel::error : LogLevel::warning, job.id(), describe_failure(job));
    }
    if (entry == nullptr || job.state() == State::cancelled) return;
    add_toast({.level = entry->failed ? LogLevel::error : LogLevel::info,
               .title = job.name() + (entry->failed ? " failed" : " is done"),
               .body = summary_of(job, jobs.batches_of(job)),
               .job = job});
}

void Workspace::on_overrun(const AnyJob& job, const Overrun& overrun) {
    JobEntry* entry = jobs.find(job.root_id());
    if (entry != nullptr && std::exchange(entry->overrun_logged, true)) return;
    log.add(entry != nullptr ? LogLevel::warning : LogLevel::debug, job.root_id(),
            job.name() + " " + overrun.describe());
}

}  // namespace tw::ui
