#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace tw::detail {

#if defined(__x86_64__)

/// Whether the time-stamp counter runs at one rate in every power state.
inline bool has_steady_cycles() {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx & (1U << 8)) != 0;
}

inline std::int64_t read_cycles() { return static_cast<std::int64_t>(__builtin_ia32_rdtsc()); }

#else

inline bool has_steady_cycles() { return false; }
inline std::int64_t read_cycles() { return 0; }

#endif

}  // namespace tw::detail
