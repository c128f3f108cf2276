#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>

#include <tickwork/coro/job_view.hpp>
#include <tickwork/coro/task.hpp>

namespace tw {

class Runner;

namespace detail {

template <class T>
struct NodeWithResult final : Node {
    using Node::Node;
    void keep_result(Frame& root) override { result.emplace(std::move(*static_cast<Promise<T>&>(root).value)); }
    [[nodiscard]] bool destroys_a_result() const override { return !std::is_trivially_destructible_v<T>; }
    std::optional<T> result;
};

template <class T>
using NodeFor = std::conditional_t<std::is_void_v<T>, Node, NodeWithResult<T>>;

template <class Handle, class Result>
class Join;

/// A place in the line of those who wait for a job to finish.
class JoinWait : public Wait {
public:
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] bool is_join() const override { return true; }

protected:
    ~JoinWait() = default;
    bool join(Node& job, Node* target);

private:
    Node* target_ = nullptr;
    std::list<Node*>::iterator place_;
};

}  // namespace detail

/// Controls a job, whatever its result. Dropping the handle leaves the job running.
/// Every command is safe at any time on the runner's thread, and does nothing on an empty or finished handle.
/// On any other thread, it throws `std::logic_error`.
///
/// `co_await job` waits for it to finish, and throws `JobFailed` or `JobCancelled` unless it is done.
/// Cancelling a waiter leaves the job running.
class AnyJob : public JobView {
public:
    using JobView::JobView;

    /// Marks the job and its children and signals their stop tokens. No further step of theirs runs; a job that
    /// cancels itself runs on to its next await. The runner destroys the frames, innermost first, in a later part
    /// of an update, once no worker uses them. No exception is thrown, so no `catch` can swallow a cancel.
    /// The clean-ups of `finally` still run. Cancelling a clean-up cancels the job that it belongs to.
    void cancel() const;

    /// Holds back the job's steps and its children's. Work that is already with a worker runs to its end.
    void pause() const;
    /// Children that were paused on their own stay paused.
    void resume() const;
    /// Also sets its children's.
    void set_priority(Priority priority) const;
    /// Answers its `question()` with the index of a choice.
    void answer(std::size_t choice) const;

    void set_name(std::string name) const;
    void set_status(std::string status) const;

    /// Is signalled when the job is cancelled. Unlike the handle, it may go to any thread.
    [[nodiscard]] std::stop_token stop_token() const;
    /// The job must not have finished.
    [[nodiscard]] Runner& runner() const;

    /// Throws unless the job is done: `JobFailed`, `JobCancelled`, or `std::logic_error` if it hasn't finished.
    void result() const;

    [[nodiscard]] detail::Join<AnyJob, void> awaiter() const;

private:
    template <class, class>
    friend class detail::Join;
};

/// A job that gives a `T`. All its handles and waiters share one const result, which lives as long as any handle.
template <class T = void>
class Job : public AnyJob {
public:
    Job() = default;
    explicit Job(detail::NodeFor<T>& node) noexcept : AnyJob(node) {}

    /// Throws as `AnyJob::result` does.
    decltype(auto) result() const {
        AnyJob::result();
        if constexpr (!std::is_void_v<T>) {
            const auto* node = static_cast<const detail::NodeWithResult<T>*>(node_);
            if (node == nullptr || !node->result) throw std::logic_error("an empty job has no result");
            return *node->result;
        }
    }

    [[nodiscard]] auto awaiter() const& { return detail::Join<Job, decltype(result())>(*this); }
    /// A temporary handle may be the last one, so its waiter gets a copy.
    [[nodiscard]] auto awaiter() const&&
        requires detail::Detachable<T>
    {
        return detail::Join<Job, T>(*this);
    }
    void awaiter() const&& = delete;  // The result can't be copied, so keep the handle in a variable and await that.
};

namespace detail {

template <class Handle, class Result>
class Join final : public JoinWait {
public:
    explicit Join(Handle handle) : handle_(std::move(handle)) {}
    bool suspend(Node& job) { return join(job, handle_.node_); }
    Result resume() const { return handle_.result(); }

private:
    Handle handle_;
};

struct ThisJob {
    Node* node = nullptr;

    bool suspend(Node& job) noexcept {
        node = &job;
        return false;
    }
    [[nodiscard]] AnyJob resume() const noexcept { return AnyJob(*node); }
};

}  // namespace detail

inline detail::Join<AnyJob, void> AnyJob::awaiter() const { return detail::Join<AnyJob, void>(*this); }

/// `co_await this_job()` gives the job that runs this coroutine, without suspending.
[[nodiscard]] inline detail::ThisJob this_job() noexcept { return {}; }

/// The root job whose step or worker call this thread is in, or 0. For tagging log lines.
[[nodiscard]] JobId current_root_job() noexcept;

}  // namespace tw
