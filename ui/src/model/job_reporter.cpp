#include "model/job_reporter.hpp"

#include <format>
#include <ranges>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

constexpr std::size_t failures_logged = 20;
constexpr const char* held_title = "The watch is held";

}  // namespace

bool JobReporter::update() {
    std::erase_if(unreported_, [&](const RunningBatch& running) {
        if (running.batch->state() == State::running) return false;
        report(running);
        return true;
    });
    return std::exchange(changed_, false);
}

void JobReporter::on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    unreported_.push_back({job, batch});
    std::erase_if(toasts_.all(),
                  [&](const Toast& toast) { return toast.title == held_title && toast.job.id() == job.root_id(); });
}

void JobReporter::report(const RunningBatch& ended) {
    const Batch& batch = *ended.batch;
    const JobId root = ended.job.root_id();
    const std::string title = batch.request().title();
    const std::span<const std::size_t> failures = batch.with_status(ItemStatus::failed);
    const JobEntry* entry = jobs_.find(root);
    const std::string step = entry != nullptr ? step_prefix(entry->job, batch) : "";
    for (const std::size_t index : failures | std::views::take(failures_logged)) {
        const ItemResult& item = batch.item(index);
        log_.add(LogLevel::error, root, std::format("{}{}: {}", step, item.input, item.message));
    }
    // A watcher never finishes, so each of its rebuilds gets the toast, and only if there was something to do.
    const bool watched = ended.job.kind() == JobKind::watcher;
    const bool failed = !failures.empty() || batch.state() == State::failed;
    if (watched && !failed && batch.count(ItemStatus::done) == 0) return;
    for (const BatchNote& note : batch.notes()) {
        log_.add(note.is_warning ? LogLevel::warning : LogLevel::info, root, title + ": " + note.text);
    }
    const std::string outcome = batch.state() == State::failed ? batch.error() : batch.tally();
    log_.add(failed ? LogLevel::warning : LogLevel::info, root, title + ": " + outcome);
    if (watched && entry != nullptr) {
        toasts_.add({failed ? LogLevel::error : LogLevel::info, title, outcome, entry->job});
    }
}

void JobReporter::on_notice(const AnyJob& job, const BuildNotice& notice) {
    using Kind = BuildNotice::Kind;
    if (notice.kind != Kind::held) {
        return log_.add(LogLevel::info, job.root_id(), (notice.kind == Kind::pruned ? "Pruned " : "") + notice.text);
    }
    log_.add(LogLevel::error, job.root_id(), "The watch is held: " + notice.text);
    toasts_.add({LogLevel::error, held_title, notice.text, job});
    if (JobEntry* entry = jobs_.find(job.root_id())) entry->is_held = true;
}

void JobReporter::on_finish(const AnyJob& job) {
    changed_ = true;
    if (job.id() != job.root_id()) return;
    const JobEntry* entry = jobs_.find(job.id());
    if (job.state() == State::failed) {
        log_.add(entry != nullptr ? LogLevel::error : LogLevel::warning, job.id(), failure_text(job));
    }
    if (entry != nullptr && entry->command) {
        const std::string tally = entry->command->tally();
        if (!tally.empty()) log_.add(LogLevel::info, job.id(), job.name() + ": " + tally);
        // A cancel may have come after an edit was applied.
        job.set_status(tally);
        if (entry->command->finding_count() != 0 && navigation_.selected == job) navigation_.show(Tab::results);
    }
    if (entry == nullptr || job.state() == State::cancelled) return;
    const auto batches = jobs_.batches_of(job);
    toasts_.add({.level = entry->failed                 ? LogLevel::error
                          : warning_of(batches).empty() ? LogLevel::info
                                                        : LogLevel::warning,
                 .title = job.name() + (entry->failed ? " failed" : " is done"),
                 .body = summary_of(job, batches),
                 .job = job});
}

void JobReporter::on_overrun(const AnyJob& job, const Overrun& overrun) {
    JobEntry* entry = jobs_.find(job.root_id());
    if (entry != nullptr && std::exchange(entry->overrun_logged, true)) return;
    log_.add(entry != nullptr ? LogLevel::warning : LogLevel::debug, job.root_id(),
             job.name() + " " + overrun.describe());
}

}  // namespace tw::ui
