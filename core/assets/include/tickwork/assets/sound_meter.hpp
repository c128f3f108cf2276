#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include <tickwork/assets/sound.hpp>

namespace tw {

/// Measures a sound file a piece at a time, so that a long one can be shown meanwhile. Throws as the readers do.
class SoundMeter {
public:
    SoundMeter(const std::filesystem::path& file, int columns, Work& work);
    ~SoundMeter();

    /// Goes on for about this many samples.
    void measure(std::uint64_t samples, Work& work);
    /// How much is measured, from 0 to exactly 1.
    [[nodiscard]] double fraction() const;

    /// It has only the columns that have been reached.
    [[nodiscard]] Waveform waveform() const;
    /// These two are for when all is measured. The first is in LUFS, and silence has none.
    [[nodiscard]] std::optional<double> loudness() const;
    [[nodiscard]] float true_peak() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tw
