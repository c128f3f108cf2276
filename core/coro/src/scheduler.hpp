#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include <tickwork/coro/observer.hpp>
#include <tickwork/coro/runner.hpp>
#include <tickwork/coro/waits.hpp>
#include <tickwork/coro/workers.hpp>

#include "blame.hpp"
#include "inbox.hpp"
#include "pool.hpp"
#include "ready_queue.hpp"
#include "timekeeper.hpp"
#include "tree.hpp"
#include "watchdog.hpp"

namespace tw::detail {

/// The inside of a `Runner`. update.cpp has the order of an update; lifecycle.cpp has a job's start and end.
///
/// Between steps, a live job is in one place: a ready queue, the slicers' rotation, a `Wait`, or held by a pause.
/// A queue entry keeps a reference to its job and is never taken out early: a cancelled or paused job is passed over
/// when its turn comes.
class Scheduler {
public:
    Scheduler(Runner& runner, RunnerOptions options);

    UpdateResult update(Duration budget);
    /// Whether the running job should give way. It is also where a slicer's overrun is noticed.
    [[nodiscard]] bool is_share_spent(Node& job);

    /// Takes over a new job, whose `top` is its root frame, or null for an empty task.
    void admit_root(Node& job, const JobOptions* options);
    void admit_child(Node& job, Node& parent);
    void cancel(Node& job);
    void cancel_all();
    void set_paused(Node& job, bool paused);
    void rename(Node& job, std::string name);
    bool shut_down(Duration patience);
    /// Shuts down, and waits until every job and worker is gone.
    void close();
    [[nodiscard]] bool is_shutting_down() const { return shut_down_by_.has_value(); }

    /// Throws unless this is the thread of the last update, or there has been none.
    void check_thread(const char* call) const {
        if (!is_own_thread()) refuse_thread(call);
    }
    void warn(JobId root, const std::string& message) const;
    [[nodiscard]] Watchdog* watchdog() const { return watchdog_.get(); }

    /// These end a job's `Wait`.
    void wake_next_update(Node& job);
    void wake_now(Node& job);

    [[nodiscard]] Timers::iterator add_timer(TimePoint time, Node& job) {
        return timers_.emplace_hint(timers_.end(), time, &job);
    }
    void remove_timer(Timers::iterator timer) { timers_.erase(timer); }
    void send_to_worker(Chore& chore);

    template <class Event, class... Facts>
    void tell(Event event, Node& job, const Facts&... facts) {
        for (Observer* observer : observers_) (observer->*event)(AnyJob(job), facts...);
    }
    [[nodiscard]] std::vector<Observer*>& observers() { return observers_; }
    [[nodiscard]] bool is_observed() const { return !observers_.empty(); }

    [[nodiscard]] TimePoint now() { return updating_ ? clock_.read() : clock_.synchronise(); }
    [[nodiscard]] Runner& runner() const { return runner_; }
    [[nodiscard]] const RunnerOptions& options() const { return options_; }
    [[nodiscard]] const Siblings& roots() const { return roots_; }
    [[nodiscard]] const std::shared_ptr<Inbox>& inbox() const { return inbox_; }
    [[nodiscard]] Workers& workers() { return workers_; }

private:
    // update.cpp
    void run_resources();
    void run_logic(bool at_least_one);
    void run_slicers();
    [[nodiscard]] Node* pop_logic();
    bool take_turn(Node& job, Duration share);
    template <bool Watched>
    void step(Node& job, Duration share);
    void hold(Node& job);
    void blame(Node& job);
    void flush_outbox();
    [[nodiscard]] UpdateResult outlook() const;
    [[nodiscard]] bool has_budget() const { return clock_.last() < deadline_; }
    [[nodiscard]] ReadyQueue& queue_of(const Node& job) { return ready_[static_cast<std::size_t>(job.phase)]; }

    // lifecycle.cpp
    [[nodiscard]] bool is_own_thread() const {
        const std::thread::id owner = owner_.load(std::memory_order_relaxed);
        return owner == std::thread::id() || owner == std::this_thread::get_id();
    }
    [[noreturn]] static void refuse_thread(const char* call);
    void enqueue(Node& job);
    void request_update();
    void condemn_if_free(Node& job);
    void reap_one();
    void unwind_to_clean_up(Node& job);
    void close_root_frame(Node& job, Frame& root);
    void finish(Node& job);
    void release_dependants(Node& job);
    void report_failure(Node& job);

    // shut_down.cpp
    bool cut_off_clean_ups();

    Runner& runner_;
    const RunnerOptions options_;
    Timekeeper clock_;
    const std::shared_ptr<Inbox> inbox_;
    const std::shared_ptr<Pool> pool_;
    Workers workers_;
    std::vector<Observer*> observers_;
    std::unique_ptr<Watchdog> watchdog_;
    std::atomic<std::thread::id> owner_;

    JobId last_id_ = 0;
    Siblings roots_;
    std::unordered_map<std::string, Node*> keys_;
    std::array<ReadyQueue, 2> ready_;
    std::deque<Node*> slicers_;
    std::deque<Node*> condemned_;  ///< Cancelled jobs whose frames may now be destroyed.
    Timers timers_;

    // Worker calls gather here, because handing them over one by one costs more than a step.
    Chain<Chore> outbox_;
    std::size_t outbox_size_ = 0;
    bool outbox_express_ = false;

    bool updating_ = false;
    std::optional<TimePoint> shut_down_by_;
    bool update_requested_ = false;  ///< Something was queued in this update that shouldn't wait for a display period.
    std::exception_ptr report_error_;  ///< What the host's `report_failure` threw in this update.
    TimePoint deadline_;
    Duration overrun_limit_{};
    TimePoint share_end_;
    Trail trail_;
    std::source_location resumed_from_;  ///< The running frame's last await point at which the trail was noted.
};

}  // namespace tw::detail
