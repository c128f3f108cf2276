#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <tickwork/assets/sound.hpp>

// Both meters take interleaved samples in pieces of whole frames, and how a sound is cut up changes no result.

namespace tw {

/// Measures integrated loudness by ITU-R BS.1770-4. It keeps 8 bytes for each tenth of a second.
class LoudnessMeter {
public:
    LoudnessMeter(int rate, int channels, const Speakers& speakers);
    LoudnessMeter(int rate, int channels) : LoudnessMeter(rate, channels, usual_speakers(channels)) {}

    void add(std::span<const float> samples);

    /// The loudness in LUFS that the sound would have after this gain, or none if it is all under the gate of -70.
    /// A sound shorter than the standard's block of 0.4 s is measured as if silence filled the block.
    [[nodiscard]] std::optional<double> integrated(double gain = 1) const;

private:
    struct Biquad {
        double b0, b1, b2, a1, a2;
    };
    struct Channel {
        double weight = 1;
        std::array<double, 4> state{};
        double energy = 0;
    };

    template <std::size_t Count>
    void filter(const float* samples, std::size_t frames, std::size_t first_channel);
    [[nodiscard]] double take_energy();
    [[nodiscard]] std::vector<double> block_powers() const;

    Biquad shelf_;
    Biquad high_pass_;
    std::vector<Channel> channels_;
    std::size_t step_frames_;
    std::size_t frames_in_step_ = 0;
    std::vector<double> step_energies_;
};

/// Measures the peak of the continuous wave, which can lie well above the samples on either side of it.
class TruePeakMeter {
public:
    TruePeakMeter(int rate, int channels);

    void add(std::span<const float> samples);

    /// Ends the sound, and returns the peak as a magnitude.
    [[nodiscard]] float finish();

private:
    static constexpr std::size_t taps = 32;
    static constexpr std::size_t stretch = 16;

    void scan_stretch(const float* window);

    std::vector<std::array<float, taps>> phases_;
    std::vector<std::vector<float>> pending_;
    float peak_ = 0;
};

}  // namespace tw
