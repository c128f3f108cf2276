#include <tickwork/assets/sound.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>

#include <tickwork/base/text.hpp>

#include "sound/reader.hpp"

namespace tw {
namespace {

constexpr std::array<std::string_view, 9> extensions{".wav", ".aif", ".aiff", ".aifc", ".flac",
                                                     ".ogg", ".oga", ".opus", ".mp3"};
constexpr std::array<SoundFormat, extensions.size()> extension_formats{
    SoundFormat::wav, SoundFormat::aiff, SoundFormat::aiff, SoundFormat::aiff, SoundFormat::flac,
    SoundFormat::ogg, SoundFormat::ogg,  SoundFormat::ogg,  SoundFormat::mp3};

/// Counts one channel's flat tops. The crest of a wave that only touches full scale has no three equal samples,
/// unless it is very deep.
class ClipCounter {
public:
    /// Whether this sample makes a new run long enough.
    bool add(float sample) {
        constexpr float full_scale = 0.999F;
        const bool at_the_top = std::abs(sample) >= full_scale;
        length_ = at_the_top && sample == last_ ? length_ + 1 : 1;
        last_ = sample;
        return length_ == 3;
    }

private:
    float last_ = 0;
    std::uint64_t length_ = 0;
};

}  // namespace

std::string_view format_name(SoundFormat format) {
    constexpr std::array<std::string_view, 5> names{"WAV", "AIFF", "FLAC", "Ogg", "MP3"};
    return names[static_cast<std::size_t>(format)];
}

std::span<const std::string_view> sound_extensions() { return extensions; }

std::optional<SoundFormat> sound_format_by_name(const std::filesystem::path& file) {
    const auto* const found = std::ranges::find(extensions, ascii_lower(file.extension().string()));
    if (found == extensions.end()) return std::nullopt;
    return extension_formats[found - extensions.begin()];
}

SoundInfo read_sound_info(const std::filesystem::path& file, Work& work) { return sound::Reader(file, work).info(); }

Waveform read_waveform(const std::filesystem::path& file, int columns, Work& work) {
    assert(columns > 0 && "a waveform needs at least one column");
    sound::Reader reader(file, work);
    const SoundInfo& info = reader.info();
    const std::uint64_t count = std::min<std::uint64_t>(columns, info.frames);
    constexpr float infinity = std::numeric_limits<float>::infinity();
    Waveform waveform{.info = info};
    waveform.channels.assign(info.channels, std::vector(count, Waveform::Column{.min = infinity, .max = -infinity}));
    std::vector<ClipCounter> clips(info.channels);
    std::vector<double> sums(info.channels);

    std::span<const float> samples;
    std::uint64_t frame = 0;
    for (std::uint64_t column = 0; column < count; ++column) {
        const std::uint64_t end = info.frames / count * (column + 1) + info.frames % count * (column + 1) / count;
        for (; frame < end; ++frame, samples = samples.subspan(info.channels)) {
            if (samples.empty()) {
                work.progress(static_cast<double>(frame) / info.frames);
                samples = reader.next();
            }
            for (int channel = 0; channel < info.channels; ++channel) {
                const float sample = samples[channel];
                Waveform::Column& extremes = waveform.channels[channel][column];
                extremes = {std::min(extremes.min, sample), std::max(extremes.max, sample)};
                waveform.peak = std::max(waveform.peak, std::abs(sample));
                waveform.clipped_runs += clips[channel].add(sample);
                sums[channel] += sample;
            }
        }
    }
    for (const double sum : sums) waveform.dc_offset = std::max(waveform.dc_offset, std::abs(sum) / info.frames);
    return waveform;
}

double to_decibels(double magnitude) { return 20 * std::log10(magnitude); }

}  // namespace tw
