#include <tickwork/coro/progress.hpp>

#include <algorithm>
#include <exception>
#include <ranges>

#include <tickwork/coro/detail/group.hpp>

#include "tree.hpp"

namespace tw {
namespace {

using detail::Meter;
using detail::Node;

/// Progress is read for every drawn row, so it looks at no more than this many jobs. The rest count as not begun.
constexpr int most_jobs_consulted = 256;

double fraction_of(const Node& job, int& allowance);

/// The sum of the live children's fractions.
double children_of(const Node& job, int& allowance) {
    double sum = 0;
    for (const Node* child = first_child_of(job); child != nullptr && allowance > 0; child = child->next) {
        sum += fraction_of(*child, --allowance);
    }
    return sum;
}

double ratio(double part, std::uint64_t whole) {
    return whole == 0 ? 0 : std::min(1.0, part / static_cast<double>(whole));
}

double fraction_of(const Node& job, int& allowance) {
    if (job.extras == nullptr) return 0;
    // What lies inside the bar at hand: as a fraction of itself, and in units where no part gives it a weight.
    double fraction = 0;
    double units = 0;
    if (const detail::Group* group = job.extras->group) {
        units = children_of(job, allowance);
        fraction = ratio(static_cast<double>(group->finished()) + units, group->expected());
    }
    for (const auto& meter : job.extras->meters | std::views::reverse) {
        if (!meter->open) continue;
        if (const std::uint64_t part = meter->part; part != Meter::no_part)
            units = fraction * static_cast<double>(part);
        fraction = ratio(static_cast<double>(meter->done) + units, meter->total);
        units = fraction;
    }
    return fraction;
}

const Meter* outermost_open_bar(const Node& job) {
    const auto& meters = job.extras->meters;
    const auto found = std::ranges::find_if(meters, [](const auto& meter) { return meter->open.load(); });
    return found != meters.end() ? found->get() : nullptr;
}

}  // namespace

detail::Extras::~Extras() {
    for (const auto& meter : meters) meter->job = nullptr;
}

Bar::Part::Part(std::shared_ptr<Meter> meter, std::uint64_t weight) : meter_(std::move(meter)), weight_(weight) {
    meter_->part = weight;
}

Bar::Part::~Part() {
    meter_->part = Meter::no_part;
    // A part that a cancel or an exception cut short has not been done.
    if (meter_->job == nullptr || meter_->job->is_cancelling() || std::uncaught_exceptions() > 0) return;
    meter_->done += weight_;
}

detail::OpenBar progress(std::uint64_t total, std::string units) {
    auto meter = std::make_shared<Meter>();
    meter->total = total;
    meter->units = std::move(units);
    return detail::OpenBar(std::move(meter));
}

detail::OpenBar::~OpenBar() {
    if (check_.job_at_await() == nullptr || meter_->open) return;
    check_.warn("keep the bar, or it closes at once: auto bar = co_await tw::progress(total);");
}

bool detail::OpenBar::suspend(Node& job) {
    check_.begin(job);
    auto& meters = job.more().meters;
    std::erase_if(meters, [](const auto& other) { return !other->open; });
    meter_->job = &job;
    meter_->opened = working_now(job);
    meters.push_back(meter_);
    return false;
}

std::optional<Progress> JobView::progress() const {
    if (node_ == nullptr || node_->extras == nullptr) return std::nullopt;
    const detail::Extras& extras = *node_->extras;
    if (is_finished()) {
        if (extras.meters.empty()) return std::nullopt;
        const Meter& last = *extras.meters.front();
        return Progress{last.done, last.total, last.units, ratio(static_cast<double>(last.done), last.total)};
    }
    int allowance = most_jobs_consulted;
    const double fraction = fraction_of(*node_, allowance);
    if (const Meter* bar = outermost_open_bar(*node_)) return Progress{bar->done, bar->total, bar->units, fraction};
    if (extras.group != nullptr) return Progress{extras.group->finished(), extras.group->expected(), {}, fraction};
    return std::nullopt;
}

std::optional<Duration> JobView::time_left() const {
    if (is_finished() || node_->is_cancelling() || node_->extras == nullptr) return std::nullopt;
    const Meter* bar = outermost_open_bar(*node_);
    int allowance = most_jobs_consulted;
    const double fraction = fraction_of(*node_, allowance);
    if (bar == nullptr || fraction == 0) return std::nullopt;
    return detail::to_duration((working_now(*node_) - bar->opened) * (1 - fraction) / fraction);
}

}  // namespace tw
