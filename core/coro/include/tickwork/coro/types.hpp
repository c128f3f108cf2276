#pragma once

// A missing file stops the compiler at once, whereas `#error` would be followed by screens of other errors.
#if defined(__clang__) && __clang_major__ < 16
#include "Tickwork needs Clang 16 or later, or GCC 13 or later"
#elif !defined(__clang__) && defined(__GNUC__) && __GNUC__ < 13
#include "Tickwork needs GCC 13 or later, or Clang 16 or later"
#elif !defined(__cpp_exceptions)
#include "Tickwork needs exceptions, so compile without -fno-exceptions"
#endif

#include <chrono>
#include <cstdint>
#include <string_view>

namespace tw {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// Numbers a runner's jobs in start order, from 1.
using JobId = std::uint64_t;

enum class State : std::uint8_t {
    queued,      ///< Started, and its first step is still to come.
    running,     ///< Taking steps, or a worker or one of its children is working for it.
    waiting,     ///< For a time, an event, a condition, a job, an answer, a permit, a channel or a free worker.
    paused,      ///< It, or a job above it, was paused.
    cancelling,  ///< Cancelled, but a clean-up runs or its frames are not yet destroyed.
    done,
    failed,
    cancelled,
};

/// An update runs every `resources` step that is due, even over budget, before any `logic` step.
enum class Phase : std::uint8_t { resources, logic };

/// Slicers share an update 4:2:1, and workers take the higher priority's work first.
enum class Priority : std::uint8_t { low, normal, high };

/// Whose job it is. The runner treats all alike; a host uses it to decide what to count and what to cancel.
enum class JobKind : std::uint8_t {
    user,      ///< Work that someone asked for and waits to see finished.
    watcher,   ///< Runs until it is cancelled, so it never counts as unfinished work.
    internal,  ///< The host's own, such as a thumbnail or a folder listing.
};

/// What becomes of a semaphore's permits while the jobs that hold them are paused.
enum class PausedHolders : std::uint8_t {
    keep,          ///< The total is never exceeded, as a lock needs.
    lend,          ///< They don't count, as for processors. After a resume, more than the total may be out.
    let_one_pass,  ///< They count, as for memory, but one more job gets in whenever all the holders are paused.
};

[[nodiscard]] std::string_view to_string(State state);
[[nodiscard]] std::string_view to_string(Priority priority);

}  // namespace tw
