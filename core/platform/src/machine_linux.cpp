#include <tickwork/platform/machine.hpp>

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <memory>
#include <string>

namespace tw {
namespace {

/// The kernel's `sched_attr`, which the C library declares only from version 2.41.
struct SchedulingAttributes {
    std::uint32_t size = sizeof(SchedulingAttributes);
    std::uint32_t policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t slice_nanoseconds = 0;
    std::uint64_t deadline = 0;
    std::uint64_t period = 0;
};

}  // namespace

std::size_t usable_cores() { return uv_available_parallelism(); }

std::uint64_t usable_memory() {
    std::uint64_t bytes = uv_get_total_memory();
    if (const std::uint64_t container = uv_get_constrained_memory()) bytes = std::min(bytes, container);
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
    }
    return bytes;
}

void prepare_worker_thread(std::size_t number, bool background) {
    pthread_setname_np(pthread_self(), ("worker " + std::to_string(number)).c_str());
    // Both settings belong to the thread. A long time slice lets any thread that wakes take the core at once, from
    // Linux 6.12 on. SCHED_IDLE would draw no more smoothly, and would stop a batch dead beside a compile.
    const SchedulingAttributes attributes{
        .policy = SCHED_BATCH,
        .nice = std::min(19, getpriority(PRIO_PROCESS, 0) + (background ? 10 : 3)),
        .slice_nanoseconds = 20'000'000,
    };
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void prefer_huge_pages(std::span<std::uint8_t> memory) {
    constexpr std::size_t page_size = 2 << 20;
    void* start = memory.data();
    std::size_t size = memory.size();
    if (std::align(page_size, page_size, start, size)) madvise(start, size - size % page_size, MADV_HUGEPAGE);
}

}  // namespace tw
