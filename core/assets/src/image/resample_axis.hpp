#pragma once

#include <cstddef>
#include <vector>

#include <tickwork/assets/resample.hpp>

namespace tw {

/// Source pixels along one axis, from `first` up to `end`. With wrapping, some lie outside the image.
struct Reach {
    int first = 0;
    int end = 0;
};

/// How each output pixel along one axis is a weighted sum of source pixels.
class Axis {
public:
    Axis(int source_size, int output_size, Filter filter, bool wrap);

    [[nodiscard]] Reach reach(int output) const { return taps_[output].reach; }
    /// One for each pixel that it reaches. They add up to 1.
    [[nodiscard]] const float* weights(int output) const { return weights_.data() + taps_[output].offset; }
    /// All that `count` outputs reach.
    [[nodiscard]] Reach reach(int first_output, int count) const;

private:
    struct Taps {
        Reach reach;
        std::size_t offset = 0;
    };

    std::vector<Taps> taps_;
    std::vector<float> weights_;
};

}  // namespace tw
