#include "sound/encoder.hpp"

#include <algorithm>
#include <cmath>

namespace tw::sound {

int bits_of(SampleType type) {
    if (type == SampleType::int16) return 16;
    return type == SampleType::int24 ? 24 : 32;
}

std::span<const std::int32_t> Encoder::quantize(std::span<const float> samples, SampleType type) {
    const auto scale = static_cast<float>(1 << (bits_of(type) - 1));
    integers_.resize(samples.size());
    for (std::size_t index = 0; index < samples.size(); ++index) {
        clamped_samples_ += std::abs(samples[index]) > 1;
        integers_[index] = static_cast<std::int32_t>(std::rint(std::clamp(samples[index] * scale, -scale, scale - 1)));
    }
    return integers_;
}

}  // namespace tw::sound
