#pragma once

#include <tickwork/assets/resample.hpp>

namespace tw {

/// Fills `output` from `source`. Both are floats with the same channels, and the filter is not `nearest`.
void resample_floats(const Image& source, Image& output, const ResizeOptions& options, Work& work);

}  // namespace tw
