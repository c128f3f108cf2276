#include <tickwork/assets/loudness.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "sound/channels.hpp"

namespace tw {
namespace {

constexpr std::size_t steps_per_block = 4;
constexpr double lufs_offset = -0.691;

std::optional<double> mean_above(std::span<const double> powers, double gate) {
    double sum = 0;
    std::size_t count = 0;
    for (const double power : powers) {
        if (power <= gate) continue;
        sum += power;
        ++count;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

// The standard gives its two filters for 48 kHz only. These are the analogue filters behind them, brought to any rate.
LoudnessMeter::LoudnessMeter(int rate, int channels, const Speakers& speakers)
    : channels_(channels), step_frames_((rate + 5) / 10) {
    const auto design = [&](double frequency, double q, double high_gain, double band_gain, double low_gain) {
        const double k = std::tan(std::numbers::pi * frequency / rate);
        const double a0 = 1 + k / q + k * k;
        return Biquad{.b0 = (high_gain + band_gain * k / q + low_gain * k * k) / a0,
                      .b1 = 2 * (low_gain * k * k - high_gain) / a0,
                      .b2 = (high_gain - band_gain * k / q + low_gain * k * k) / a0,
                      .a1 = 2 * (k * k - 1) / a0,
                      .a2 = (1 - k / q + k * k) / a0};
    };
    const double shelf_gain = std::pow(10, 3.99984385397 / 20);
    shelf_ = design(1681.97445096, 0.70717523696, shelf_gain, std::pow(shelf_gain, 0.49966677415), 1);
    const Biquad poles = design(38.1354708760, 0.50032703732, 1, 0, 0);
    high_pass_ = {.b0 = 1, .b1 = -2, .b2 = 1, .a1 = poles.a1, .a2 = poles.a2};

    const std::vector<double> weights = sound::loudness_weights(speakers, channels);
    for (int index = 0; index < channels; ++index) channels_[index].weight = weights[index];
}

/// Each sample waits on the one before it, so two channels at once cost no more than one.
template <std::size_t Count>
void LoudnessMeter::filter(const float* samples, std::size_t frames, std::size_t first_channel) {
    // Far below hearing, and keeps the state from decaying into subnormal numbers, which are very slow.
    constexpr double offset = 1e-20;
    const auto run = [](const Biquad& biquad, double input, double& first, double& second) {
        const double output = biquad.b0 * input + first;
        first = biquad.b1 * input + second - biquad.a1 * output;
        second = biquad.b2 * input - biquad.a2 * output;
        return output;
    };
    std::array<Channel, Count> group;
    std::copy_n(&channels_[first_channel], Count, group.begin());
    for (std::size_t frame = 0; frame < frames; ++frame) {
#pragma GCC unroll 2
        for (std::size_t index = 0; index < Count; ++index) {
            auto& [weight, state, energy] = group[index];
            const double sample = samples[frame * channels_.size() + first_channel + index] + offset;
            const double weighted = run(high_pass_, run(shelf_, sample, state[0], state[1]), state[2], state[3]);
            energy += weighted * weighted;
        }
    }
    std::ranges::copy(group, &channels_[first_channel]);
}

void LoudnessMeter::add(std::span<const float> samples) {
    while (!samples.empty()) {
        const std::size_t frames = std::min(samples.size() / channels_.size(), step_frames_ - frames_in_step_);
        std::size_t channel = 0;
        for (; channel + 2 <= channels_.size(); channel += 2) filter<2>(samples.data(), frames, channel);
        if (channel < channels_.size()) filter<1>(samples.data(), frames, channel);
        samples = samples.subspan(frames * channels_.size());
        frames_in_step_ = (frames_in_step_ + frames) % step_frames_;
        if (frames_in_step_ == 0) step_energies_.push_back(take_energy());
    }
}

double LoudnessMeter::take_energy() {
    double sum = 0;
    for (Channel& channel : channels_) sum += channel.weight * std::exchange(channel.energy, 0);
    return sum;
}

std::vector<double> LoudnessMeter::block_powers() const {
    std::vector<double> powers;
    for (std::size_t end = steps_per_block; end <= step_energies_.size(); ++end) {
        const auto block = std::span(step_energies_).subspan(end - steps_per_block, steps_per_block);
        powers.push_back(std::accumulate(block.begin(), block.end(), 0.0) / (steps_per_block * step_frames_));
    }
    return powers;
}

std::optional<double> LoudnessMeter::integrated(double gain) const {
    std::vector<double> powers = block_powers();
    if (powers.empty()) {
        LoudnessMeter padded = *this;
        const std::size_t missing = (steps_per_block - step_energies_.size()) * step_frames_ - frames_in_step_;
        padded.add(std::vector<float>(missing * channels_.size()));
        powers = padded.block_powers();
    }
    for (double& power : powers) power *= gain * gain;

    const double absolute_gate = std::pow(10, (-70 - lufs_offset) / 10);
    const std::optional<double> ungated = mean_above(powers, absolute_gate);
    if (!ungated) return std::nullopt;
    return lufs_offset + 10 * std::log10(*mean_above(powers, std::max(absolute_gate, *ungated / 10)));
}

}  // namespace tw
