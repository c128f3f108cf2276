#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include <tickwork/coro/types.hpp>

#include "cycle_counter.hpp"

namespace tw::detail {

/// The runner's clock, which never goes back. It is read after every step, so within an update it extrapolates
/// from the processor's cycle counter, which costs less than half of what the steady clock does.
class Timekeeper {
public:
    /// An injected clock is always asked itself.
    explicit Timekeeper(std::function<TimePoint()> injected);

    /// Asks the true clock, and extrapolates from here on.
    TimePoint synchronise();

    /// For use soon after `synchronise`.
    TimePoint read() {
        if (nanoseconds_per_cycle_ == 0) return ask();
        const auto cycles = static_cast<std::uint64_t>(read_cycles() - base_.cycles);
        if (cycles >> 32 != 0) return synchronise();  // A second or so has passed, and the product would overflow.
        return last_ = std::max(last_, base_.time + Duration(cycles * nanoseconds_per_cycle_ >> fraction_bits));
    }

    /// The latest reading.
    [[nodiscard]] TimePoint last() const { return last_; }

private:
    static constexpr int fraction_bits = 24;

    struct Sample {
        TimePoint time;
        std::int64_t cycles = 0;
    };

    TimePoint ask();
    void calibrate();

    TimePoint last_;
    Sample base_;
    std::uint64_t nanoseconds_per_cycle_ = 0;  ///< In fixed point, and 0 until it has been measured.
    std::optional<Sample> first_;
    std::function<TimePoint()> injected_;
    bool use_cycles_;
};

}  // namespace tw::detail
