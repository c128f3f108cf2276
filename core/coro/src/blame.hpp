#pragma once

#include <array>
#include <cstddef>
#include <source_location>

#include <tickwork/coro/job_view.hpp>

namespace tw::detail {

/// Whether this is in one of the runner's own coroutines, which no await stack shows.
[[nodiscard]] bool is_internal(const std::source_location& location);

/// The await points that the running job has passed since the clock was last read. Telling a job's own from the
/// runner's is slow, so it keeps the first and last few of any kind, and looks at them only after an overrun.
class Trail {
public:
    void restart(TimePoint now) {
        start_ = now;
        count_ = 0;
    }

    /// Notes that a frame went from one await point to another.
    void note(const std::source_location& from, const std::source_location& to) {
        if (count_ < kept) first_[count_] = from;
        last_[count_++ % kept] = to;
    }

    [[nodiscard]] TimePoint start() const { return start_; }
    /// At least one `note` must have come since `restart`.
    [[nodiscard]] Overrun blame(TimePoint now) const;

private:
    static constexpr std::size_t kept = 8;

    TimePoint start_;
    std::size_t count_ = 0;
    std::array<std::source_location, kept> first_;
    std::array<std::source_location, kept> last_;
};

}  // namespace tw::detail
