#include <cmath>

#include <tickwork/assets/loudness.hpp>
#include <tickwork/assets/sound_convert.hpp>

#include "sound/encoder.hpp"
#include "sound/stream.hpp"

namespace tw {
namespace {

/// An idle worker decodes the next stretch while this one encodes.
WrittenSound encode(const SoundPlan& plan, sound::Encoder& encoder, Work& work) {
    constexpr std::size_t samples_per_round = 1 << 16;
    sound::Stream stream(plan, plan.gain, work);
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
    WrittenSound written{.clamped_samples = encoder.clamped_samples()};
    if (const auto& energy = stream.mix_energy(); energy.channels > 0) {
        written.cancelled_share = energy.cancelled / energy.channels;
        written.mix_loss = -10 * std::log10(energy.mix / energy.channels);
    }
    return written;
}

WrittenSound write_vorbis(const SoundPlan& plan, Sink& sink, Work& work) {
    LoudnessMeter loudness(plan.output.rate, plan.output.channels, plan.output.speakers);
    TruePeakMeter peak(plan.output.rate, plan.output.channels);
    sound::Listener measure;
    if (plan.settings.loudness) {
        measure = [&](std::span<const float> samples) {
            loudness.add(samples);
            peak.add(samples);
        };
    }
    WrittenSound written =
        encode(plan, *sound::make_vorbis_encoder(plan.output, plan.settings.quality, sink, measure, work), work);
    if (!measure) return written;
    written.loudness = loudness.integrated();
    written.true_peak = peak.finish();
    return written;
}

}  // namespace

WrittenSound write_sound(const SoundPlan& plan, Sink& sink, Work& work) {
    if (plan.output.format == SoundFormat::ogg) return write_vorbis(plan, sink, work);
    const auto make_encoder =
        plan.output.format == SoundFormat::wav ? sound::make_wav_encoder : sound::make_flac_encoder;
    const std::unique_ptr<sound::Encoder> encoder = make_encoder(plan.output, sink);
    WrittenSound written = encode(plan, *encoder, work);
    written.true_peak = plan.true_peak * plan.gain;
    if (plan.loudness) written.loudness = *plan.loudness + to_decibels(plan.gain);
    return written;
}

}  // namespace tw
