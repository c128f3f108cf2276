#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <tickwork/coro/detail/drop_check.hpp>
#include <tickwork/coro/detail/wait_line.hpp>

namespace tw {

/// A share of a semaphore, which goes back when this dies. It may be moved, but only on the runner's thread.
class [[nodiscard("keep the permit, or it goes back at once: auto permit = co_await slots.acquire();")]] Permit {
public:
    Permit() = default;
    explicit Permit(std::unique_ptr<detail::OwnedClaim> claim) : claim_(std::move(claim)) {}

    /// Gives it back early.
    void release() { claim_.reset(); }

private:
    std::unique_ptr<detail::OwnedClaim> claim_;
};

namespace detail {

class Acquire {
public:
    Acquire(std::shared_ptr<WaitLine> line, std::uint64_t count) : line_(std::move(line)), count_(count) {}
    Acquire(Acquire&&) = default;
    ~Acquire();

    bool suspend(Node& job);
    Permit resume();

private:
    std::shared_ptr<WaitLine> line_;
    std::uint64_t count_;
    std::unique_ptr<OwnedClaim> claim_;
    const Claim* given_ = nullptr;
    DropCheck check_;
};

}  // namespace detail

struct SemaphoreOptions {
    /// What its waiters are said to wait for, as in `memory, held by "rock.png"`.
    std::string name = "a permit";
    PausedHolders paused_holders = PausedHolders::keep;
};

/// Limits how many jobs do something at once. It belongs to the runner's thread. Copies are the same semaphore,
/// and its waiters and permits may outlive them all.
///
/// Waiters are served in the order in which they came, and continue in the same update while there is budget.
/// A cancelled waiter takes nothing, even if its turn had come. A paused one keeps its place, and lets others pass.
class Semaphore {
public:
    /// Throws `std::invalid_argument` for 0.
    explicit Semaphore(std::uint64_t permits, SemaphoreOptions options = {});

    /// `co_await` gives one `Permit` that stands for `count`, such as a number of bytes. A count above the total
    /// takes the total, and 0 never waits.
    [[nodiscard]] detail::Acquire acquire(std::uint64_t count = 1) const;

    [[nodiscard]] std::uint64_t total() const { return line_->total(); }

private:
    std::shared_ptr<detail::WaitLine> line_;
};

}  // namespace tw
