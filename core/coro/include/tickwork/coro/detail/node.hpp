#pragma once

#include <coroutine>
#include <cstdint>
#include <source_location>
#include <string>
#include <string_view>

#include <tickwork/coro/detail/frame_pool.hpp>
#include <tickwork/coro/types.hpp>

namespace tw::detail {

class Scheduler;
struct Extras;
struct Node;

/// One coroutine on a job's await stack. Every promise is one.
struct Frame : Pooled {
    std::coroutine_handle<> handle;
    Frame* caller = nullptr;
    Node* job = nullptr;
    std::source_location where;  ///< The last await point that it reached.
};

/// Something outside the runner's queues that will wake a job. It lives in the waiting frame.
class Wait {
public:
    /// Withdraws a cancelled job from the wait. Returns false if a worker still uses its frames.
    virtual bool abandon(Node& job) noexcept = 0;
    [[nodiscard]] virtual std::string describe() const = 0;
    /// Whether someone is working for the job meanwhile, so that it counts as running.
    [[nodiscard]] virtual bool is_busy() const { return false; }
    [[nodiscard]] virtual bool is_join() const { return false; }

protected:
    ~Wait() = default;
};

/// Why a job's last step ended.
enum class Suspension : std::uint8_t { start, frame, condition, slice, wait };

/// A job: its await stack, its place in the tree, and what it has cost. Only the runner's thread touches it.
/// What every step needs comes first, to share a cache line; what most jobs never need is in `Extras`.
struct Node : Pooled {
    explicit Node(std::string_view job_name) : name(job_name) {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    virtual ~Node();

    /// Takes the value from the root frame, which has returned.
    virtual void keep_result(Frame& /*root*/) {}
    /// Whether deleting this runs a result's destructor, which may take any time.
    [[nodiscard]] virtual bool destroys_a_result() const { return false; }

    void retain() noexcept { ++references; }
    void release() noexcept {
        if (--references == 0) delete this;
    }
    [[nodiscard]] bool is_finished() const noexcept { return stage > State::cancelling; }
    [[nodiscard]] bool is_cancelling() const noexcept { return stage == State::cancelling; }
    [[nodiscard]] Extras& more();

    Frame* top = nullptr;  ///< The innermost frame, which the next step resumes.
    JobId id = 0;
    Duration busy{};
    Duration longest_step{};
    Extras* extras = nullptr;
    std::uint32_t references = 1;   ///< Handles and queue entries, and one while it is unfinished.
    std::uint32_t ready_since = 0;  ///< The number of the update in which it was last queued.
    State stage = State::queued;    ///< Never `waiting` or `paused`: those are derived.
    Suspension suspension = Suspension::start;
    Phase phase = Phase::logic;
    Priority priority = Priority::normal;
    JobKind kind = JobKind::user;
    bool paused = false;    ///< Itself or through a job above it.
    bool throwing = false;  ///< An exception is on its way from a frame to its caller.
    bool express = false;   ///< Started at high priority, so it may use the reserved worker.

    Wait* wait = nullptr;
    Scheduler* scheduler = nullptr;  ///< Not to be followed once the job has finished.
    Node* previous = nullptr;        ///< Among its live siblings.
    Node* next = nullptr;
    Duration lifetime{};  ///< The clock at its first step; once it has finished, how long it lasted.
    std::string name;
};

/// Records the exception in flight, and `frame` as a line of the await stack that it is reported with.
void record_exception(Frame& frame) noexcept;
[[noreturn]] void rethrow_recorded(Node& job);
/// Tells the watchdog of an await that didn't suspend.
void note_passed_await(Node& job) noexcept;

}  // namespace tw::detail
