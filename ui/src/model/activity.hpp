#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include <tickwork/coro/observer.hpp>

namespace tw::ui {

/// What the runner and its workers did in the last few seconds in which they did anything.
class Activity final : public Observer {
public:
    /// The time that one bar of the timeline stands for: a frame, at the rate of an editor that is left to work.
    static constexpr Duration slot = std::chrono::microseconds(33'333);
    static constexpr std::int64_t slots = 180;

    /// A root job's part of an update.
    struct Share {
        JobId job = 0;
        Duration time{};
    };

    struct Update {
        std::int64_t slot_number = 0;  ///< Counted from the clock's zero.
        Duration used{};
        std::array<Share, 6> shares{};  ///< Of the first jobs to step, in start order.
    };

    /// A worker's back-to-back calls for one root job.
    struct Stretch {
        JobId job = 0;
        TimeSpan span;
    };

    void on_step(const AnyJob& job, TimeSpan span) override;
    void on_update(TimeSpan span) override;
    void on_work(const AnyJob& job, std::size_t worker, TimeSpan span) override;

    /// The heaviest update of each slot in which a job stepped, oldest first.
    [[nodiscard]] const std::deque<Update>& updates() const { return updates_; }
    /// By worker, oldest first.
    [[nodiscard]] const std::vector<std::deque<Stretch>>& lanes() const { return lanes_; }
    /// The mean of `updates` over the half second before `now`.
    [[nodiscard]] Duration load(TimePoint now) const;

private:
    Update current_;
    std::deque<Update> updates_;
    std::vector<std::deque<Stretch>> lanes_;
};

}  // namespace tw::ui
