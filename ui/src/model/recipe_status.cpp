#include "model/recipe_status.hpp"

#include <algorithm>
#include <ranges>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/previews.hpp>

namespace tw::ui {
namespace {

constexpr std::size_t most_failures_kept = 256;

/// A step's name, a run's flags, and where its overrides are in the file, don't change what it makes.
bool has_same_settings(const BatchRequest& one, const BatchRequest& other) {
    const auto settings_in = [](BatchRequest request) {
        request.name.clear();
        request.run = {};
        for (Override& each : request.overrides) each.line = 0;
        return request;
    };
    return one.output == other.output && one.input == other.input && settings_in(one) == settings_in(other);
}

bool has_settled(const Batch& batch, const Name& item) {
    const auto name_at = [&](std::size_t row) -> const std::string& { return batch.item(row).input; };
    const auto found =
        std::ranges::equal_range(std::views::iota(std::size_t{0}, batch.size()), item.text(), {}, name_at);
    return !found.empty() && batch.item(found.front()).status != ItemStatus::cancelled;
}

/// An item no longer counts as failed once it has gone, has been built by another program, or has other inputs.
Failures still_failed(const Failures& earlier, const StepStatus& step, Work& work) {
    const bool is_all_built = step.error.empty() && step.count(Freshness::stale) == 0;
    Failures left{earlier.request, is_all_built ? "" : earlier.error};
    for (const auto& [name, failure] : earlier.items) {
        work.check();
        const ItemState* item = step.item_named(name);
        if (item == nullptr || (item->freshness != Freshness::stale && item->freshness != Freshness::checked)) continue;
        const auto is_newer = [&](const Name& input) {
            return status_of(name_of(step.input_folder) / input).stamp.changed > failure.time;
        };
        if (std::ranges::none_of(item->inputs, is_newer)) left.items.emplace_hint(left.items.end(), name, failure);
    }
    return left;
}

auto find_failures(auto& all, const BatchRequest& request) {
    return std::ranges::find_if(all, [&](const auto& each) { return has_same_settings(each->request, request); });
}

}  // namespace

RecipeStatus::RecipeStatus(JobControl& jobs, const RecipeControl& recipe) : jobs_(jobs), recipe_(recipe) {
    jobs.listen_to_batches([this](const std::shared_ptr<Batch>& batch) {
        if (batch->build().recipe != recipe_.file() || batch->request().run.dry_run) return;
        running_.push_back(batch);
        gathered_revision_.reset();
    });
}

void RecipeStatus::stop() {
    publisher_.cancel();
    std::exchange(follower_, {}).cancel();
}

void RecipeStatus::update() {
    const auto has_ended = [this](const std::shared_ptr<const Batch>& batch) {
        if (batch->state() == State::running) return false;
        if (std::ranges::count(built_since_, batch->request().name) == 0) built_since_.push_back(batch->request().name);
        jobs_.chore("Note a step's failures", "Can't note a step's failures",
                    [this, batch] { return note_failures(batch); });
        return true;
    };
    if (std::erase_if(running_, has_ended) == 0 && revision_ == recipe_.revision()) return;
    revision_ = recipe_.revision();
    stop();
    is_look_due_ = true;
    gathered_revision_.reset();
    if (recipe_.steps().empty()) status_.reset();
}

void RecipeStatus::end_frame() {
    is_look_due_ = is_look_due_ || !is_wanted_;
    // A build has a use for the workers, so meanwhile it looks only after each step.
    if (!std::exchange(is_wanted_, false) || (!running_.empty() && !is_look_due_)) return stop();
    if (follower_ || recipe_.steps().empty()) return;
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
    const std::int64_t now = stamp_time();
    Failures failures{batch->request(), batch->error()};
    const auto earlier = find_failures(failures_, batch->request());
    if (earlier != failures_.end()) {
        for (const auto& [name, failure] : (*earlier)->items) {
            if (!has_settled(*batch, name)) failures.items.emplace(name, failure);
            co_await slice();
        }
    }
    for (const std::size_t row : batch->with_status(ItemStatus::failed)) {
        failures.items[batch->item(row).input] = {batch->item(row).message, now};
        co_await slice();
    }
    if (earlier != failures_.end()) failures_.erase(earlier);
    if (failures_.size() == most_failures_kept) failures_.erase(failures_.begin());
    if (!failures.items.empty() || !failures.error.empty())
        failures_.push_back(share_large(jobs_.runner().workers(), std::move(failures)));
    gathered_revision_.reset();
}

Task<> RecipeStatus::publish(std::shared_ptr<const BuildStatus> status) {
    const Permit turn = co_await turn_.acquire();
    const Workers workers = jobs_.runner().workers();
    std::vector<std::shared_ptr<const Failures>> failures = failures_;
    co_await with_work([&](Work& work) {
        for (const StepStatus& step : status->steps) {
            const auto known = find_failures(failures, step.request);
            if (known != failures.end()) *known = share_large(workers, still_failed(**known, step, work));
        }
    });
    failures_ = std::move(failures);
    status_ = std::move(status);
    status_revision_ = revision_;
    built_since_.clear();
    is_look_due_ = false;
    gathered_revision_.reset();
}

void RecipeStatus::gather() {
    const std::vector<BatchRequest>& requests = recipe_.steps();
    const auto place_of = [&](const std::string& title) {
        return static_cast<std::size_t>(std::ranges::find(requests, title, &BatchRequest::name) - requests.begin());
    };
    // A further one takes what belongs to no step.
    steps_.assign(requests.size() + 1, {});
    for (const StepStatus& status : status_ ? std::span(status_->steps) : std::span<const StepStatus>()) {
        const std::size_t place = place_of(status.request.name);
        if (place == requests.size()) continue;
        if (has_same_settings(status.request, requests[place])) steps_[place].status = &status;
        std::ranges::transform(status.sources, std::back_inserter(steps_[place].sources), place_of);
        std::erase(steps_[place].sources, requests.size());
    }
    for (const std::string& title : built_since_) steps_[place_of(title)].is_outdated = true;
    for (const auto& batch : running_) {
        if (batch->build().profile == recipe_.profile()) steps_[place_of(batch->request().name)].running = batch.get();
    }
    steps_.pop_back();
    for (std::size_t place = 0; place < requests.size(); ++place) {
        const auto known = find_failures(failures_, requests[place]);
        if (known != failures_.end()) steps_[place].failures = known->get();
    }
}

std::span<const RecipeStatus::Step> RecipeStatus::steps() {
    if (std::exchange(gathered_revision_, recipe_.revision()) != recipe_.revision()) gather();
    return steps_;
}

const StepStatus* RecipeStatus::status_of(const std::string& title) {
    const std::vector<BatchRequest>& requests = recipe_.steps();
    const auto found = std::ranges::find(requests, title, &BatchRequest::name);
    return found == requests.end() ? nullptr : steps()[found - requests.begin()].status;
}

std::span<const Name> RecipeStatus::stale_outputs() const {
    const bool is_current =
        status_ && status_revision_ == recipe_.revision() && running_.empty() && built_since_.empty();
    return is_current ? status_->stale_outputs : std::span<const Name>();
}

}  // namespace tw::ui
