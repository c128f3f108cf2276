#pragma once

#include <cstddef>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <tickwork/coro/detail/list.hpp>
#include <tickwork/coro/job_view.hpp>

namespace tw::detail {

class Claim;
class CleanUp;
class Group;
struct Ask;
struct Meter;

/// Live jobs in start order: a runner's roots, or a job's children.
using Siblings = List<Node>;

[[nodiscard]] std::vector<AnyJob> handles_of(const Siblings& jobs, std::size_t most);

/// A clock that stands still for as long as there is any reason to.
class Stopwatch {
public:
    void stop(TimePoint now) {
        if (reasons_++ == 0) stopped_since_ = now;
    }
    void go_on(TimePoint now) {
        if (--reasons_ == 0) stopped_for_ += now - stopped_since_;
    }
    [[nodiscard]] TimePoint read(TimePoint now) const { return (reasons_ > 0 ? stopped_since_ : now) - stopped_for_; }

private:
    int reasons_ = 0;
    TimePoint stopped_since_;
    Duration stopped_for_{};
};

/// The part of a job that is made on first use.
struct Extras : Pooled {
    /// Tells its bars, which a stream may keep alive.
    ~Extras();

    Node* parent = nullptr;  ///< Null again once the job has finished.
    JobId root = 0;          ///< 0 for a root.
    Group* group = nullptr;
    Siblings children;
    std::list<Node*> waiters;
    std::vector<Claim*> claims;   ///< The permits that it holds, then the line that it waits in.
    CleanUp* clean_up = nullptr;  ///< The innermost that is armed and has not started.
    bool is_clean_up = false;     ///< Cancels pass it over.

    std::exception_ptr error;
    std::vector<AwaitPoint> error_stack;
    std::stop_source stop{std::nostopstate};

    bool paused_itself = false;
    bool held = false;  ///< Its turn came while it was paused.
    Stopwatch unpaused;
    Stopwatch working;  ///< Also stands still while it, or a job below it, waits for an answer.

    std::string key;
    std::string status;
    Ask* ask = nullptr;
    std::vector<std::shared_ptr<Meter>> meters;  ///< Outermost first.
    std::optional<Overrun> overrun;
};

inline Node* parent_of(const Node& job) { return job.extras != nullptr ? job.extras->parent : nullptr; }
inline Node* first_child_of(const Node& job) { return job.extras != nullptr ? job.extras->children.first : nullptr; }
inline bool is_clean_up(const Node& job) { return job.extras != nullptr && job.extras->is_clean_up; }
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
/// As `unpaused_now`, also without the time spent waiting for answers.
[[nodiscard]] TimePoint working_now(const Node& job);

}  // namespace tw::detail
