#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>

namespace tw::test {

/// The runner's contract, in the plainest terms. A program tells it what each job is about to do; the runner, which
/// it observes, tells it what happened. It adds a test failure wherever that is not what the contract allows.
class Model : public Observer {
public:
    enum class Blocker { frame, delay, join, worker, slice, group, clean_up, permit, room, value };
    enum class Rule { each, all, any, timeout };

    struct Block {
        Blocker on = Blocker::frame;
        TimePoint until{};  ///< A delay's end, or the earliest that a timeout may come.
        JobId target = 0;
        Rule rule = Rule::each;
        std::size_t limit = 0;      ///< For `Rule::each`.
        std::size_t unstarted = 0;  ///< For `Rule::each`.
        std::size_t permits = 0;
    };

    struct Job {
        AnyJob handle;
        JobId parent = 0;
        Block block{};
        int earliest_update = 0;
        int lenient_through = 0;  ///< A resume in mid-update may or may not come before the job's turn.
        std::optional<State> group_outcome{};
        std::optional<State> body_outcome{};
        bool is_clean_up = false;
        bool cancelled = false;
        bool paused = false;
        bool finished = false;
        int live_locals = 0;
    };

    static constexpr std::size_t permits = 3;
    static constexpr std::size_t capacity = 2;

    /// With `ample_budget`, every job that is due must step in that update, and in order.
    Model(const TimePoint& clock, bool ample_budget) : clock_(clock), ample_budget_(ample_budget) {}

    void begin_update();
    void end_update();

    // What the program does.
    void block(JobId job, Block block);
    void resumed(JobId job);
    void cancel(JobId job);
    void set_paused(JobId job, bool paused);
    void took(std::size_t count);
    void gave_back(std::size_t count) { permits_out_ -= count; }
    void sent(int value);
    void received(std::optional<int> value);
    void close() { closed_ = true; }

    [[nodiscard]] bool is_closed() const { return closed_; }
    [[nodiscard]] bool would_deadlock(JobId waiter, JobId target) const;
    [[nodiscard]] std::map<JobId, Job>& jobs() { return jobs_; }

    void on_start(const AnyJob& job) override;
    void on_step(const AnyJob& job, TimeSpan span) override;
    void on_finish(const AnyJob& job) override;

private:
    using Turn = std::pair<Phase, JobId>;

    [[nodiscard]] std::vector<JobId> live_children(JobId job) const;
    [[nodiscard]] bool is_paused(JobId job) const;
    [[nodiscard]] bool may_hold_a_worker(JobId job) const;
    [[nodiscard]] bool is_released(JobId id) const;
    [[nodiscard]] bool has_clean_up(JobId job) const;
    void expect_no_needless_waiter() const;
    void mark_cancelled(JobId job);
    void decide_group(JobId parent, State outcome);
    void predict();

    const TimePoint& clock_;
    const bool ample_budget_;
    std::map<JobId, Job> jobs_;
    int update_ = 0;
    TimePoint update_start_;
    std::set<JobId> may_step_;
    std::set<Turn> must_step_;
    std::size_t permits_out_ = 0;
    std::deque<int> values_;
    bool closed_ = false;
};

}  // namespace tw::test
