#include "sound/container.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>

#include <tickwork/base/text.hpp>

namespace tw::sound {
namespace {

/// A program that writes to a pipe can't go back to fill in a size, so it leaves one at a limit of 31 or 32 bits.
bool is_placeholder(std::uint64_t size) {
    constexpr std::uint64_t slack = 256;
    const auto near = [&](std::uint64_t limit) { return size + slack >= limit && size <= limit + slack; };
    return near(0x7F000000) || near(0x7FFFF000) || near(0x80000000) || near(0xFFFFFFFF);
}

/// WAV and AIFF are both lists of named chunks.
void inspect_chunks(FileWindow& file, const Container& container, Work& work) {
    const std::string kind(file.at(container.start, 4));
    const auto number = kind == "RIFX" || kind == "FORM" ? big_endian : little_endian;
    const std::uint64_t declared_size = number(file.at(container.start + 4, 4));
    std::optional<std::uint64_t> long_data_size;
    bool has_samples = false;

    std::uint64_t offset = container.start + 12;
    while (offset + 8 <= file.size()) {
        work.check();
        const std::string name(file.at(offset, 4));
        std::uint64_t size = number(file.at(offset + 4, 4));
        offset += 8;
        const bool is_samples = name == "data" || name == "SSND";
        has_samples |= is_samples;
        if (name == "ds64") long_data_size = little_endian(file.at(offset + 8, 8));
        if (is_samples && long_data_size) size = *long_data_size;
        if (size > file.size() - offset) {
            if (is_samples && !long_data_size && is_placeholder(size)) return;
            if (is_samples) file.fail_cut_short(std::format("of the {} that it declares", with_commas(offset + size)));
            if (name == "smpl" || name == "INST" || name == "MARK") file.fail_cut_short("inside its loop points");
            break;
        }
        if (is_samples && size == 0 && declared_size < offset) return;
        offset += size + size % 2;
    }
    if (!has_samples) file.fail_cut_short("before its samples");
}

/// Whether a FLAC is whole shows only in decoding it.
void inspect_flac(FileWindow& file, Container& container, Work& work) {
    constexpr int comment_block = 4;
    std::uint64_t offset = container.start + 4;
    for (bool last = false; !last;) {
        work.check();
        const std::uint64_t header = big_endian(file.at(offset, 4));
        const std::uint64_t size = header & 0xFFFFFF;
        offset += 4;
        if (offset + size > file.size()) file.fail_cut_short("before its samples");
        last = (header >> 31) != 0;
        if ((header >> 24 & 0x7F) == comment_block) {
            std::string block;
            while (block.size() < size) {
                const std::string_view piece = file.at(offset + block.size(), size - block.size());
                if (piece.empty()) file.fail("shrank while it was being read");
                block += piece;
            }
            container.loop = loop_in_comments(block);
        }
        offset += size;
    }
}

SoundFormat identify(FileWindow& file, std::uint64_t start) {
    const std::string_view head = file.at(start, 12);
    if (head.ends_with("WAVE")) return SoundFormat::wav;
    if (head.ends_with("AIFF") || head.ends_with("AIFC")) return SoundFormat::aiff;
    if (head.starts_with("fLaC")) return SoundFormat::flac;
    if (head.starts_with("OggS")) return SoundFormat::ogg;
    if (start > 0 || big_endian(head.substr(0, 2)) >= 0xFFE0) return SoundFormat::mp3;
    file.fail("is not a WAV, AIFF, FLAC, Ogg or MP3 file");
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
    std::uint64_t value = 0;
    const char* const first = text.data();
    const auto [end, error] = std::from_chars(first, first + text.size(), value);
    return error == std::errc() && end == first + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

Container inspect_container(FileWindow& file, Work& work) {
    if (file.size() == 0) file.fail("is empty");
    const std::uint64_t start = id3_size(file, 0);
    if (start >= file.size()) file.fail_cut_short("before its samples");

    Container container{
        .format = identify(file, start), .start = start, .end = file.size(), .padded_size = file.size() - start};
    switch (container.format) {
        case SoundFormat::wav:
        case SoundFormat::aiff:
            inspect_chunks(file, container, work);
            break;
        case SoundFormat::flac:
            inspect_flac(file, container, work);
            break;
        case SoundFormat::ogg:
            inspect_ogg(file, container, work);
            break;
        case SoundFormat::mp3:
            inspect_mp3(file, container, work);
            break;
    }
    return container;
}

std::uint64_t id3_size(FileWindow& file, std::uint64_t offset) {
    constexpr std::size_t header_size = 10;
    const std::string_view header = file.at(offset, header_size);
    if (header.size() < header_size || !header.starts_with("ID3")) return 0;
    std::uint64_t size = 0;
    for (const char seven_bits : header.substr(6)) size = size << 7 | (seven_bits & 0x7F);
    const bool has_footer = (header[5] & 0x10) != 0;
    return header_size + size + (has_footer ? header_size : 0);
}

std::optional<Loop> loop_in_comments(std::string_view block) {
    const auto take = [&](std::size_t count) {
        const std::string_view taken = block.substr(0, count);
        block.remove_prefix(taken.size());
        return taken;
    };
    take(little_endian(take(4)));  // The encoder's name.

    std::optional<std::uint64_t> start, length, end;
    for (std::uint64_t left = little_endian(take(4)); left > 0 && !block.empty(); --left) {
        const std::string_view comment = take(little_endian(take(4)));
        const std::size_t equals = comment.find('=');
        std::string name = ascii_lower(comment.substr(0, equals));
        std::erase(name, '_');
        if (name == "loopstart") start = parse_count(comment.substr(equals + 1));
        if (name == "looplength") length = parse_count(comment.substr(equals + 1));
        if (name == "loopend") end = parse_count(comment.substr(equals + 1));
    }
    if (!start) return std::nullopt;
    if (length) end = *start + *length;
    return Loop{.start = *start, .end = end.value_or(std::numeric_limits<std::uint64_t>::max())};
}

std::vector<std::string> loop_comments(const SoundInfo& info) {
    if (info.loops.empty()) return {};
    const Loop& loop = info.loops.front();
    return {std::format("LOOPSTART={}", loop.start), std::format("LOOPLENGTH={}", loop.end - loop.start)};
}

}  // namespace tw::sound
