#include <cmath>
#include <cstdint>
#include <format>
#include <optional>
#include <string>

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

    const bool loses_loops = output.loops.size() < plan.source.loops.size() ||
                             (!output.loops.empty() && output.loops[0].direction != plan.source.loops[0].direction);
    if (loses_loops) {
        item.add({.kind = "loops",
                  .message = std::format("{} holds one loop, played forward; WAV keeps them all as they are",
                                         format_name(output.format))});
    }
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
