#include "image/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace tw {

void prefer_huge_pages(std::span<std::uint8_t> memory) {
    constexpr std::size_t page_size = 2 << 20;
    void* start = memory.data();
    std::size_t size = memory.size();
    if (std::align(page_size, page_size, start, size)) madvise(start, size - size % page_size, MADV_HUGEPAGE);
}

}  // namespace tw
