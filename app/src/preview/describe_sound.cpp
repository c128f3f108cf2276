#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <memory>

#include <tickwork/assets/sound_meter.hpp>
#include <tickwork/base/text.hpp>

#include "describe.hpp"

namespace tw {
namespace {

constexpr int waveform_columns = 2048;
/// Some tens of milliseconds of work, after which other previews get their turn.
constexpr std::uint64_t samples_per_step = 2'000'000;

std::string channels_text(const SoundInfo& info) {
    if (info.channels <= 2 && info.speakers.mask == usual_speakers(info.channels).mask) {
        return info.channels == 1 ? "Mono" : "Stereo";
    }
    return std::format("{}: {}", info.channels, speakers_text(info.speakers));
}

std::string loop_text(const std::vector<Loop>& loops) {
    const Loop& loop = loops.front();
    std::string text = std::format("Frames {} to {}", with_commas(loop.start), with_commas(loop.end));
    if (loop.direction == Loop::Direction::alternating) text += ", to and fro";
    if (loop.direction == Loop::Direction::backward) text += ", backward";
    return loops.size() > 1 ? std::format("{}, and {} more", text, with_commas(loops.size() - 1)) : text;
}

std::string level_text(float magnitude, std::string_view unit) {
    return magnitude > 0 ? std::format("{:.1f} {}", to_decibels(magnitude), unit) : "Silent";
}

std::vector<Fact> facts_of(const SoundMeter& meter, const Waveform& waveform) {
    const SoundInfo& info = waveform.info;
    std::vector<Fact> facts = {{"Length", duration_text(info.seconds())},
                               {"Channels", channels_text(info)},
                               {"Rate", with_commas(info.rate) + " Hz"},
                               {"Encoding", info.encoding}};
    if (meter.fraction() < 1) {
        const std::string progress = std::format("Measuring… {:.0f}%", std::floor(meter.fraction() * 100));
        facts.insert(facts.end(), {{"Loudness", progress}, {"True peak", "…"}, {"Peak", "…"}});
    } else {
        const std::optional<double> loudness = meter.loudness();
        const std::string too_quiet = waveform.peak > 0 ? "Under -70 LUFS" : "Silent";
        facts.insert(facts.end(), {{"Loudness", loudness ? std::format("{:.1f} LUFS", *loudness) : too_quiet},
                                   {"True peak", level_text(meter.true_peak(), "dBTP")},
                                   {"Peak", level_text(waveform.peak, "dBFS")}});
    }
    if (!info.loops.empty()) facts.push_back({"Loop", loop_text(info.loops)});
    return facts;
}

Preview measure_more(const std::shared_ptr<SoundMeter>& meter, const PlayedSound& source, Work& work) {
    meter->measure(samples_per_step, work);
    const Waveform waveform = meter->waveform();
    const SoundInfo& info = waveform.info;
    SoundPreview sound{.source = source, .seconds = info.seconds(), .measured = meter->fraction()};
    if (!info.loops.empty()) {
        const auto seconds_at = [&](std::uint64_t frame) { return static_cast<double>(frame) / info.rate; };
        sound.loop = {seconds_at(info.loops.front().start), seconds_at(info.loops.front().end)};
    }
    for (const auto& columns : waveform.channels) {
        auto& peaks = sound.waveform.emplace_back();
        for (const Waveform::Column& column : columns) peaks.push_back({column.min, column.max});
    }

    Preview preview{.name = source.file.filename().string(),
                    .file_size = source.stamp.size,
                    .format = std::string(format_name(info.format)),
                    .facts = facts_of(*meter, waveform),
                    .sound = std::move(sound)};
    if (waveform.clipped_runs > 0) preview.warnings.push_back("Clips in " + counted(waveform.clipped_runs, "place"));
    if (meter->fraction() < 1) preview.read_more = std::bind_front(measure_more, meter, source);
    return preview;
}

}  // namespace

Preview describe_sound(const std::filesystem::path& file, Work& work) {
    const PlayedSound source{.file = file, .stamp = status_of(name_of(file)).stamp};
    return measure_more(std::make_shared<SoundMeter>(file, waveform_columns, work), source, work);
}

Image sound_thumbnail(const std::filesystem::path& file, int side, Work& work) {
    constexpr double longest_seconds = 600;
    constexpr std::array<std::uint8_t, 4> blue = {0x4C, 0x88, 0xEB, 0xFF};
    if (read_sound_info(file, work).seconds() > longest_seconds) return {};
    const Waveform waveform = read_waveform(file, side, work);
    Image image(side, side, 4);
    std::ranges::fill(image.bytes(), 0);
    const auto row_of = [&](float sample) {
        return static_cast<int>((side - 1) * (0.5F - 0.42F * std::fmax(-1.F, std::fmin(sample, 1.F))));
    };
    for (const auto& columns : waveform.channels) {
        for (int x = 0; x < side && !columns.empty(); ++x) {
            const Waveform::Column& column = columns[x * columns.size() / side];
            for (int y = row_of(column.max); y <= row_of(column.min); ++y)
                std::ranges::copy(blue, image.row(y) + x * 4);
        }
    }
    return image;
}

}  // namespace tw
