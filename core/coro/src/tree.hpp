#pragma once

#include <cstddef>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <tickwork/coro/job_view.hpp>

namespace tw::detail {

class Group;
struct Ask;
struct Meter;

/// Live jobs in start order: a runner's roots, or a job's children.
struct Siblings {
    Node* first = nullptr;
    Node* last = nullptr;
    std::size_t size = 0;

    void append(Node& job) {
        job.previous = last;
        (last != nullptr ? last->next : first) = &job;
        last = &job;
        ++size;
    }

    void remove(Node& job) {
        (job.previous != nullptr ? job.previous->next : first) = job.next;
        (job.next != nullptr ? job.next->previous : last) = job.previous;
        --size;
    }

    [[nodiscard]] std::vector<AnyJob> handles(std::size_t most) const;
};

/// The part of a job that is made on first use.
struct Extras : Pooled {
    Node* parent = nullptr;  ///< Null again once the job has finished.
    JobId root = 0;          ///< 0 for a root.
    Group* group = nullptr;
    Siblings children;
    std::list<Node*> waiters;

    std::exception_ptr error;
    std::vector<AwaitPoint> error_stack;
    std::stop_source stop{std::nostopstate};

    bool paused_itself = false;
    bool held = false;  ///< Its turn came while it was paused.
    TimePoint paused_since;
    Duration paused_for{};

    std::string key;
    std::string status;
    Ask* ask = nullptr;
    std::vector<std::shared_ptr<Meter>> meters;  ///< Outermost first.
    std::optional<Overrun> overrun;
};

inline Node* parent_of(const Node& job) { return job.extras != nullptr ? job.extras->parent : nullptr; }
inline Node* first_child_of(const Node& job) { return job.extras != nullptr ? job.extras->children.first : nullptr; }
inline JobId root_id_of(const Node& job) {
    return job.extras != nullptr && job.extras->root != 0 ? job.extras->root : job.id;
}

/// Visits `top` and the jobs below it, parents first and without recursion.
/// Where `visit` returns false, that job's children are left out.
template <class Visit>
void visit_tree(Node& top, Visit visit) {
    Node* job = &top;
    for (;;) {
        if (visit(*job) && first_child_of(*job) != nullptr) {
            job = first_child_of(*job);
            continue;
        }
        while (job != &top && job->next == nullptr) job = parent_of(*job);
        if (job == &top) return;
        job = job->next;
    }
}

/// The time on a live job's own clock, which stands still while it is paused.
[[nodiscard]] TimePoint unpaused_now(const Node& job);

}  // namespace tw::detail
