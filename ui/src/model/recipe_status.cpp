#include "model/recipe_status.hpp"

#include <algorithm>
#include <ranges>

namespace tw::ui {
namespace {

/// A run's flags, and where its overrides are in the file, don't change what it makes.
BatchRequest settings_in(BatchRequest request) {
    request.run = {};
    for (Override& each : request.overrides) each.line = 0;
    return request;
}

bool is_current(const BatchRequest& request, const RecipeControl& recipe) {
    const auto step = std::ranges::find(recipe.steps(), request.title(), &BatchRequest::title);
    return step != recipe.steps().end() && settings_in(*step) == settings_in(request);
}

bool has_settled(const Batch& batch, const Name& item) {
    const auto name_at = [&](std::size_t row) -> const std::string& { return batch.item(row).input; };
    const auto found =
        std::ranges::equal_range(std::views::iota(std::size_t{0}, batch.size()), item.text(), {}, name_at);
    return !found.empty() && batch.item(found.front()).status != ItemStatus::cancelled;
}

}  // namespace

RecipeStatus::RecipeStatus(JobControl& jobs, const RecipeControl& recipe) : jobs_(jobs), recipe_(recipe) {
    jobs.listen_to_batches([this](const std::shared_ptr<Batch>& batch) {
        if (batch->build().recipe != recipe_.file() || batch->request().run.dry_run) return;
        running_.push_back(batch);
        // What it would find is about to be out of date, and the build has a use for the workers.
        stop();
    });
}

void RecipeStatus::stop() {
    follower_.cancel();
    publisher_.cancel();
    follower_ = {};
}

void RecipeStatus::update() {
    if (std::exchange(revision_, recipe_.revision()) != revision_) {
        stop();
        drop_other_settings();
    }
    std::erase_if(running_, [this](const std::shared_ptr<const Batch>& batch) {
        if (batch->state() == State::running) return false;
        steps_.erase(batch->request().title());
        jobs_.chore("Note a step's failures", "Can't note a step's failures",
                    [this, batch] { return note_failures(batch); });
        return true;
    });
}

void RecipeStatus::drop_other_settings() {
    std::erase_if(steps_, [&](const auto& entry) { return !is_current(entry.second->request, recipe_); });
    std::erase_if(failures_, [&](const auto& entry) { return !is_current(entry.second.request, recipe_); });
    if (recipe_.steps().empty()) status_.reset();
}

void RecipeStatus::end_frame() {
    if (!std::exchange(is_wanted_, false)) return stop();
    if (follower_ || !running_.empty() || recipe_.steps().empty()) return;
    follower_ = jobs_.chore("Check the recipe", "Can't check the recipe", [this]() -> Task<> {
        (co_await this_job()).set_priority(Priority::normal);
        co_await jobs_.engine().follow(recipe_.request(), [this](std::shared_ptr<const BuildStatus> status) {
            publisher_.cancel();
            publisher_ = jobs_.chore("Show the recipe's status", "Can't check the recipe",
                                     [this, status = std::move(status)] { return publish(status); });
        });
    });
}

Task<> RecipeStatus::note_failures(std::shared_ptr<const Batch> batch) {
    const Permit turn = co_await turn_.acquire();
    const std::string title = batch->request().title();
    Failures failures = std::exchange(failures_[title], {});
    failures.request = batch->request();
    failures.error = batch->error();
    for (auto entry = failures.items.begin(); entry != failures.items.end(); co_await slice())
        entry = has_settled(*batch, entry->first) ? failures.items.erase(entry) : std::next(entry);
    for (const std::size_t row : batch->with_status(ItemStatus::failed)) {
        failures.items[batch->item(row).input] = batch->item(row).message;
        co_await slice();
    }
    failures_[title] = std::move(failures);
    drop_other_settings();
}

/// An item that has gone, or that another program has built since, no longer counts as failed.
Task<> RecipeStatus::publish(std::shared_ptr<const BuildStatus> status) {
    const Permit turn = co_await turn_.acquire();
    for (const StepStatus& step : status->steps) {
        const std::string title = step.request.title();
        std::optional<Name> last;
        // The recipe may change between slices, and take the failures with it.
        for (auto known = failures_.find(title); known != failures_.end(); known = failures_.find(title)) {
            if (step.error.empty() && step.count(Freshness::stale) == 0) known->second.error.clear();
            auto& items = known->second.items;
            const auto next = last ? items.upper_bound(*last) : items.begin();
            if (next == items.end()) break;
            last = next->first;
            const ItemState* item = step.item_named(*last);
            if (item == nullptr || (item->freshness != Freshness::stale && item->freshness != Freshness::checked))
                items.erase(next);
            co_await slice();
        }
    }
    steps_.clear();
    for (const StepStatus& step : status->steps) {
        if (is_current(step.request, recipe_)) steps_[step.request.title()] = &step;
    }
    status_ = std::move(status);
}

const StepStatus* RecipeStatus::status_of(const std::string& title) const {
    const auto found = steps_.find(title);
    return found == steps_.end() ? nullptr : found->second;
}

std::span<const std::string> RecipeStatus::sources_of(const std::string& title) const {
    if (!status_) return {};
    const auto step =
        std::ranges::find(status_->steps, title, [](const StepStatus& each) { return each.request.name; });
    return step == status_->steps.end() ? std::span<const std::string>() : step->sources;
}

const RecipeStatus::Failures* RecipeStatus::failures_of(const std::string& title) const {
    const auto found = failures_.find(title);
    return found == failures_.end() ? nullptr : &found->second;
}

const Batch* RecipeStatus::running_batch_of(const std::string& title) const {
    const auto found = std::ranges::find_if(running_, [&](const auto& batch) {
        return batch->request().title() == title && batch->build().profile == recipe_.profile();
    });
    return found == running_.end() ? nullptr : found->get();
}

}  // namespace tw::ui
