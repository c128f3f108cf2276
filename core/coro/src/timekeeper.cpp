#include "timekeeper.hpp"

#include <utility>

namespace tw::detail {

Timekeeper::Timekeeper(std::function<TimePoint()> injected)
    : injected_(std::move(injected)), use_cycles_(!injected_ && has_steady_cycles()) {}

TimePoint Timekeeper::ask() {
    return last_ = std::max<TimePoint>(last_, injected_ ? injected_() : std::chrono::steady_clock::now());
}

TimePoint Timekeeper::synchronise() {
    if (!use_cycles_) return ask();
    if (nanoseconds_per_cycle_ == 0) calibrate();
    base_ = {.time = ask(), .cycles = read_cycles()};
    return last_;
}

void Timekeeper::calibrate() {
    using namespace std::chrono_literals;
    constexpr std::int64_t most_cycles_for_a_reading = 1000;

    const std::int64_t before = read_cycles();
    const Sample sample{.time = ask(), .cycles = read_cycles()};
    if (sample.cycles - before > most_cycles_for_a_reading) return;  // The thread was interrupted.

    // Over a long gap the machine may have been suspended, which the two clocks count differently.
    if (!first_ || sample.time - first_->time > 100ms || sample.cycles <= first_->cycles) {
        first_ = sample;
    } else if (const Duration gap = sample.time - first_->time; gap >= 2ms) {
        nanoseconds_per_cycle_ =
            static_cast<std::uint64_t>((gap.count() << fraction_bits) / (sample.cycles - first_->cycles));
    }
}

}  // namespace tw::detail
