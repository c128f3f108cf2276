#pragma once

#include <cstdint>
#include <span>

namespace tw {

/// Asks the system to back untouched memory with large pages, which are far cheaper to fill and to free.
void prefer_huge_pages(std::span<std::uint8_t> memory);

}  // namespace tw
