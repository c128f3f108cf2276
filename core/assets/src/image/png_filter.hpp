#pragma once

#include <cstdint>
#include <vector>

#include <tickwork/assets/image.hpp>

namespace tw {

/// Returns rows as PNG compresses them: each is its filter's number, then its differences from that filter's guesses.
/// A row gets the filter whose differences are smallest.
[[nodiscard]] std::vector<std::uint8_t> filter_png_rows(const Image& image, int top, int bottom);

/// The same rows, all with the filter that guesses nothing.
[[nodiscard]] std::vector<std::uint8_t> unfiltered_png_rows(const Image& image, int top, int bottom);

}  // namespace tw
