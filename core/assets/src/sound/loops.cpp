#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <string>

#include "sound/metadata.hpp"

namespace tw::sound {
namespace {

/// A count of frames, or a time such as "1:02.5" or "0.25".
std::optional<std::uint64_t> parse_position(std::string_view text, int rate, int counting_rate) {
    const bool is_time = text.find_first_of(":.") != std::string_view::npos;
    double total = 0;
    for (Fields fields{text}; !fields.rest.empty(); fields.take(1)) {
        const std::string part(fields.take(fields.rest.find(':')));
        const char* const end = part.data() + part.size();
        double value = -1;
        if (std::from_chars(part.data(), end, value, std::chars_format::fixed).ptr != end || value < 0) return {};
        total = total * 60 + value;
    }
    const double frames = is_time ? total * rate : total * rate / counting_rate;
    return !text.empty() && frames < 1e15 ? std::optional<std::uint64_t>(std::llround(frames)) : std::nullopt;
}

void read_loop_tags(const Metadata& metadata, SoundInfo& info) {
    bool is_readable = true;
    const auto position = [&](std::string_view name) -> std::optional<std::uint64_t> {
        const auto tag = metadata.tags.find(name);
        if (tag == metadata.tags.end()) return std::nullopt;
        const auto frames = parse_position(tag->second, info.rate, metadata.tag_rate.value_or(info.rate));
        is_readable &= frames.has_value();
        return frames;
    };
    const auto start = position("loopstart"), length = position("looplength"), end = position("loopend");
    if (!is_readable) {
        info.loop_faults.insert("has a loop tag that is neither a count of frames nor a time, so it has no loop");
    } else if (start || length || end) {
        const std::uint64_t first = start.value_or(0);
        info.loops.push_back({.start = first, .end = length ? first + *length : end.value_or(info.frames)});
    }
}

/// WAV's `smpl`.
void read_sampler(Fields fields, SoundInfo& info) {
    constexpr std::size_t loop_size = 24;
    if (fields.take(12).size() < 12) return;
    info.root_note = static_cast<int>(fields.number(4) & 0x7F);
    info.fine_tuning = fields.number(4);
    fields.take(8);
    std::uint32_t count = fields.number(4);
    fields.take(4);
    for (; count > 0 && fields.rest.size() >= loop_size; --count) {
        fields.take(4);
        const std::uint32_t type = fields.number(4);
        if (type > 2) info.loop_faults.insert("has a loop of a sampler's own type, which is taken as forward");
        info.loops.push_back({.start = fields.number(4),
                              .end = std::uint64_t{fields.number(4)} + 1,
                              .direction = static_cast<Loop::Direction>(type > 2 ? 0 : type)});
        info.loops.back().fraction = fields.number(4);
        info.loops.back().plays = fields.number(4);
    }
    if (count > 0) info.loop_faults.insert("declares more loops than it holds");
}

/// The start of WAV's `inst` and AIFF's `INST`: a note, and the cents by which a sampler is to raise the sound.
void read_tuning(Fields& fields, SoundInfo& info) {
    const int note = static_cast<int>(fields.number(1) & 0x7F);
    const int cents = std::clamp(100 * note - static_cast<std::int8_t>(fields.number(1)), 0, 12799);
    info.root_note = cents / 100;
    info.fine_tuning = (static_cast<std::uint64_t>(cents % 100) << 32) / 100;
}

void read_ranges(Fields& fields, KeyZone& zone) {
    for (int* const value : {&zone.low_note, &zone.high_note, &zone.low_velocity, &zone.high_velocity}) {
        *value = static_cast<int>(fields.number(1));
    }
    zone.low_velocity = std::max(1, zone.low_velocity);
}

void read_aiff_loops(const Metadata& metadata, SoundInfo& info) {
    std::map<std::uint32_t, std::uint32_t> markers;
    Fields list = metadata.chunk("MARK").value_or(Fields{});
    for (std::uint32_t left = list.number(2); left > 0 && !list.rest.empty(); --left) {
        const std::uint32_t id = list.number(2);
        markers[id] = list.number(4);
        list.take(list.number(1) | 1);  // Its name, padded so that with its length it is even.
    }
    auto unused = markers;
    if (auto fields = metadata.chunk("INST"); fields && fields->rest.size() >= 20) {
        read_tuning(*fields, info);
        read_ranges(*fields, info.zone);
        info.zone.gain = static_cast<std::int16_t>(fields->number(2));
        for (const bool is_release : {false, true}) {
            const std::uint32_t mode = fields->number(2), first = fields->number(2), last = fields->number(2);
            if (mode == 0) continue;
            if (!markers.contains(first) || !markers.contains(last)) {
                info.loop_faults.insert("has a loop whose markers are missing");
                continue;
            }
            info.loops.push_back({.start = markers[first],
                                  .end = markers[last],
                                  .direction = mode == 2 ? Loop::Direction::alternating : Loop::Direction::forward,
                                  .is_release = is_release});
            unused.erase(first);
            unused.erase(last);
        }
    }
    if (!unused.empty()) info.extras.insert("cue points");
}

void fit_loops(SoundInfo& info) {
    for (Loop& loop : info.loops) {
        // Programs disagree on whether a loop's end is its last frame or the next, so one too many is no fault.
        const bool overruns = loop.end > info.frames + 1;
        loop.end = std::min(loop.end, info.frames);
        if (loop.start >= loop.end) {
            info.loop_faults.insert("has a loop that is empty or lies outside the sound, and so is none");
        } else if (overruns) {
            info.loop_faults.insert("has a loop that runs past the end of the sound, and is cut there");
        }
    }
    std::erase_if(info.loops, [](const Loop& loop) { return loop.start >= loop.end; });
}

}  // namespace

void describe_loops(const Metadata& metadata, SoundInfo& info) {
    if (auto fields = metadata.chunk("inst"); fields && fields->rest.size() >= 7) {
        read_tuning(*fields, info);
        const auto gain = static_cast<int>(fields->number(1));
        info.zone.gain = gain < 128 ? gain : gain - 256;
        read_ranges(*fields, info.zone);
    }
    if (const auto fields = metadata.chunk("smpl")) read_sampler(*fields, info);
    read_aiff_loops(metadata, info);
    if (info.loops.empty()) read_loop_tags(metadata, info);
    fit_loops(info);
}

std::vector<std::string> loop_comments(const SoundInfo& info) {
    if (info.loops.empty()) return {};
    const Loop& loop = info.loops.front();
    return {std::format("LOOPSTART={}", loop.start), std::format("LOOPLENGTH={}", loop.end - loop.start)};
}

}  // namespace tw::sound
