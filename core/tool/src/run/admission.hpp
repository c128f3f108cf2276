#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include <tickwork/coro/coro.hpp>

namespace tw {

/// The memory that an engine's items may take together.
struct Allowance {
    /// 0 is a quarter of what the machine, or the container, has.
    explicit Allowance(std::uint64_t bytes);

    std::uint64_t total;
    std::uint64_t taken = 0;
    std::optional<Event<>> released;  ///< Present while someone waits.
};

/// Decides how many of a batch's items are in flight. It belongs to the runner's thread.
class Admission {
public:
    /// An item's share of the allowance, given back when it dies.
    class Lease {
    public:
        Lease(Admission& admission, std::uint64_t bytes);
        Lease(const Lease&) = delete;
        Lease& operator=(const Lease&) = delete;
        ~Lease();

    private:
        Admission& admission_;
        std::uint64_t bytes_;
    };

    Admission(Allowance& allowance, std::size_t workers) : allowance_(allowance), workers_(workers) {}

    /// Enough items to keep the workers fed while the host draws a frame: hundreds of tiny ones, few large ones.
    [[nodiscard]] std::size_t limit(TimePoint now);
    void note_finished(TimePoint now) { finished_.push_back(now); }

    /// Carries on once a lease of this size may be taken. A batch's only item never waits, whatever its size.
    Task<> wait_for_memory(std::uint64_t bytes);

private:
    [[nodiscard]] bool fits(std::uint64_t bytes) const;

    Allowance& allowance_;
    std::size_t workers_;
    std::deque<TimePoint> finished_;
    std::size_t leases_ = 0;
    std::uint64_t leased_ = 0;
};

}  // namespace tw
