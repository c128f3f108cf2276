#include "model/job_list.hpp"

#include <algorithm>
#include <ranges>

namespace tw::ui {
namespace {

constexpr std::size_t successes_kept = 50;

bool is_root(const AnyJob& job) { return job.id() == job.root_id(); }

}  // namespace

void JobList::on_start(const AnyJob& job) {
    if (!is_root(job)) return;
    if (job.kind() == JobKind::user) {
        running_.emplace_hint(running_.end(), job.id(), job);
        list(job);
    } else {
        own_.emplace_hint(own_.end(), job.id(), job);
    }
}

void JobList::on_finish(const AnyJob& job) {
    askers_.erase(job.id());
    if (!is_root(job) || own_.erase(job.id()) != 0) return;
    running_.erase(job.id());
    JobEntry* entry = find(job.id());
    if (entry == nullptr) return;
    entry->finished = true;
    entry->failed = job.state() == State::failed || count_items(batches_of(job), ItemStatus::failed) != 0;
    ++finished_;
    ++ended_;
    if (entry->command) ++commands_ended_;
    if (entry->failed) ++failed_;
}

void JobList::on_step(const AnyJob& job, TimeSpan /*span*/) {
    if (job.question() != nullptr) {
        askers_.emplace(job.id(), job);
    } else if (!askers_.empty()) {
        askers_.erase(job.id());
    }
}

JobEntry& JobList::list(const AnyJob& job) {
    own_.erase(job.id());
    const auto place = std::ranges::lower_bound(entries_, job.id(), {}, &JobEntry::id);
    if (place != entries_.end() && place->id == job.id()) return *place;
    return *entries_.insert(place, {.id = job.id(), .job = job});
}

void JobList::add_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch) {
    JobEntry* entry = find(job.root_id());
    if (entry == nullptr) return;
    entry->is_held = false;
    std::vector<RunningBatch>& batches = entry->batches;
    std::erase_if(batches, [&](const RunningBatch& earlier) { return batch->replaces(*earlier.batch); });
    const auto comes_after = [&](const RunningBatch& other) {
        return &other.batch->build() == &batch->build() && other.batch->step() > batch->step();
    };
    batches.insert(std::ranges::find_if(batches, comes_after), {job, batch});
}

JobEntry* JobList::find(JobId root) {
    const auto place = std::ranges::lower_bound(entries_, root, {}, &JobEntry::id);
    return place != entries_.end() && place->id == root ? &*place : nullptr;
}

std::vector<std::shared_ptr<Batch>> JobList::batches_of(const AnyJob& job) {
    std::vector<std::shared_ptr<Batch>> batches;
    if (const JobEntry* entry = find(job.root_id())) {
        for (const RunningBatch& running : entry->batches) {
            if (job == entry->job || job == running.job) batches.push_back(running.batch);
        }
    }
    return batches;
}

bool JobList::has_results(const AnyJob& job) {
    const JobEntry* entry = find(job.root_id());
    const CommandResult* command = entry != nullptr ? entry->command.get() : nullptr;
    if (command != nullptr && command->finding_count() + command->note_count() + command->edits().size() != 0)
        return true;
    return !batches_of(job).empty();
}

std::optional<double> JobList::progress() const {
    double sum = 0;
    int count = 0;
    for (const auto& [id, job] : running_ | std::views::take(16)) {
        const std::optional<Progress> bar = job.progress();
        if (!bar || bar->total == 0) continue;
        sum += bar->fraction;
        ++count;
    }
    return count == 0 ? std::nullopt : std::optional(sum / count);
}

void JobList::cancel_all() const {
    // A stop callback may start a job, which would move the entries.
    std::vector<AnyJob> jobs;
    for (const JobEntry& entry : entries_) {
        if (!entry.finished) jobs.push_back(entry.job);
    }
    for (const AnyJob& job : jobs) job.cancel();
}

void JobList::clear(JobId root) {
    remove_if([&](const JobEntry& entry) { return entry.id == root; });
}

void JobList::clear_finished() {
    remove_if([](const JobEntry&) { return true; });
}

void JobList::trim() {
    // A pass visits every entry, so it waits until it can remove a fair share of them.
    const std::size_t successes = finished_ - failed_;
    if (successes < successes_kept + std::max<std::size_t>(10, entries_.size() / 8)) return;
    std::size_t surplus = successes - successes_kept;
    remove_if([&](const JobEntry& entry) {
        if (entry.failed || surplus == 0) return false;
        --surplus;
        return true;
    });
}

void JobList::remove_if(const std::function<bool(const JobEntry&)>& unwanted) {
    std::vector<std::shared_ptr<Batch>> batches;
    std::erase_if(entries_, [&](const JobEntry& entry) {
        if (!entry.finished || !unwanted(entry)) return false;
        for (const RunningBatch& running : entry.batches) batches.push_back(running.batch);
        --finished_;
        if (entry.failed) --failed_;
        return true;
    });
    if (!batches.empty()) workers_.dispose(std::move(batches));
}

std::size_t count_items(std::span<const std::shared_ptr<Batch>> batches, ItemStatus status) {
    std::size_t count = 0;
    for (const auto& batch : batches) count += batch->count(status);
    return count;
}

}  // namespace tw::ui
