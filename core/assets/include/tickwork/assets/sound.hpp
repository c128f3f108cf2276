#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// A file's content decides its format, never its name. The readers throw `FileError` for a file that is damaged,
// cut short, of another kind, or past the limits below. They stream, so their memory doesn't grow with its length.
// A frame is one sample of each channel. Full scale is 1, and channels are in WAV's order.

namespace tw {

inline constexpr int min_sound_rate = 4000;
inline constexpr int max_sound_rate = 768000;
inline constexpr int max_sound_channels = 64;

enum class SoundFormat { wav, aiff, flac, ogg, mp3 };

/// "WAV", "AIFF", "FLAC", "Ogg" or "MP3".
[[nodiscard]] std::string_view format_name(SoundFormat format);

/// The extensions of the formats that are read, in lower case and with the dot.
[[nodiscard]] std::span<const std::string_view> sound_extensions();

/// The format that the file's extension, in any letter case, stands for.
[[nodiscard]] std::optional<SoundFormat> sound_format_by_name(const std::filesystem::path& file);

/// A stretch that a player repeats, in frames. `end` is the first frame after it.
struct Loop {
    enum class Direction { forward, alternating, backward };

    std::uint64_t start = 0;
    std::uint64_t end = 0;
    Direction direction = Direction::forward;
    std::uint32_t plays = 0;     ///< 0 is for ever.
    std::uint32_t fraction = 0;  ///< Tunes its length, in 2^-32 of a frame.
    bool is_release = false;     ///< A sampler plays it once the key is let go.

    bool operator==(const Loop&) const = default;
};

/// Where the channels are meant to be heard.
struct Speakers {
    enum class Kind {
        stated,
        guessed,    ///< The file doesn't say, so the mask is the usual one for that many channels.
        b_format,   ///< Ambisonics in the order W, X, Y, Z.
        ambisonic,  ///< Ambisonics in ACN order.
    };

    /// WAV's bits. The channels take them from the lowest up, and any that are left over have no speaker.
    std::uint32_t mask = 0;
    Kind kind = Kind::stated;

    bool operator==(const Speakers&) const = default;
};

/// Mono, stereo, 3.0, quadraphonic, 5.0, 5.1, 6.1 and 7.1. More channels have no speakers.
[[nodiscard]] Speakers usual_speakers(int channels);

/// "FL FR FC LFE".
[[nodiscard]] std::string speakers_text(const Speakers& speakers);

/// The MIDI notes and velocities for which a sampler uses a sound, and its gain there in dB.
struct KeyZone {
    int low_note = 0;
    int high_note = 127;
    int low_velocity = 1;
    int high_velocity = 127;
    int gain = 0;

    bool operator==(const KeyZone&) const = default;
};

enum class SampleType { int16, int24, float32 };

struct SoundInfo {
    SoundFormat format = SoundFormat::wav;
    std::string encoding;  ///< For people: "Signed 16 bit PCM", "Vorbis".
    /// The smallest type that holds the file's samples. For a lossy encoding, `int16`.
    SampleType sample_type = SampleType::int16;
    int rate = 0;
    int channels = 0;
    Speakers speakers;
    std::uint64_t frames = 0;
    std::vector<Loop> loops;
    int root_note = 60;             ///< The MIDI note at which a sampler plays it unchanged.
    std::uint32_t fine_tuning = 0;  ///< How far it is above that note, in 2^-32 of a semitone.
    KeyZone zone;
    /// Why `loops` is not all that the file states, such as "has a loop whose markers are missing".
    std::set<std::string> loop_faults;
    /// What else the file holds, which is not read: "cue points", "pictures", "tags" or "tempo".
    std::set<std::string> extras;

    [[nodiscard]] double seconds() const { return static_cast<double>(frames) / rate; }
};

/// Checks that the file is whole, without decoding it.
[[nodiscard]] SoundInfo read_sound_info(const std::filesystem::path& file, Work& work);

/// What decoding all of a sound shows.
struct Waveform {
    struct Column {
        float min = 0;
        float max = 0;
    };

    SoundInfo info;
    /// For each channel, the extremes of equal stretches of time, from the start.
    std::vector<std::vector<Column>> channels;
    /// The largest magnitude of any sample.
    float peak = 0;
    /// The largest magnitude of any channel's mean.
    double dc_offset = 0;
    /// How many times a channel stays flat at full scale for three samples or more.
    std::uint64_t clipped_runs = 0;
};

/// Gives `columns` columns, or one for each frame if the sound is shorter than that.
[[nodiscard]] Waveform read_waveform(const std::filesystem::path& file, int columns, Work& work);

/// Writes interleaved samples as a 16-bit WAV.
void write_wav(std::span<const float> samples, int rate, int channels, Sink& sink, std::span<const Loop> loops = {});

/// 20 log10 of a magnitude.
[[nodiscard]] double to_decibels(double magnitude);

}  // namespace tw
