#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <soxr.h>

#include <tickwork/assets/sound_convert.hpp>

#include "sound/reader.hpp"

namespace tw::sound {

/// A plan's sound as it will be written: trimmed, mixed down, resampled and amplified.
class Stream {
public:
    Stream(const SoundPlan& plan, double gain, Work& work);

    /// The next frames, interleaved, or none at the end. They last until the next call.
    /// In all there are exactly as many as the plan's output has.
    [[nodiscard]] std::span<const float> next();

    /// How much has been given, from 0 to 1.
    [[nodiscard]] double fraction() const { return static_cast<double>(given_) / plan_.output.frames; }

    /// The energy of the channels that were mixed to mono so far, and what became of it.
    struct MixEnergy {
        double channels = 0;
        double cancelled = 0;  ///< The part of `channels` in stretches that mostly cancelled.
        double mix = 0;
    };
    [[nodiscard]] const MixEnergy& mix_energy() const { return mix_energy_; }

private:
    std::span<float> next_kept();
    std::span<float> mix_down(std::span<float> samples);
    std::span<float> next_resampled();

    const SoundPlan& plan_;
    float gain_;
    Reader reader_;
    std::vector<int> mixed_channels_;
    MixEnergy mix_energy_;
    std::unique_ptr<soxr, void (*)(soxr_t)> resampler_{nullptr, soxr_delete};
    std::span<const float> unresampled_;
    std::vector<float> resampled_;
    std::uint64_t given_ = 0;
};

}  // namespace tw::sound
