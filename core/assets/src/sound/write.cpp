#include <algorithm>
#include <cmath>

#include <tickwork/assets/sound_convert.hpp>

#include "sound/encoder.hpp"
#include "sound/stream.hpp"

namespace tw {
namespace {

/// Holds a trial encoding, unless it is large: then it is cheaper in memory to make it again.
class TrialSink final : public Sink {
public:
    void write(Bytes bytes) override {
        size_ += bytes.size();
        if (is_whole()) kept_.write(bytes);
    }
    void overwrite(std::uint64_t offset, Bytes bytes) override {
        if (is_whole()) kept_.overwrite(offset, bytes);
    }
    [[nodiscard]] std::uint64_t size() const override { return size_; }

    [[nodiscard]] bool is_whole() const { return size_ <= 1 << 20; }
    [[nodiscard]] Bytes bytes() const { return kept_.bytes(); }

private:
    MemorySink kept_;
    std::uint64_t size_ = 0;
};

/// An idle worker decodes the next stretch while this one encodes.
void encode(const SoundPlan& plan, double gain, sound::Encoder& encoder, Work& work) {
    constexpr std::size_t samples_per_round = 1 << 16;
    sound::Stream stream(plan, gain, work);
    std::vector<float> current;
    std::vector<float> coming;
    const auto read_ahead = [&] {
        coming.clear();
        while (coming.size() < samples_per_round) {
            const std::span<const float> samples = stream.next();
            if (samples.empty()) break;
            coming.insert(coming.end(), samples.begin(), samples.end());
        }
    };
    for (read_ahead(); !coming.empty(); work.progress(stream.fraction())) {
        current.swap(coming);
        work.for_range(2, [&](std::size_t task) { task == 0 ? encoder.add(current) : read_ahead(); });
    }
    encoder.finish();
}

/// Vorbis reshapes the wave, most of all at low quality, and its peaks can grow by this many dB.
double vorbis_overshoot_bound(double quality) { return quality >= 4 ? 4 : 7; }

/// Only decoding shows the peak of a lossy file, so a sound near the ceiling is tried until it stays under.
double write_vorbis(const SoundPlan& plan, Sink& sink, Work& work) {
    const auto encode_to = [&](Sink& target, double gain, TruePeakMeter* decoded) {
        encode(plan, gain, *sound::make_vorbis_encoder(plan.output, plan.settings.quality, target, decoded), work);
    };
    constexpr double ceiling = true_peak_ceiling - 0.05;
    double gain = plan.gain;
    const bool at_risk = plan.settings.loudness &&
                         to_decibels(plan.true_peak * gain) + vorbis_overshoot_bound(plan.settings.quality) > ceiling;
    for (int attempt = 1; at_risk; ++attempt) {
        TrialSink trial;
        TruePeakMeter decoded(plan.output.rate, plan.output.channels);
        encode_to(trial, gain, &decoded);
        const double excess = to_decibels(decoded.finish()) - ceiling;
        if (excess > 0) {
            gain *= std::pow(10, -(excess + 0.1 * attempt) / 20);
            continue;
        }
        if (!trial.is_whole()) break;
        sink.write(trial.bytes());
        return gain;
    }
    encode_to(sink, gain, nullptr);
    return gain;
}

}  // namespace

WrittenSound write_sound(const SoundPlan& plan, Sink& sink, Work& work) {
    if (plan.output.format == SoundFormat::ogg) return {.gain = write_vorbis(plan, sink, work)};
    const auto make_encoder =
        plan.output.format == SoundFormat::wav ? sound::make_wav_encoder : sound::make_flac_encoder;
    const std::unique_ptr<sound::Encoder> encoder = make_encoder(plan.output, sink);
    encode(plan, plan.gain, *encoder, work);
    return {.gain = plan.gain, .clamped_samples = encoder->clamped_samples()};
}

}  // namespace tw
