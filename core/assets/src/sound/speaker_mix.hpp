#pragma once

#include <span>
#include <vector>

#include <tickwork/assets/sound.hpp>

namespace tw::sound {

/// Sends a file's channels to the smallest layout of a sound device that has their speakers: mono, stereo,
/// quadraphonic, 5.1, 6.1 or 7.1. A channel whose speaker is there keeps its samples exactly.
class SpeakerMix {
public:
    SpeakerMix(const Speakers& speakers, int channels);

    [[nodiscard]] int channels() const { return outputs_; }
    /// Appends the frames to `mixed`.
    void mix(std::span<const float> samples, std::vector<float>& mixed) const;

private:
    struct Route {
        int input;
        int output;
        float gain;
    };

    int inputs_;
    int outputs_ = 2;
    std::vector<Route> routes_;
};

}  // namespace tw::sound
