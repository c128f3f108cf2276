#include <algorithm>
#include <cmath>
#include <numbers>

#include <tickwork/assets/loudness.hpp>

namespace tw {
namespace {

/// Twice what BS.1770 asks for, so that no other meter finds a peak between our points.
int oversampling(int rate) {
    if (rate < 88200) return 8;
    return rate < 176400 ? 4 : 2;
}

template <std::size_t Count>
float largest_magnitude(const float* samples) {
    std::array<float, 4> lanes{};
    for (std::size_t start = 0; start < Count; start += lanes.size()) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
            lanes[lane] = std::max(lanes[lane], std::abs(samples[start + lane]));
        }
    }
    return std::ranges::max(lanes);
}

}  // namespace

// Each phase is a sinc under a Kaiser window, and gives a point between the two middle samples of its taps.
TruePeakMeter::TruePeakMeter(int rate, int channels)
    : phases_(oversampling(rate) - 1), pending_(channels, std::vector<float>(taps)) {
    constexpr double beta = 7;
    constexpr double half = taps / 2.0;
    const double window_peak = std::cyl_bessel_i(0, beta);
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
        for (std::size_t tap = 0; tap < taps; ++tap) {
            const double distance = tap - (half - 1) - (phase + 1.0) / (phases_.size() + 1.0);
            const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - distance * distance / (half * half)));
            const double angle = std::numbers::pi * distance;
            phases_[phase][tap] = static_cast<float>(std::sin(angle) / angle * window / window_peak);
        }
    }
}

void TruePeakMeter::scan_stretch(const float* window) {
    const float around = largest_magnitude<stretch + 4>(window + taps / 2 - 3);
    peak_ = std::max(peak_, around);
    // Only a burst at the very top of the band could rise to twice all the samples around it.
    if (around * 2 <= peak_) return;

    for (const auto& phase : phases_) {
        std::array<float, stretch> points{};
        for (std::size_t tap = 0; tap < taps; ++tap) {
#pragma GCC unroll 16
            for (std::size_t point = 0; point < stretch; ++point) points[point] += phase[tap] * window[tap + point];
        }
        peak_ = std::max(peak_, largest_magnitude<stretch>(points.data()));
    }
}

void TruePeakMeter::add(std::span<const float> samples) {
    const std::size_t frames = samples.size() / pending_.size();
    for (std::size_t channel = 0; channel < pending_.size(); ++channel) {
        std::vector<float>& pending = pending_[channel];
        const std::size_t kept = pending.size();
        pending.resize(kept + frames);
        for (std::size_t frame = 0; frame < frames; ++frame) {
            pending[kept + frame] = samples[frame * pending_.size() + channel];
        }
    }
    // Channels take turns, since what is skipped depends on the peak so far.
    std::ptrdiff_t start = 0;
    for (; start + taps + stretch <= pending_.front().size(); start += stretch) {
        for (const std::vector<float>& pending : pending_) scan_stretch(&pending[start]);
    }
    for (std::vector<float>& pending : pending_) pending.erase(pending.begin(), pending.begin() + start);
}

float TruePeakMeter::finish() {
    add(std::vector<float>((taps + stretch) * pending_.size()));
    return peak_;
}

}  // namespace tw
