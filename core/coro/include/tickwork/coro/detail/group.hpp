#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <tickwork/coro/job.hpp>
#include <tickwork/coro/waits.hpp>

namespace tw::detail {

/// The children of one job, and the rule that decides their fate. It lives in a frame of that job.
/// A cancel destroys children before their parent; on any other path, await `finish()` before the group dies.
class Group final : public Wait {
public:
    enum class Rule {
        each,  ///< A cancelled child is skipped.
        all,   ///< A cancelled child fails the group.
        any,   ///< The first child to be done cancels the rest.
    };

    struct Vacancy {
        Group& group;
        std::size_t fewer_than;
        std::optional<TimePoint> deadline;

        bool suspend(Node& /*job*/) const { return group.wait_for(fewer_than, deadline); }
        void resume() const noexcept {}
    };

    /// `expected` is how many children there will be in all, or 0 if that is unknown.
    Group(Node& parent, Rule rule, std::size_t expected);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();

    /// Starts a child, whose first step comes in this update. If `result` is given, its value goes there.
    template <class T>
    void spawn(std::string_view name, Task<T> task, Slot<T>* result = nullptr) {
        Node& child = *new Node(name);
        child.top = deliver(std::move(task), result).release();
        admit(child);
    }

    /// Waits until fewer than `limit` children are live.
    [[nodiscard]] Vacancy vacancy(std::size_t limit) { return {*this, limit, std::nullopt}; }
    /// Waits until every child is gone, and throws the group's failure.
    Task<> finish();
    /// As `finish`, but fails the group with `Timeout` after `limit` of unpaused time.
    Task<> finish_within(Duration limit);

    /// Cancels the children. Only the first failure counts.
    void fail(std::exception_ptr error);
    [[nodiscard]] bool is_decided() const { return error_ != nullptr || has_winner_; }

    // For the runner.
    void on_child_finished(Node& child);
    [[nodiscard]] std::size_t finished() const { return finished_; }
    [[nodiscard]] std::size_t expected() const { return expected_; }
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] bool is_busy() const override;

private:
    template <class T>
    static Task<> deliver(Task<T> task, Slot<T>* result) {
        if constexpr (std::is_void_v<T>) {
            co_await task;
            if (result != nullptr) result->emplace();
        } else {
            auto value = co_await task;
            if (result != nullptr) result->emplace(std::move(value));
        }
    }

    void admit(Node& child);
    bool wait_for(std::size_t fewer_than, std::optional<TimePoint> deadline);
    void cancel_children();
    [[nodiscard]] std::size_t live() const;

    Node& parent_;
    Rule rule_;
    std::size_t expected_;
    std::size_t finished_ = 0;
    std::size_t wake_below_ = 0;
    std::optional<Timers::iterator> timer_;
    bool has_winner_ = false;
    std::exception_ptr error_;
};

/// Gives the awaiting job's node.
struct ThisNode : ThisJob {
    [[nodiscard]] Node& resume() const noexcept { return *node; }
};

}  // namespace tw::detail
