#pragma once

#include <tickwork/assets/image.hpp>

#include "image/resample_axis.hpp"

namespace tw {

/// The output rows that are filtered together.
inline constexpr int band_height = 16;

struct Resampling {
    const Image& source;
    Image& output;
    Role role;
    bool alpha_is_opacity;
    Axis across;
    Axis down;
};

/// Fills the band of output rows that starts at `top`.
void resample_band(const Resampling& job, int top, Work& work);

}  // namespace tw
