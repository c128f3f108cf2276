#pragma once

// The cores and the memory that this process has.

#include <cstddef>
#include <cstdint>
#include <span>

namespace tw {

/// These respect a container's limits, the CPU affinity and the process's own limits.
[[nodiscard]] std::size_t usable_cores();
[[nodiscard]] std::uint64_t usable_memory();

/// Names the calling thread, and has it give way to the editor's own: with `background`, by more.
void prepare_worker_thread(std::size_t number, bool background);

/// Asks the system to back untouched memory with large pages, which are far cheaper to fill and to free.
void prefer_huge_pages(std::span<std::uint8_t> memory);

}  // namespace tw
