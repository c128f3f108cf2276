#include "model.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace tw::test {
namespace {

/// The model doesn't predict the step in which such a wait ends.
bool ends_at_any_time(Model::Blocker on) {
    using enum Model::Blocker;
    return on == worker || on == slice || on == permit || on == room || on == value;
}

}  // namespace

std::vector<JobId> Model::live_children(JobId job) const {
    std::vector<JobId> children;
    for (const auto& [id, other] : jobs_) {
        if (other.parent == job && !other.finished) children.push_back(id);
    }
    return children;
}

bool Model::is_paused(JobId job) const {
    return job != 0 && !jobs_.at(job).cancelled && (jobs_.at(job).paused || is_paused(jobs_.at(job).parent));
}

bool Model::has_clean_up(JobId job) const {
    return std::ranges::any_of(live_children(job),
                               [&](JobId child) { return jobs_.at(child).is_clean_up || has_clean_up(child); });
}

bool Model::may_hold_a_worker(JobId job) const {
    return jobs_.at(job).block.on == Blocker::worker ||
           std::ranges::any_of(live_children(job), [&](JobId child) { return may_hold_a_worker(child); });
}

bool Model::would_deadlock(JobId waiter, JobId target) const {
    if (waiter == target) return true;
    const Job& job = jobs_.at(target);
    if (job.finished) return false;
    if (job.block.on == Blocker::join && !job.cancelled) return would_deadlock(waiter, job.block.target);
    return std::ranges::any_of(live_children(target), [&](JobId child) { return would_deadlock(waiter, child); });
}

/// Whether what the job waits for is known to have happened.
bool Model::is_released(JobId id) const {
    const Job& job = jobs_.at(id);
    const Block& block = job.block;
    switch (block.on) {
        case Blocker::frame:
            return update_ >= job.earliest_update;
        case Blocker::delay:
            return update_ >= job.earliest_update && update_start_ >= block.until;
        case Blocker::join:
            return jobs_.at(block.target).finished;
        case Blocker::group:
            return live_children(id).size() < (block.unstarted > 0 ? block.limit : 1);
        case Blocker::clean_up:
            return live_children(id).empty();
        default:
            return false;
    }
}

void Model::predict() {
    may_step_.clear();
    must_step_.clear();
    for (const auto& [id, job] : jobs_) {
        if (job.finished || job.cancelled || is_paused(id)) continue;
        const Block& block = job.block;
        const bool timed_out = block.rule == Rule::timeout && update_start_ >= block.until;
        // for_each slices between items, so its own steps may come at any time.
        const bool slices = block.on == Blocker::slice || (block.on == Blocker::group && block.rule == Rule::each);
        const bool released = is_released(id);
        if (released || timed_out || slices || ends_at_any_time(block.on)) may_step_.insert(id);
        const bool certain = !slices || block.unstarted == 0;
        if (released && certain && update_ > job.lenient_through) must_step_.insert({job.handle.phase(), id});
    }
}

void Model::begin_update() {
    ++update_;
    update_start_ = clock_;
    predict();
}

void Model::end_update() {
    if (!ample_budget_) return;
    EXPECT_THAT(must_step_, testing::IsEmpty()) << "were due in update " << update_;
    for (const auto& [id, job] : jobs_) {
        EXPECT_FALSE(job.cancelled && !job.finished && !may_hold_a_worker(id) && !has_clean_up(id))
            << id << " outlived its cancel";
    }
    expect_no_needless_waiter();
}

void Model::block(JobId job, Block block) {
    jobs_.at(job).block = block;
    jobs_.at(job).earliest_update = update_ + 1;
    jobs_.at(job).group_outcome.reset();
}

void Model::resumed(JobId id) {
    Job& job = jobs_.at(id);
    EXPECT_FALSE(job.cancelled) << id << " got past an await after its cancel";
    if (job.group_outcome) job.block.unstarted = 0;
    if (!ends_at_any_time(job.block.on)) {
        EXPECT_TRUE(is_released(id)) << id << " resumed early";
        EXPECT_EQ(job.block.unstarted, 0) << id << " left items out";
    }
    job.block = {};
}

void Model::cancel(JobId id) {
    while (jobs_.at(id).is_clean_up) id = jobs_.at(id).parent;
    mark_cancelled(id);
}

void Model::mark_cancelled(JobId id) {
    Job& job = jobs_.at(id);
    if (job.finished || job.cancelled) return;
    if (job.is_clean_up) {
        set_paused(id, true);  // For the leniency: it may have had a pause from above.
        return set_paused(id, false);
    }
    job.cancelled = true;
    for (const JobId child : live_children(id)) mark_cancelled(child);
}

