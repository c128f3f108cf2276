#include "sound/container.hpp"

#include <format>
#include <string>
#include <string_view>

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
void inspect_chunks(FileWindow& file, Container& container, Work& work) {
    const std::string kind(file.at(container.start, 4));
    container.metadata.is_big_endian = kind == "RIFX" || kind == "FORM";
    const auto number = container.metadata.is_big_endian ? big_endian : little_endian;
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
        read_chunk(file, name, offset, size, container.metadata);
        offset += size + size % 2;
    }
    if (!has_samples) file.fail_cut_short("before its samples");
}

void read_flac_block(FileWindow& file, std::uint64_t type, std::uint64_t offset, std::uint64_t size,
                     Metadata& metadata) {
    constexpr std::uint64_t stream_info = 0, application = 2, comments = 4, cue_sheet = 5, picture = 6;
    if (type == stream_info) {
        const int channels = static_cast<int>(big_endian(file.at(offset + 12, 1)) >> 1 & 7) + 1;
        // FLAC's own decoder puts the surrounds of 5.0 and 5.1 at the sides.
        constexpr std::uint32_t back_to_side = 0x630;
        const std::uint32_t mask = usual_speakers(channels).mask ^ (channels == 5 || channels == 6 ? back_to_side : 0);
        metadata.layout = StoredLayout{.speakers = {mask}};
    }
    if (type == comments) read_vorbis_comments(file.copy(offset, size), metadata);
    if (type == cue_sheet) metadata.extras.insert("cue points");
    if (type == picture) metadata.extras.insert("pictures");
    if (type == application && size >= 12) {
        // `flac --keep-foreign-metadata` keeps each chunk of the original in a block.
        const std::string head(file.at(offset, 8));
        if (!head.starts_with("riff") && !head.starts_with("aiff")) return;
        metadata.is_big_endian = head.starts_with("aiff");
        read_chunk(file, head.substr(4), offset + 12, size - 12, metadata);
    }
}

/// Whether a FLAC is whole shows only in decoding it.
void inspect_flac(FileWindow& file, Container& container, Work& work) {
    std::uint64_t offset = container.start + 4;
    for (bool last = false; !last;) {
        work.check();
        const std::uint64_t header = big_endian(file.at(offset, 4));
        const std::uint64_t size = header & 0xFFFFFF;
        offset += 4;
        if (offset + size > file.size()) file.fail_cut_short("before its samples");
        last = (header >> 31) != 0;
        read_flac_block(file, header >> 24 & 0x7F, offset, size, container.metadata);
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

}  // namespace

Container inspect_container(FileWindow& file, Work& work) {
    if (file.size() == 0) file.fail("is empty");
    const std::uint64_t start = id3_size(file, 0);
    if (start >= file.size()) file.fail_cut_short("before its samples");

    Container container{
        .format = identify(file, start), .start = start, .end = file.size(), .padded_size = file.size() - start};
    read_id3(file.copy(0, start), container.metadata);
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
    const bool has_footer = (header[5] & 0x10) != 0;
    return header_size + seven_bit_number(header.substr(6)) + (has_footer ? header_size : 0);
}

}  // namespace tw::sound
