#include "model/activity.hpp"

#include <algorithm>
#include <ranges>

namespace tw::ui {
namespace {

/// The editor's own jobs are all one, so that a screen of thumbnails doesn't use up the shares.
JobId owner_of(const AnyJob& job) { return job.kind() == JobKind::internal ? 0 : job.root_id(); }

}  // namespace

void Activity::on_step(const AnyJob& job, TimeSpan span) {
    const JobId owner = owner_of(job);
    for (Share& share : current_.shares) {
        if (share.job != owner && share.time != Duration::zero()) continue;
        share.job = owner;
        share.time += std::max(span.end - span.start, Duration(1));
        return;
    }
}

void Activity::on_update(TimeSpan span) {
    Update update = std::exchange(current_, {});
    if (update.shares.front().time == Duration::zero()) return;
    update.slot_number = span.end.time_since_epoch() / slot;
    update.used = span.end - span.start;
    std::ranges::sort(update.shares, {},
                      [](const Share& share) { return std::pair(share.time == Duration::zero(), share.job); });
    if (updates_.empty() || updates_.back().slot_number != update.slot_number) {
        updates_.push_back(update);
    } else if (update.used > updates_.back().used) {
        updates_.back() = update;
    }
    while (updates_.front().slot_number <= update.slot_number - slots) updates_.pop_front();
}

void Activity::on_work(const AnyJob& job, std::size_t worker, TimeSpan span) {
    constexpr Duration finest = slot / 8;
    if (worker >= lanes_.size()) lanes_.resize(worker + 1);
    std::deque<Stretch>& lane = lanes_[worker];
    // What is too fine to see joins the stretch before it, which bounds a lane however short the calls are.
    const bool joins = !lane.empty() && span.start - lane.back().span.end < finest &&
                       (lane.back().job == owner_of(job) || span.end - lane.back().span.start < finest);
    if (joins) {
        lane.back().span.end = std::max(lane.back().span.end, span.end);
    } else {
        lane.push_back({owner_of(job), span});
    }
    while (lane.front().span.end < span.end - slot * slots) lane.pop_front();
}

Duration Activity::load(TimePoint now) const {
    const std::int64_t first = now.time_since_epoch() / slot - 15;
    Duration sum{};
    int count = 0;
    for (const Update& update : updates_ | std::views::reverse) {
        if (update.slot_number < first) break;
        sum += update.used;
        ++count;
    }
    return count == 0 ? sum : sum / count;
}

}  // namespace tw::ui
