#include "sound/stream.hpp"

#include <algorithm>
#include <stdexcept>

#include <tickwork/base/file.hpp>

#include "sound/channels.hpp"

namespace tw::sound {

Stream::Stream(const SoundPlan& plan, double gain, Work& work)
    : plan_(plan),
      gain_(static_cast<float>(gain)),
      reader_(plan.file, work),
      mixed_channels_(channels_for_mono(plan.source.speakers, plan.source.channels)) {
    const SoundInfo& source = reader_.info();
    if (source.frames != plan.source.frames || source.channels != plan.source.channels) {
        throw FileError(plan.file, "changed while it was being read");
    }
    if (plan.output.rate == plan.source.rate) return;

    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    soxr_error_t error = nullptr;
    resampler_.reset(
        soxr_create(plan.source.rate, plan.output.rate, plan.output.channels, &error, nullptr, &quality, &one_thread));
    if (error != nullptr) throw std::runtime_error(error);
    resampled_.resize(std::size_t{4096} * plan.output.channels);
}

std::span<const float> Stream::next() {
    if (given_ == plan_.output.frames) return {};
    const std::span<float> samples = resampler_ ? next_resampled() : next_kept();
    given_ += samples.size() / plan_.output.channels;
    if (gain_ != 1) {
        for (float& sample : samples) sample *= gain_;
    }
    return samples;
}

std::span<float> Stream::next_kept() {
    const std::size_t channels = plan_.source.channels;
    while (reader_.position() < plan_.end_frame) {
        const std::uint64_t start = reader_.position();
        const std::span<float> samples = reader_.next();
        const std::uint64_t first = std::max(start, plan_.first_frame);
        const std::uint64_t end = std::min(reader_.position(), plan_.end_frame);
        if (first >= end) continue;
        const std::span<float> kept = samples.subspan((first - start) * channels, (end - first) * channels);
        return plan_.output.channels < plan_.source.channels ? mix_down(kept) : kept;
    }
    return {};
}

/// Works in place.
std::span<float> Stream::mix_down(std::span<float> samples) {
    const int channels = plan_.source.channels;
    const std::size_t count = mixed_channels_.size();
    const std::size_t frames = samples.size() / channels;
    double apart = 0;
    double together = 0;
    for (std::size_t frame = 0; frame < frames; ++frame) {
        float sum = 0;
        float squares = 0;
        for (const int channel : mixed_channels_) {
            const float sample = samples[frame * channels + channel];
            sum += sample;
            squares += sample * sample;
        }
        samples[frame] = sum / count;
        apart += squares;
        together += sum * sum;
    }
    // The sum of unrelated channels has the sum of their energies. Only opposite phases give much less.
    if (together < apart / 2) mix_energy_.cancelled += apart / count;
    mix_energy_.channels += apart / count;
    mix_energy_.mix += together / (count * count);
    return samples.first(frames);
}

std::span<float> Stream::next_resampled() {
    const std::size_t channels = plan_.output.channels;
    const std::size_t room = std::min<std::uint64_t>(resampled_.size() / channels, plan_.output.frames - given_);
    for (;;) {
        if (unresampled_.empty()) unresampled_ = next_kept();
        const bool draining = unresampled_.empty();
        std::size_t taken = 0;
        std::size_t made = 0;
        const soxr_error_t error = soxr_process(resampler_.get(), draining ? nullptr : unresampled_.data(),
                                                unresampled_.size() / channels, &taken, resampled_.data(), room, &made);
        if (error != nullptr) throw std::runtime_error(error);
        unresampled_ = unresampled_.subspan(taken * channels);
        if (made > 0) return {resampled_.data(), made * channels};
        if (draining) {
            // The plan's length is rounded too, and may be a frame more than soxr's.
            std::ranges::fill(resampled_, 0.0F);
            return {resampled_.data(), room * channels};
        }
    }
}

}  // namespace tw::sound
