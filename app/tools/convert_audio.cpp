#include <cmath>
#include <cstdint>
#include <format>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/sound_convert.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {
namespace {

std::string extension_of(const SoundSettings& settings) { return "." + ascii_lower(format_name(settings.format)); }

double to_hundredths(double value) { return std::round(value * 100) / 100; }

void report_level(Item& item, const SoundPlan& plan, const WrittenSound& written) {
    const double gain = to_decibels(plan.gain);
    if (plan.settings.loudness || plan.gain != 1) item.detail("gain_db", to_hundredths(gain));
    if (!plan.settings.loudness) {
        if (plan.gain != 1) item.note(std::format("Lowered by {:.1f} dB, as its peaks were over full scale.", -gain));
        return;
    }
    if (!plan.loudness || !written.loudness) return item.note("It is silent, so its level was not raised.");

    const double peak = to_decibels(written.true_peak);
    item.detail("loudness_before", to_hundredths(*plan.loudness));
    item.detail("loudness_after", to_hundredths(*written.loudness));
    item.detail("true_peak_db", to_hundredths(peak));
    if (*written.loudness < *plan.settings.loudness - 0.2) {
        item.note(std::format("Reached {:.1f} LUFS, with its true peak at {:.1f} dB.", *written.loudness, peak));
    }
    constexpr double tolerance = 1;  // In LU.
    if (const double miss = *plan.settings.loudness - *written.loudness; std::abs(miss) > tolerance) {
        const bool is_held = miss > 0 && peak > true_peak_ceiling - 1;
        item.add({.kind = "loudness",
                  .message = std::format("is {:.1f} LU {} the {:g} LUFS that was asked for{}", std::abs(miss),
                                         miss > 0 ? "under" : "over", *plan.settings.loudness,
                                         is_held ? ", as its peaks allow no more gain" : "")});
    }
}

void report_speakers(Item& item, const SoundPlan& plan, const WrittenSound& written) {
    const Speakers& speakers = plan.source.speakers;
    const bool is_only_copied =
        plan.output.format == SoundFormat::wav && !plan.settings.mono && !plan.settings.loudness;
    if (speakers.kind == Speakers::Kind::guessed && speakers.mask != 0 && !is_only_copied) {
        item.note(std::format("It names no speakers, so its channels were taken as {}.", speakers_text(speakers)));
    }
    if (plan.output.speakers.kind == Speakers::Kind::ambisonic) {
        item.note("WAV can't mark channels as ambisonic in ACN order, so they have no speakers.");
    }
    if (written.cancelled_share > 0.25) {
        const std::string result =
            written.mix_loss > 90 ? "silent" : std::format("{:.1f} dB quieter than they are", written.mix_loss);
        item.add(
            {.kind = "phase", .message = "has channels in opposite phase, which cancel in mono: the mix is " + result});
    }
}

void report_loops(Item& item, const SoundInfo& source, const SoundInfo& output) {
    const auto warn = [&](std::string message) { item.add({.kind = "loops", .message = std::move(message)}); };
    for (const std::string& fault : source.loop_faults) warn(fault);
    if (source.loops.empty()) return;
    const Loop& first = source.loops.front();
    const bool is_plain = first.direction == Loop::Direction::forward && first.plays == 0 && first.fraction == 0;
    if (output.format != SoundFormat::wav && (source.loops.size() > 1 || !is_plain)) {
        warn(std::format("{} holds one loop of whole frames, played forward for ever; WAV keeps them all as they are",
                         format_name(output.format)));
    }
    if (source.loops[output.loops.size() - 1].is_release) {
        warn(std::format("{} can't mark a release loop, so it became an ordinary one", format_name(output.format)));
    }
}

void report_left_out(Item& item, const SoundInfo& source, SoundFormat format) {
    std::set<std::string> parts = source.extras;
    if (format != SoundFormat::wav) {
        if (source.root_note != SoundInfo().root_note) parts.insert("root note");
        if (source.fine_tuning != 0) parts.insert("fine tuning");
        if (source.zone != KeyZone()) parts.insert("key range and gain");
    }
    std::string list;
    for (const std::string& part : parts) list += (list.empty() ? "" : ", ") + part;
    if (!list.empty()) item.note(std::format("Left out: {}.", list));
}

void report(Item& item, const SoundPlan& plan, const WrittenSound& written) {
    const SoundInfo& output = plan.output;
    item.detail("rate", std::int64_t{output.rate});
    item.detail("channels", std::int64_t{output.channels});
    item.detail("frames", static_cast<std::int64_t>(output.frames));
    item.detail("loops", std::int64_t{std::ssize(output.loops)});
    if (plan.settings.trim_silence) {
        item.detail("trimmed_frames",
                    static_cast<std::int64_t>(plan.source.frames - (plan.end_frame - plan.first_frame)));
    }
    report_level(item, plan, written);
    report_speakers(item, plan, written);
    report_loops(item, plan.source, output);
    report_left_out(item, plan.source, output.format);
    if (written.clamped_samples > 0) {
        item.add({.kind = "clipped",
                  .message = std::format("clamped {} at full scale; --loudness leaves room for peaks",
                                         counted(written.clamped_samples, "sample"))});
    }
}

Task<> convert(Item& item, const SoundSettings& settings) {
    auto plan = co_await item.stage("Measuring", [&](Work& work) { return plan_sound(item.input(), settings, work); });
    WrittenSound written;
    do {
        co_await item.write(extension_of(settings),
                            [&](Sink& sink, Work& work) { written = write_sound(plan, sink, work); });
    } while (correct_gain(plan, written));
    report(item, plan, written);
}

}  // namespace

Tool convert_audio_tool() {
    using Options = SoundSettings;
    return ToolOf<Options>({.name = "convert-audio",
                            .menu = "Sound/Convert audio",
                            .help = "Converts sounds, and can resample, trim and level them. Loop points are kept.",
                            .extensions = {sound_extensions().begin(), sound_extensions().end()},
                            .version = 2,
                            .libraries = sound_libraries()})
        .choice("format", &Options::format,
                {{"ogg", SoundFormat::ogg}, {"wav", SoundFormat::wav}, {"flac", SoundFormat::flac}},
                {.help = "The format to write. Ogg is Vorbis."})
        .option("quality", &Options::quality,
                {.help = "For Ogg: 5 is about 160 kbit/s in stereo, and 10 is the best.", .min = 0, .max = 10})
        .option("rate", &Options::rate, {.help = "Resamples to this rate.", .units = "Hz", .min = 8000, .max = 192000})
        .option("mono", &Options::mono, {.help = "Mixes all channels into one."})
        .option("loudness", &Options::loudness,
                {.help = "Applies one gain to reach this loudness, or as near as a true peak of -1 dB allows.",
                 .units = "LUFS",
                 .min = -60,
                 .max = -5})
        .option("trim-silence", &Options::trim_silence, {.help = "Cuts silence from both ends, but never into a loop."})
        .output(extension_of)
        .each(convert);
}

}  // namespace tw
