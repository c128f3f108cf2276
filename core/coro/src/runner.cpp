#include <tickwork/coro/runner.hpp>

#include <algorithm>
#include <limits>

#include "scheduler.hpp"

namespace tw {

using namespace std::chrono_literals;

Runner::Runner(RunnerOptions options) : scheduler_(std::make_unique<detail::Scheduler>(*this, std::move(options))) {}

Runner::~Runner() { scheduler_->close(); }

void Runner::admit(detail::Node& job, const JobOptions* options) { scheduler_->admit_root(job, options); }

UpdateResult Runner::update(Duration budget) { return scheduler_->update(budget); }

void Runner::sleep(const UpdateResult& last, Duration limit) {
    constexpr Duration display_period = 16ms;
    if (!last.has_work || last.next == NextUpdate::now) return;
    if (last.next == NextUpdate::next_frame) limit = std::min(limit, display_period);
    if (last.time) limit = std::min(limit, *last.time - now());
    scheduler_->inbox()->wait_until_raised(detail::to_duration(limit));
}

void Runner::run() {
    while (has_work()) sleep(update(16ms));
}

void Runner::cancel_all() { scheduler_->cancel_all(); }

bool Runner::shut_down(Duration patience) { return scheduler_->shut_down(patience); }

std::vector<AnyJob> Runner::jobs() const {
    return handles_of(scheduler_->roots(), std::numeric_limits<std::size_t>::max());
}

bool Runner::has_work() const { return scheduler_->roots().size > 0; }

TimePoint Runner::now() const { return scheduler_->now(); }

Workers& Runner::workers() const { return scheduler_->workers(); }

void Runner::add_observer(Observer& observer) { scheduler_->observers().push_back(&observer); }

void Runner::remove_observer(Observer& observer) { std::erase(scheduler_->observers(), &observer); }

}  // namespace tw
