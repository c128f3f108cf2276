#pragma once

#include <cstddef>
#include <cstdint>
#include <queue>
#include <vector>

#include <tickwork/coro/detail/node.hpp>

namespace tw::detail {

/// The jobs of one phase that are ready for a step. It hands them out in passes, each in start order.
/// A pass that an update leaves unfinished goes on in the next, which may then begin another.
class ReadyQueue {
public:
    /// For a step in a later update.
    void push_later(Node& job) {
        job.ready_since = update_;
        add_to_next_pass(job);
    }

    /// For a step in this update, as soon as the start order allows.
    void push_now(Node& job) {
        job.ready_since = update_ - 1;
        woken_.push(&job);
    }

    void begin_update();

    /// The next job of this update, or null.
    Node* pop() {
        // The usual case, kept inline.
        if (woken_.empty() && cursor_ < pass_.size() && pass_[cursor_]->ready_since != update_) return advance();
        return has_due() ? pop_merged() : nullptr;
    }

    /// As `pop`, but leaves those that were pushed for now.
    Node* pop_listed() { return cursor_ < pass_.size() ? advance() : nullptr; }

    /// Whether this update could take more.
    [[nodiscard]] bool has_due() const { return cursor_ < pass_.size() || !woken_.empty() || may_begin_pass_; }
    [[nodiscard]] bool has_later() const { return !next_pass_.empty(); }

    /// Empties the queue, in no order.
    [[nodiscard]] std::vector<Node*> take_all();

private:
    struct StartedLater {
        bool operator()(const Node* a, const Node* b) const { return a->id > b->id; }
    };

    void add_to_next_pass(Node& job) {
        if (job.id < last_id_) in_order_ = false;
        last_id_ = job.id;
        next_pass_.push_back(&job);
    }

    Node* advance() {
        // With many jobs a step waits on memory, so fetch a job, and later its frame, ahead of their turn.
        if (cursor_ + 16 < pass_.size()) {
            __builtin_prefetch(pass_[cursor_ + 16]);
            __builtin_prefetch(&pass_[cursor_ + 16]->stage);
            __builtin_prefetch(pass_[cursor_ + 8]->top);
        }
        return pass_[cursor_++];
    }

    Node* pop_merged();
    void begin_pass();

    std::vector<Node*> pass_;
    std::size_t cursor_ = 0;
    std::vector<Node*> next_pass_;
    JobId last_id_ = 0;
    bool in_order_ = true;
    bool may_begin_pass_ = false;
    std::uint32_t update_ = 0;
    std::priority_queue<Node*, std::vector<Node*>, StartedLater> woken_;
};

}  // namespace tw::detail
