#include "ready_queue.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tw::detail {
namespace {

/// A merge sort that merges only where the halves overlap. Jobs become ready nearly in order, which makes it linear.
void sort_by_start(std::span<Node*> jobs) {
    constexpr std::size_t few = 32;
    if (jobs.size() <= few) {
        if (!std::ranges::is_sorted(jobs, {}, &Node::id)) std::ranges::sort(jobs, {}, &Node::id);
        return;
    }
    const auto left = jobs.first(jobs.size() / 2);
    const auto right = jobs.subspan(left.size());
    sort_by_start(left);
    sort_by_start(right);
    if (left.back()->id < right.front()->id) return;
    const auto from = std::ranges::upper_bound(left, right.front()->id, {}, &Node::id);
    const auto to = std::ranges::lower_bound(right, left.back()->id, {}, &Node::id);
    std::ranges::inplace_merge(from, right.begin(), to, {}, &Node::id);
}

}  // namespace

void ReadyQueue::begin_update() {
    ++update_;
    for (; !woken_.empty(); woken_.pop()) add_to_next_pass(*woken_.top());
    may_begin_pass_ = has_later();
    if (may_begin_pass_ && cursor_ == pass_.size()) begin_pass();
}

void ReadyQueue::begin_pass() {
    if (!in_order_) sort_by_start(next_pass_);
    pass_.clear();
    std::swap(pass_, next_pass_);
    cursor_ = 0;
    last_id_ = 0;
    in_order_ = true;
    may_begin_pass_ = false;
}

Node* ReadyQueue::pop_merged() {
    for (;;) {
        if (cursor_ == pass_.size() && may_begin_pass_) begin_pass();
        const bool listed = cursor_ < pass_.size();
        if (!woken_.empty() && (!listed || woken_.top()->id < pass_[cursor_]->id)) {
            Node* job = woken_.top();
            woken_.pop();
            return job;
        }
        if (!listed) return nullptr;
        Node* job = advance();
        if (job->ready_since != update_) return job;
        add_to_next_pass(*job);  // It was queued earlier in this update, while the last pass was being finished.
    }
}

std::vector<Node*> ReadyQueue::take_all() {
    std::vector<Node*> jobs = std::exchange(next_pass_, {});
    while (Node* job = pop_listed()) jobs.push_back(job);
    for (; !woken_.empty(); woken_.pop()) jobs.push_back(woken_.top());
    return jobs;
}

}  // namespace tw::detail