void Model::took(std::size_t count) {
    permits_out_ += count;
    EXPECT_LE(permits_out_, permits) << "a permit was given twice";
}

void Model::sent(int value) {
    EXPECT_FALSE(closed_);
    values_.push_back(value);
    EXPECT_LE(values_.size(), capacity);
}

void Model::received(std::optional<int> value) {
    if (values_.empty()) {
        EXPECT_TRUE(closed_ && !value) << "a value was given twice";
        return;
    }
    EXPECT_EQ(value, values_.front()) << "a value was lost";
    values_.pop_front();
}

void Model::expect_no_needless_waiter() const {
    std::size_t most_permits = 0;
    for (const auto& [id, job] : jobs_) {
        if (job.finished || job.cancelled || is_paused(id)) continue;
        const Blocker on = job.block.on;
        if (on == Blocker::permit) most_permits = std::max(most_permits, job.block.permits);
        if (closed_ && update_ <= job.lenient_through) continue;
        EXPECT_FALSE(on == Blocker::room && (closed_ || values_.size() < capacity)) << id << " could have sent";
        EXPECT_FALSE(on == Blocker::value && (closed_ || !values_.empty())) << id << " could have received";
    }
    EXPECT_TRUE(most_permits == 0 || permits_out_ + most_permits > permits) << "a permit was lost";
}

void Model::set_paused(JobId id, bool paused) {
    Job& job = jobs_.at(id);
    if (job.finished || job.paused == paused) return;
    job.paused = paused;
    for (auto& [other_id, other] : jobs_) {
        if (other.handle.root_id() == job.handle.root_id()) other.lenient_through = update_;
    }
}

void Model::on_start(const AnyJob& job) {
    Job& started = jobs_[job.id()] = {.handle = job, .earliest_update = update_ + 1};
    for (auto& [id, parent] : jobs_) {
        if (std::ranges::count(parent.handle.children(), job) == 0) continue;
        started.parent = id;
        started.earliest_update = update_;
        EXPECT_EQ(job.phase(), parent.handle.phase());
        started.is_clean_up = job.name() == "Clean-up";
        if (started.is_clean_up) parent.block = {.on = Blocker::clean_up};
        if (started.is_clean_up || parent.block.rule != Rule::each) continue;
        --parent.block.unstarted;
        EXPECT_LE(live_children(id).size(), parent.block.limit);
        EXPECT_FALSE(parent.group_outcome) << id << " started an item after a failure";
    }
    if (started.is_clean_up && jobs_.at(started.parent).cancelled)
        predict();  // After a cancel it starts between steps.
}

void Model::on_step(const AnyJob& job, TimeSpan /*span*/) {
    EXPECT_TRUE(may_step_.contains(job.id())) << job.id() << " stepped in update " << update_ << " but was not due";
    if (ample_budget_ && !must_step_.empty()) {
        EXPECT_GE(*must_step_.begin(), Turn(job.phase(), job.id())) << "stepped out of order";
    }
    // The step in which a timeout strikes is the runner's own, so it shows only in the child.
    const Job& stepped = jobs_.at(job.id());
    if (stepped.block.rule == Rule::timeout && stepped.earliest_update <= update_) {
        for (const JobId child : live_children(job.id())) {
            if (jobs_.at(child).handle.state() == State::cancelling) decide_group(job.id(), State::failed);
        }
    }
    predict();
}

void Model::decide_group(JobId parent, State outcome) {
    if (jobs_.at(parent).group_outcome) return;
    jobs_.at(parent).group_outcome = outcome;
    for (const JobId child : live_children(parent)) cancel(child);
}

void Model::on_finish(const AnyJob& job) {
    Job& ended = jobs_.at(job.id());
    EXPECT_FALSE(ended.finished);
    ended.finished = true;
    const State state = job.state();
    EXPECT_EQ(state, ended.cancelled ? State::cancelled : ended.body_outcome) << "for " << job.id();
    EXPECT_EQ(ended.live_locals, 0) << job.id() << " finished before its destructors had run";
    EXPECT_THAT(live_children(job.id()), testing::IsEmpty()) << "outlived " << job.id();

    if (ended.parent != 0 && !ended.is_clean_up) {
        const Rule rule = jobs_.at(ended.parent).block.rule;
        const bool needs_all = rule == Rule::all || rule == Rule::timeout;
        if (state == State::failed || (state == State::cancelled && needs_all)) {
            decide_group(ended.parent, State::failed);
        } else if (state == State::done && rule == Rule::any) {
            decide_group(ended.parent, State::done);
        }
    }
    predict();
}

}  // namespace tw::test
