#include "model/job_control.hpp"

#include <map>
#include <ranges>

namespace tw::ui {
namespace {

BuildRequest retry_of(const BuildRequest& build, std::vector<StepChoice> failures) {
    BuildRequest retry = build;
    retry.chosen = std::move(failures);
    // A step that was run alone stays alone.
    retry.with_readers = build.chosen.empty() || build.with_readers;
    return retry;
}

}  // namespace

JobControl::JobControl(Runner& runner, const Registry& tools, const ShellOptions& host, LogBook& log, Toasts& toasts,
                       Navigation& navigation)
    : runner_(runner),
      host_(host),
      toasts_(toasts),
      navigation_(navigation),
      list_(runner.workers()),
      reporter_(list_, log, toasts, navigation),
      engine_(runner, {.on_batch = std::bind_front(&JobControl::begin_batch, this),
                       .on_notice = std::bind_front(&JobControl::hear_notice, this),
                       .tools = &tools,
                       .load_tools = host.scripts != nullptr ? std::bind_front(&Scripts::load, host.scripts)
                                                             : decltype(EngineOptions::load_tools)(),
                       .on_command = std::bind_front(&JobControl::begin_command, this),
                       .on_edit = std::bind_front(&JobControl::offer_review, this),
                       .on_reveal = [this](const std::filesystem::path& path) { navigation_.reveal(path); }}),
      chores_(runner) {
    for (const AnyJob& job : runner.jobs()) list_.on_start(job);
    runner.add_observer(list_);
    runner.add_observer(activity_);
    runner.add_observer(reporter_);
}

JobControl::~JobControl() {
    runner_.cancel_all();
    runner_.remove_observer(reporter_);
    runner_.remove_observer(activity_);
    runner_.remove_observer(list_);
}

bool JobControl::update() {
    std::erase_if(reviews_, [](const Review& review) {
        return review.job.question() == nullptr || review.edit->state != ProposedEdit::State::pending ||
               review.edit->edit.expired();
    });
    return reporter_.update();
}

AnyJob JobControl::start(const JobOptions& options, const std::function<Task<>()>& body) {
    AnyJob job = runner_.start(options, body);
    if (options.kind == JobKind::user) list_.list(job).restart = [this, options, body] { start(options, body); };
    list_.list(job);
    navigation_.reveal(job);
    return job;
}

void JobControl::run(const BatchRequest& request) {
    build(request.title(), {{.steps = {request}, .run = request.run}});
}

void JobControl::build(const std::string& name, const std::vector<BuildRequest>& builds) {
    start({.name = name}, [this, builds]() -> Task<> {
        for (const BuildRequest& request : builds) co_await engine_.build(request);
    });
}

bool JobControl::can_run_again(const AnyJob& job) {
    const JobEntry* entry = list_.find(job.id());
    return entry != nullptr && entry->finished && (entry->restart || !entry->batches.empty());
}

void JobControl::run_again(const AnyJob& job) {
    if (!can_run_again(job)) return;
    // Starting a job moves the entries, so this must be a copy.
    if (const std::function<void()> restart = list_.find(job.id())->restart) return restart();
    std::vector<BuildRequest> builds;
    const BuildRequest* last = nullptr;
    for (const auto& batch : list_.batches_of(job)) {
        if (std::exchange(last, &batch->build()) != &batch->build()) builds.push_back(batch->build());
    }
    build(job.name(), builds);
}

void JobControl::retry_failed(const AnyJob& job) {
    std::vector<BuildRequest> builds;
    const BuildRequest* last = nullptr;
    for (const auto& batch : list_.batches_of(job)) {
        if (batch->count(ItemStatus::failed) == 0) continue;
        if (std::exchange(last, &batch->build()) != &batch->build()) builds.push_back(retry_of(batch->build(), {}));
        StepChoice& choice = builds.back().chosen.emplace_back(batch->request().title());
        for (const std::size_t index : batch->with_status(ItemStatus::failed))
            choice.items.emplace_back(batch->item(index).input);
    }
    if (builds.empty() || job.state() == State::failed) return run_again(job);
    build(job.name(), builds);
}

void JobControl::retry_item(const Batch& batch, std::size_t index) {
    const std::string title = batch.request().title();
    build(title, {retry_of(batch.build(), {{title, {batch.item(index).input}}})});
}

void JobControl::clear(const AnyJob& job) {
    if (navigation_.selected.root_id() == job.id()) navigation_.selected = {};
    list_.clear(job.id());
}

void JobControl::clear_finished() {
    if (navigation_.selected.is_finished()) navigation_.selected = {};
    list_.clear_finished();
}

std::filesystem::path JobControl::output_folder(const AnyJob& job) {
    std::filesystem::path shared;
    for (const auto& batch : list_.batches_of(job)) {
        const BatchRequest& request = batch->request();
        if (request.output.empty() || request.run.dry_run) continue;
        const std::filesystem::path output = tidy(host_.desktop.working_folder / request.output);
        if (shared.empty()) shared = output;
        while (shared.has_relative_path() && !is_within(output, shared)) shared = shared.parent_path();
    }
    return shared;
}

AnyJob JobControl::chore(std::string name, std::string failure, std::function<Task<>()> body) {
    const JobOptions options{.name = std::move(name), .priority = Priority::high, .kind = JobKind::internal};
    return chores_.start(options, [this, failure = std::move(failure), body = std::move(body)]() -> Task<> {
        try {
            co_await body();
        } catch (const std::exception& error) {
            toasts_.tell(LogLevel::error, failure, error.what());
        }
    });
}

void JobControl::show_folder(const std::filesystem::path& folder) {
    chore("Show a folder", "Can't show the folder", [this, folder] { return host_.desktop.open_outside(folder); });
}

void JobControl::open_outside(const std::filesystem::path& path) {
    chore("Open a file", "Can't open the file", [this, path] { return host_.desktop.open_outside(path); });
}

void JobControl::begin_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    list_.add_batch(job, batch);
    reporter_.on_batch(job, batch);
    if (batch_listener_) batch_listener_(batch);
    if (host_.listeners.on_batch) host_.listeners.on_batch(job, batch);
}

void JobControl::hear_notice(const AnyJob& job, const BuildNotice& notice) {
    reporter_.on_notice(job, notice);
    if (host_.listeners.on_notice) host_.listeners.on_notice(job, notice);
}

void JobControl::begin_command(const AnyJob& job, const std::shared_ptr<const CommandResult>& result) {
    if (JobEntry* entry = list_.find(job.root_id())) entry->command = result;
    if (host_.listeners.on_command) host_.listeners.on_command(job, result);
}

Task<> JobControl::offer_review(AnyJob job, std::shared_ptr<const ProposedEdit> edit) {
    const JobEntry* entry = list_.find(job.root_id());
    if (entry != nullptr && entry->command && (entry->command->request().yes || entry->command->request().dry_run))
        co_return;
    // The user may have gone on to other work, and then the review must not jump in front of it.
    if (navigation_.selected.root_id() == job.root_id()) {
        navigation_.show(Tab::review);
    } else {
        toasts_.add({LogLevel::warning, "An edit waits for your review", edit->title, job});
    }
    reviews_.push_back({std::move(job), std::move(edit)});
}

}  // namespace tw::ui
