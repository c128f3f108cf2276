#include "sound/metadata.hpp"

#include <algorithm>
#include <initializer_list>

#include <tickwork/base/text.hpp>

namespace tw::sound {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

void add_tag(std::string_view written_name, std::string_view value, Metadata& metadata) {
    std::string name = ascii_lower(written_name);
    std::erase_if(name, [](char letter) { return letter < 'a' || letter > 'z'; });
    if (is_one_of(name, {"loopstart", "looplength", "loopend", channel_mask_tag})) {
        value.remove_prefix(std::min(value.size(), value.find_first_not_of(' ')));
        metadata.tags[name] = value.substr(0, value.find_last_not_of(" \r\n") + 1);
    } else if (!name.starts_with("encoder")) {
        metadata.extras.insert(name == "metadatablockpicture" ? "pictures" : "tags");
    }
}

/// Nearly every program signs its files, which is no loss to speak of.
bool has_tags_besides_software(std::string_view list) {
    Fields fields{list};
    if (fields.take(4) != "INFO") return false;
    if (fields.take(4) != "ISFT") return !fields.rest.empty();
    fields.take(fields.number(4));
    return fields.rest.size() > 1;
}

/// ID3 may put a zero after each 0xFF, so that no tag looks like an MP3 frame.
std::string without_stuffing(std::string_view bytes) {
    std::string plain;
    char last = 0;
    for (const char byte : bytes) {
        if (last != '\xFF' || byte != 0) plain += byte;
        last = byte;
    }
    return plain;
}

/// A frame with a name and a value of the user's own. Only ASCII matters here, so UTF-16 is narrowed to that.
void read_id3_pair(Fields frame, std::size_t language_size, Metadata& metadata) {
    const std::uint32_t encoding = frame.number(1);
    frame.take(language_size);
    frame.is_big_endian = true;
    std::string text;
    while (!frame.rest.empty()) {
        const std::uint32_t unit = frame.number(encoding == 1 || encoding == 2 ? 2 : 1);
        if (unit == 0xFFFE) frame.is_big_endian = !frame.is_big_endian;
        if (unit < 0x80) text += static_cast<char>(unit);
    }
    Fields pair{text};
    const std::string_view name = pair.take(pair.rest.find('\0'));
    pair.take(1);
    add_tag(name, pair.take(pair.rest.find('\0')), metadata);
}

}  // namespace

void read_chunk(FileWindow& file, std::string_view name, std::uint64_t offset, std::uint64_t size, Metadata& metadata) {
    const auto start = [&] { return file.at(offset, std::min<std::uint64_t>(size, FileWindow::capacity)); };
    if (is_one_of(name, {"fmt ", "smpl", "inst", "INST", "MARK", "CHAN"})) {
        metadata.chunks[std::string(name)] = file.copy(offset, size);
    } else if (equals_lower(name, "id3 ")) {
        read_id3(file.copy(offset, size), metadata);
    } else if (name == "cue " && size > 4) {
        metadata.extras.insert("cue points");
    } else if (is_one_of(name, {"acid", "basc"})) {
        metadata.extras.insert("tempo");
    } else if (is_one_of(name, {"bext", "iXML", "axml", "NAME", "AUTH", "(c) ", "ANNO", "COMT"}) ||
               (name == "LIST" && has_tags_besides_software(start()))) {
        metadata.extras.insert("tags");
    }
}

void read_vorbis_comments(std::string_view block, Metadata& metadata) {
    Fields fields{block};
    fields.take(fields.number(4));  // The encoder's name.
    for (std::uint32_t left = fields.number(4); left > 0 && !fields.rest.empty(); --left) {
        const std::string_view comment = fields.take(fields.number(4));
        const std::size_t equals = comment.find('=');
        if (equals != std::string_view::npos) add_tag(comment.substr(0, equals), comment.substr(equals + 1), metadata);
    }
}

void read_id3(std::string_view tag, Metadata& metadata) {
    Fields fields{tag, true};
    if (fields.take(3) != "ID3") return;
    const std::uint32_t version = fields.number(2) >> 8;
    const std::uint32_t flags = fields.number(1);
    fields.take(4);
    const bool is_stuffed = (flags & 0x80) != 0;
    // Version 4 stuffs frame by frame, and the earlier ones the whole tag.
    const std::string plain = is_stuffed && version < 4 ? without_stuffing(fields.rest) : "";
    if (!plain.empty()) fields.rest = plain;
    const std::size_t width = version == 2 ? 3 : 4;
    const auto take_size = [&] { return version < 4 ? fields.number(width) : seven_bit_number(fields.take(4)); };
    if ((flags & 0x40) != 0) fields.take(take_size() - (version < 4 ? 0 : 4));  // A longer header.

    while (!fields.rest.empty() && fields.rest.front() != 0) {
        const std::string_view name = fields.take(width);
        const std::uint64_t size = take_size();
        const std::uint32_t frame_flags = fields.number(version == 2 ? 0 : 2);
        std::string_view body = fields.take(size);
        if (is_one_of(name, {"TXXX", "TXX", "COMM", "COM"})) {
            if (version == 4 && (frame_flags & 1) != 0) body.remove_prefix(std::min<std::size_t>(4, body.size()));
            const bool unstuff = version == 4 && (is_stuffed || (frame_flags & 2) != 0);
            const std::string text = unstuff ? without_stuffing(body) : std::string(body);
            read_id3_pair({text}, name.starts_with('C') ? 3 : 0, metadata);
        } else if (!is_one_of(name, {"TSSE", "TSS", "TLEN", "TLE"})) {
            metadata.extras.insert(name.ends_with("PIC") ? "pictures" : "tags");
        }
    }
}

}  // namespace tw::sound
