#include <algorithm>
#include <array>
#include <format>
#include <optional>

#include <tickwork/base/text.hpp>

#include "sound/container.hpp"

namespace tw::sound {
namespace {

struct Frame {
    std::uint64_t size = 0;
    int samples = 0;
    int rate = 0;
    int side_info_size = 0;
};

/// Reads the header of a Layer III frame.
std::optional<Frame> frame_at(FileWindow& file, std::uint64_t offset) {
    constexpr std::array<int, 16> mpeg1_kbps{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0};
    constexpr std::array<int, 16> mpeg2_kbps{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0};
    constexpr std::array<int, 4> mpeg1_rates{44100, 48000, 32000, 0};
    constexpr std::array<int, 4> rate_divisors{4, 0, 2, 1};

    const std::uint64_t header = big_endian(file.at(offset, 4));
    const int divisor = rate_divisors[header >> 19 & 3];
    if ((header & 0xFFE60000) != 0xFFE20000 || divisor == 0) return std::nullopt;
    const bool mpeg1 = divisor == 1;
    const int kbps = (mpeg1 ? mpeg1_kbps : mpeg2_kbps)[header >> 12 & 15];
    const int rate = mpeg1_rates[header >> 10 & 3] / divisor;
    if (kbps == 0 || rate == 0) return std::nullopt;

    const int samples = mpeg1 ? 1152 : 576;
    const bool mono = (header >> 6 & 3) == 3;
    const int side_info_size = mpeg1 ? (mono ? 17 : 32) : (mono ? 9 : 17);
    return Frame{samples / 8 * kbps * 1000 / rate + (header >> 9 & 1), samples, rate, side_info_size};
}

/// Other data, such as a picture, can look like one header but hardly like three in a row.
bool starts_a_run(FileWindow& file, std::uint64_t offset, Frame frame) {
    for (int more = 0; more < 2 && offset + frame.size != file.size(); ++more) {
        offset += frame.size;
        const std::optional<Frame> next = frame_at(file, offset);
        if (!next || next->rate != frame.rate) return false;
        frame = *next;
    }
    return true;
}

/// How many frames follow, if this one is the header that encoders put in place of the first.
std::optional<std::uint64_t> declared_count(FileWindow& file, std::uint64_t offset, const Frame& frame) {
    const std::string_view tag = file.at(offset + 4 + frame.side_info_size, 12);
    const bool is_header = tag.size() == 12 && (tag.starts_with("Xing") || tag.starts_with("Info"));
    if (!is_header) return std::nullopt;
    return (tag[7] & 1) != 0 ? big_endian(tag.substr(8)) : 0;
}

}  // namespace

void inspect_mp3(FileWindow& file, Container& container, Work& work) {
    std::optional<Frame> first;
    std::uint64_t count = 0;
    std::uint64_t largest = 0;
    bool in_step = false;
    for (std::uint64_t offset = container.start; offset < file.size();) {
        work.check();
        const std::optional<Frame> frame = frame_at(file, offset);
        in_step = frame && (in_step || starts_a_run(file, offset, *frame));
        if (!in_step) {
            offset += std::max<std::uint64_t>(1, id3_size(file, offset));
            continue;
        }
        if (!first) {
            first = frame;
            container.start = offset;
        }
        if (frame->rate != first->rate) file.fail("changes its sample rate part of the way through");
        offset += frame->size;
        if (offset > file.size()) file.fail_cut_short("inside an MP3 frame");
        container.end = offset;
        largest = std::max(largest, frame->size);
        ++count;
    }
    if (!first) file.fail("holds no MP3 frames");
    if (const std::string_view tail = file.at(container.end, 3); tail == "TAG" || tail == "APE") {
        container.metadata.extras.insert("tags");
    }

    container.padded_size = container.end - container.start;
    if (const std::optional<std::uint64_t> declared = declared_count(file, container.start, *first)) {
        // Some encoders count the header's own frame.
        if (count < *declared) {
            file.fail_cut_short(std::format("with {} of its {}", with_commas(count), counted(*declared, "MP3 frame")));
        }
        if (count <= *declared + 1) return;
        container.start += first->size;
        --count;
    }
    container.frames = count * first->samples;
    container.padded_size = std::max(container.padded_size, (count + 2) * (largest + 1));
}

}  // namespace tw::sound
