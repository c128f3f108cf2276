#include <tickwork/coro/job_view.hpp>

#include <array>

#include <tickwork/coro/ask.hpp>

#include "scheduler.hpp"

namespace tw {
namespace {

using detail::Node;
using detail::Suspension;

const std::string no_text;

const detail::Extras* extras_of(const Node* job) { return job != nullptr ? job->extras : nullptr; }

}  // namespace

std::string_view to_string(State state) {
    constexpr std::array names{"queued", "running", "waiting", "paused", "cancelling", "done", "failed", "cancelled"};
    return names[static_cast<std::size_t>(state)];
}

std::string_view to_string(Priority priority) {
    constexpr std::array names{"low", "normal", "high"};
    return names[static_cast<std::size_t>(priority)];
}

JobId JobView::id() const { return node_ != nullptr ? node_->id : 0; }
JobId JobView::root_id() const { return node_ != nullptr ? root_id_of(*node_) : 0; }
const std::string& JobView::name() const { return node_ != nullptr ? node_->name : no_text; }
const std::string& JobView::status() const { return extras_of(node_) != nullptr ? node_->extras->status : no_text; }
Phase JobView::phase() const { return node_ != nullptr ? node_->phase : Phase::logic; }
Priority JobView::priority() const { return node_ != nullptr ? node_->priority : Priority::normal; }
JobKind JobView::kind() const { return node_ != nullptr ? node_->kind : JobKind::user; }

State JobView::state() const {
    if (node_ == nullptr) return State::done;
    if (node_->stage >= State::cancelling) return node_->stage;
    if (node_->paused) return State::paused;
    if (node_->wait != nullptr) return node_->wait->is_busy() ? State::running : State::waiting;
    return node_->suspension == Suspension::condition ? State::waiting : node_->stage;
}

std::exception_ptr JobView::error() const {
    return node_ != nullptr && node_->stage == State::failed ? node_->extras->error : nullptr;
}

std::vector<AnyJob> JobView::children(std::size_t most) const {
    return extras_of(node_) != nullptr ? handles_of(node_->extras->children, most) : std::vector<AnyJob>();
}

std::size_t JobView::child_count() const { return extras_of(node_) != nullptr ? node_->extras->children.size : 0; }

std::string JobView::waiting_on() const {
    if (is_finished()) return {};
    if (node_->wait != nullptr) return node_->wait->describe();
    if (node_->is_cancelling()) {
        if (child_count() == 0) return {};
        return is_clean_up(*first_child_of(*node_)) ? "its clean-up" : "its children to stop";
    }
    if (node_->suspension == Suspension::frame) return "the next frame";
    if (node_->suspension == Suspension::condition) return "a condition";
    if (node_->suspension == Suspension::slice) return "its next slice";
    return {};
}

const Question* JobView::question() const {
    return extras_of(node_) != nullptr && node_->extras->ask != nullptr ? &node_->extras->ask->question : nullptr;
}

std::vector<AwaitPoint> JobView::await_stack(std::size_t most) const {
    if (node_ == nullptr) return {};
    if (node_->stage == State::failed) {
        const std::vector<AwaitPoint>& stack = node_->extras->error_stack;
        return {stack.data(), stack.data() + std::min(most, stack.size())};
    }
    std::vector<AwaitPoint> stack;
    for (const detail::Frame* frame = node_->top; frame != nullptr && stack.size() < most; frame = frame->caller) {
        if (!detail::is_internal(frame->where)) stack.push_back({frame->where});
    }
    return stack;
}

Duration JobView::busy_time() const {
    Duration busy{};
    if (node_ == nullptr) return busy;
    visit_tree(*node_, [&](const Node& job) {
        busy += job.busy;
        return true;
    });
    return busy;
}

Duration JobView::wall_time() const {
    if (node_ == nullptr || node_->suspension == Suspension::start) return {};
    return is_finished() ? node_->lifetime : node_->scheduler->now().time_since_epoch() - node_->lifetime;
}

Duration JobView::longest_step() const {
    Duration longest{};
    if (node_ == nullptr) return longest;
    visit_tree(*node_, [&](const Node& job) {
        longest = std::max(longest, job.longest_step);
        return true;
    });
    return longest;
}

std::optional<Overrun> JobView::overrun() const {
    return extras_of(node_) != nullptr ? node_->extras->overrun : std::nullopt;
}

}  // namespace tw
