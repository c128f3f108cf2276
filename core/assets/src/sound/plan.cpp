#include <algorithm>
#include <cassert>
#include <cmath>
#include <format>

#include <tickwork/assets/loudness.hpp>
#include <tickwork/assets/sound_convert.hpp>
#include <tickwork/base/file.hpp>

#include "sound/channels.hpp"
#include "sound/reader.hpp"
#include "sound/stream.hpp"

namespace tw {
namespace {

/// Meters differ a little.
constexpr double safe_peak = true_peak_ceiling - 0.05;

struct Audible {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    float peak = 0;
};

Audible find_audible(const std::filesystem::path& file, float threshold, Work& work) {
    sound::Reader reader(file, work);
    const std::uint64_t channels = reader.info().channels;
    Audible audible;
    std::uint64_t index = 0;
    for (auto samples = reader.next(); !samples.empty(); samples = reader.next()) {
        for (const float sample : samples) {
            audible.peak = std::max(audible.peak, std::abs(sample));
            if (std::abs(sample) > threshold) {
                if (audible.end == 0) audible.first = index;
                audible.end = index + 1;
            }
            ++index;
        }
        work.progress(static_cast<double>(reader.position()) / reader.info().frames);
    }
    return {audible.first / channels, (audible.end + channels - 1) / channels, audible.peak};
}

/// Silence is under -60 dB and also 40 dB under the peak, so that a quiet recording keeps its body.
void trim_silence(SoundPlan& plan, Work& work) {
    constexpr float threshold = 0.001F;
    constexpr float under_peak = 0.01F;
    Audible audible = find_audible(plan.file, threshold, work);
    if (audible.peak == 0) return;
    if (audible.peak * under_peak < threshold) audible = find_audible(plan.file, audible.peak * under_peak, work);

    plan.first_frame = audible.first;
    plan.end_frame = audible.end;
    for (const Loop& loop : plan.source.loops) {
        plan.first_frame = std::min(plan.first_frame, loop.start);
        plan.end_frame = std::max(plan.end_frame, loop.end);
    }
}

SoundInfo describe_output(const SoundPlan& plan) {
    const SoundSettings& settings = plan.settings;
    SoundInfo output = plan.source;
    output.format = settings.format;
    output.encoding.clear();
    output.rate = settings.rate.value_or(plan.source.rate);
    if (settings.mono) {
        output.channels = 1;
        output.speakers = usual_speakers(1);
    }
    if (output.format == SoundFormat::flac && output.sample_type == SampleType::float32) {
        output.sample_type = SampleType::int24;
    }

    const auto resampled = [&](std::uint64_t frames) {
        return (frames * output.rate + plan.source.rate / 2) / plan.source.rate;
    };
    output.frames = std::max<std::uint64_t>(1, resampled(plan.end_frame - plan.first_frame));
    // A loop's length sets its pitch and its beat, so that is what is rounded.
    for (Loop& loop : output.loops) {
        const std::uint64_t length = std::clamp<std::uint64_t>(resampled(loop.end - loop.start), 1, output.frames);
        loop.start = std::min(resampled(loop.start - plan.first_frame), output.frames - length);
        loop.end = loop.start + length;
        loop.is_release = false;
        if (output.rate != plan.source.rate) loop.fraction = 0;
    }
    if (output.format != SoundFormat::wav && !output.loops.empty()) {
        output.loops = {Loop{.start = output.loops.front().start, .end = output.loops.front().end}};
    }
    return output;
}

void check_speakers(const SoundPlan& plan) {
    const SoundInfo& output = plan.output;
    const bool in_ogg = sound::vorbis_holds(output.speakers, output.channels);
    const Speakers::Kind kind = output.speakers.kind;
    const bool in_flac = kind == Speakers::Kind::stated || kind == Speakers::Kind::guessed;
    if (output.format == SoundFormat::wav || (output.format == SoundFormat::ogg ? in_ogg : in_flac)) return;
    throw FileError(plan.file, std::format("has the layout {}, which {} can't hold: use {}, or --mono",
                                           speakers_text(output.speakers), format_name(output.format),
                                           in_flac && output.channels <= 8 ? "WAV or FLAC" : "WAV"));
}

double from_decibels(double decibels) { return std::pow(10, decibels / 20); }

void hold_peak_under(SoundPlan& plan, double ceiling) {
    if (plan.true_peak * plan.gain > ceiling) plan.gain = ceiling / plan.true_peak;
}

void choose_gain(SoundPlan& plan, Work& work) {
    LoudnessMeter loudness(plan.output.rate, plan.output.channels, plan.output.speakers);
    TruePeakMeter peak(plan.output.rate, plan.output.channels);
    sound::Stream stream(plan, 1, work);
    for (auto samples = stream.next(); !samples.empty(); samples = stream.next()) {
        loudness.add(samples);
        peak.add(samples);
        work.progress(stream.fraction());
    }
    plan.true_peak = peak.finish();
    if (!plan.settings.loudness) return hold_peak_under(plan, 1);

    plan.loudness = loudness.integrated();
    // A gain moves quiet stretches across the absolute gate, so the second round corrects the first.
    for (int round = 0; round < 2; ++round) {
        const std::optional<double> level = loudness.integrated(plan.gain);
        if (level) plan.gain *= from_decibels(*plan.settings.loudness - *level);
    }
    const double lossy_margin = plan.output.format == SoundFormat::ogg ? 0.25 : 0;
    hold_peak_under(plan, from_decibels(safe_peak - lossy_margin));
}

}  // namespace

SoundPlan plan_sound(const std::filesystem::path& file, const SoundSettings& settings, Work& work) {
    assert(settings.format != SoundFormat::aiff && settings.format != SoundFormat::mp3 && "write Ogg, WAV or FLAC");
    SoundPlan plan{.file = file, .settings = settings, .source = read_sound_info(file, work)};
    plan.end_frame = plan.source.frames;
    if (settings.trim_silence) trim_silence(plan, work);
    plan.output = describe_output(plan);
    check_speakers(plan);
    // Floating-point samples may lie above full scale, where integers would clip them.
    const bool loses_headroom = plan.output.sample_type != plan.source.sample_type;
    if (settings.loudness || (loses_headroom && read_waveform(file, 1, work).peak > 1)) choose_gain(plan, work);
    return plan;
}

bool correct_gain(SoundPlan& plan, const WrittenSound& written) {
    if (plan.output.format != SoundFormat::ogg || !plan.settings.loudness) return false;
    const double room = safe_peak - to_decibels(written.true_peak);
    const double wanted = plan.loudness && written.loudness ? *plan.settings.loudness - *written.loudness : 0;
    const bool is_close = std::abs(wanted) <= 0.14 || (wanted > 0 && room < 0.6);
    // The loudness gets three more tries, and the ceiling as many as it takes.
    if (room >= 0 && (is_close || plan.corrections >= 3)) return false;

    constexpr double largest_rise = 2;
    ++plan.corrections;
    plan.gain *= from_decibels(std::min({wanted, largest_rise, room - 0.1 * plan.corrections}));
    return true;
}

}  // namespace tw
