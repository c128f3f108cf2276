#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <tickwork/ui/previews.hpp>

namespace tw {

/// Gives rows of 8-bit RGBA, from the top and with no padding, to the GPU. It is called on the UI thread, and any
/// thread may destroy it.
using Uploader = std::function<std::shared_ptr<const std::uint64_t>(const std::uint8_t* pixels, PixelSize size)>;

}  // namespace tw
