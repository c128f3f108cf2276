#include <algorithm>
#include <cassert>
#include <cmath>

#include <tickwork/assets/loudness.hpp>
#include <tickwork/assets/sound_meter.hpp>

#include "sound/reader.hpp"

namespace tw {
namespace {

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

class WaveformBuilder {
public:
    WaveformBuilder(const SoundInfo& info, int columns)
        : waveform_{.info = info},
          columns_(std::min<std::uint64_t>(columns, info.frames)),
          clips_(info.channels),
          sums_(info.channels) {
        assert(columns > 0 && "a waveform needs at least one column");
        waveform_.channels.resize(info.channels);
    }

    void add(std::span<const float> samples) {
        const std::size_t channels = sums_.size();
        while (!samples.empty()) {
            if (left_in_column_ == 0) begin_column(samples);
            const std::size_t frames = std::min<std::uint64_t>(left_in_column_, samples.size() / channels);
            for (std::size_t channel = 0; channel < channels; ++channel) {
                add_channel(samples.first(frames * channels), channel);
            }
            left_in_column_ -= frames;
            samples = samples.subspan(frames * channels);
        }
    }

    [[nodiscard]] Waveform result() const {
        Waveform result = waveform_;
        for (const double sum : sums_)
            result.dc_offset = std::max(result.dc_offset, std::abs(sum) / result.info.frames);
        return result;
    }

private:
    void begin_column(std::span<const float> samples) {
        const std::uint64_t frames = waveform_.info.frames;
        const auto start_of = [&](std::uint64_t column) {
            return frames / columns_ * column + frames % columns_ * column / columns_;
        };
        const std::uint64_t column = waveform_.channels.front().size();
        left_in_column_ = start_of(column + 1) - start_of(column);
        for (std::size_t channel = 0; channel < sums_.size(); ++channel) {
            waveform_.channels[channel].push_back({samples[channel], samples[channel]});
        }
    }

    void add_channel(std::span<const float> samples, std::size_t channel) {
        Waveform::Column extremes = waveform_.channels[channel].back();
        ClipCounter clips = clips_[channel];
        double sum = sums_[channel];
        for (std::size_t index = channel; index < samples.size(); index += sums_.size()) {
            const float sample = samples[index];
            extremes = {std::min(extremes.min, sample), std::max(extremes.max, sample)};
            waveform_.clipped_runs += clips.add(sample);
            sum += sample;
        }
        waveform_.channels[channel].back() = extremes;
        waveform_.peak = std::max({waveform_.peak, -extremes.min, extremes.max});
        clips_[channel] = clips;
        sums_[channel] = sum;
    }

    Waveform waveform_;
    std::uint64_t columns_;
    std::uint64_t left_in_column_ = 0;
    std::vector<ClipCounter> clips_;
    std::vector<double> sums_;
};

}  // namespace

Waveform read_waveform(const std::filesystem::path& file, int columns, Work& work) {
    sound::Reader reader(file, work);
    WaveformBuilder waveform(reader.info(), columns);
    for (auto samples = reader.next(); !samples.empty(); samples = reader.next()) {
        waveform.add(samples);
        work.progress(reader.fraction());
    }
    return waveform.result();
}

struct SoundMeter::Parts {
    Parts(const std::filesystem::path& file, int columns, Work& work)
        : reader(file, work), waveform(reader.info(), columns) {}

    sound::Reader reader;
    WaveformBuilder waveform;
    LoudnessMeter loudness{reader.info().rate, reader.info().channels, reader.info().speakers};
    TruePeakMeter peaks{reader.info().rate, reader.info().channels};
    float true_peak = 0;
};

SoundMeter::SoundMeter(const std::filesystem::path& file, int columns, Work& work)
    : parts_(std::make_unique<Parts>(file, columns, work)) {}

SoundMeter::~SoundMeter() = default;

void SoundMeter::measure(std::uint64_t samples, Work& work) {
    parts_->reader.go_on_as(work);
    for (std::uint64_t done = 0; done < samples && fraction() < 1;) {
        const std::span<const float> piece = parts_->reader.next();
        parts_->waveform.add(piece);
        parts_->loudness.add(piece);
        parts_->peaks.add(piece);
        done += piece.size();
        if (fraction() == 1) parts_->true_peak = parts_->peaks.finish();
    }
}

double SoundMeter::fraction() const { return parts_->reader.fraction(); }

Waveform SoundMeter::waveform() const { return parts_->waveform.result(); }

std::optional<double> SoundMeter::loudness() const { return parts_->loudness.integrated(); }

float SoundMeter::true_peak() const { return parts_->true_peak; }

}  // namespace tw
