#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <tickwork/assets/sound.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// No sound whose loudness is set has a true peak above this, in dB, once it is decoded again.
inline constexpr double true_peak_ceiling = -1;

struct SoundSettings {
    SoundFormat format = SoundFormat::ogg;  ///< Ogg, WAV or FLAC.
    double quality = 5;                     ///< Vorbis's scale, from 0 to 10.
    std::optional<int> rate;
    bool mono = false;
    std::optional<double> loudness;  ///< In LUFS.
    bool trim_silence = false;
};

/// All that must be known of a sound before its first sample is written.
struct SoundPlan {
    std::filesystem::path file;
    SoundSettings settings;
    SoundInfo source;
    SoundInfo output;
    /// The source's frames that are kept.
    std::uint64_t first_frame = 0;
    std::uint64_t end_frame = 0;
    double gain = 1;
    /// Before the gain, and only if a loudness was asked for. Silence has no loudness.
    std::optional<double> loudness;
    double true_peak = 0;
    /// How often `correct_gain` has changed the gain.
    int corrections = 0;
};

/// Reads the sound as often as the settings need: not at all, to find its silent ends, and to measure it.
/// Throws `FileError` as the readers do, and for a sound that the format can't hold.
[[nodiscard]] SoundPlan plan_sound(const std::filesystem::path& file, const SoundSettings& settings, Work& work);

struct WrittenSound {
    /// As a player will hear them, and only if a loudness was asked for.
    std::optional<double> loudness;
    double true_peak = 0;
    /// Samples that passed full scale and were clamped, which only resampling or a lossy source causes.
    std::uint64_t clamped_samples = 0;
    /// The share of the sound's energy, from 0 to 1, in stretches where mixing to mono cancelled most of it.
    double cancelled_share = 0;
    /// How much quieter the mix to mono is than its channels, in dB. It is infinite if nothing is left.
    double mix_loss = 0;
};

/// Writes the sound with its loops. The same file and settings give the same bytes.
WrittenSound write_sound(const SoundPlan& plan, Sink& sink, Work& work);

/// Vorbis moves peaks by a decibel or two, and can take as much from noise, which shows only once it is written.
/// Returns true, having changed the gain, if the sound missed its loudness or the ceiling and must be written again.
[[nodiscard]] bool correct_gain(SoundPlan& plan, const WrittenSound& written);

}  // namespace tw
