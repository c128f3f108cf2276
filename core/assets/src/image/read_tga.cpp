#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "image/decoders.hpp"
#include "image/packed_pixels.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr std::size_t header_size = 18;
constexpr int longest_packet = 128;

struct Header {
    enum Kind { indexed = 1, color = 2, grey = 3 };

    explicit Header(Bytes bytes)
        : id_size(bytes[0]),
          map_type(bytes[1]),
          kind(bytes[2] & ~8),
          run_length((bytes[2] & 8) != 0),
          map_first(bytes[3] | bytes[4] << 8),
          map_length(bytes[5] | bytes[6] << 8),
          map_bits(bytes[7]),
          width(bytes[12] | bytes[13] << 8),
          height(bytes[14] | bytes[15] << 8),
          bits(bytes[16]),
          alpha_bits(bytes[17] & 0x0f),
          from_right((bytes[17] & 0x10) != 0),
          from_top((bytes[17] & 0x20) != 0),
          interleaved((bytes[17] & 0xc0) != 0) {}

    /// Many writers fill the fourth byte with alpha and declare none, but the 16th bit is often just noise.
    [[nodiscard]] BitFields fields(int color_bits) const {
        return BitFields::usual((color_bits + 7) / 8, color_bits == 32 || (color_bits == 16 && alpha_bits > 0));
    }

    int id_size;
    int map_type;
    int kind;
    bool run_length;
    int map_first;
    int map_length;
    int map_bits;
    int width;
    int height;
    int bits;
    int alpha_bits;
    bool from_right;
    bool from_top;
    bool interleaved;
};

bool is_color_depth(int bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

Palette read_palette(Source& source, const Header& header) {
    if (header.map_type == 0) return {};
    const BitFields fields = header.fields(header.map_bits);
    const std::vector<std::uint8_t> map = source.read(header.map_length * fields.size);
    if (header.kind != Header::indexed) return {};

    Palette palette(std::min(header.map_first + header.map_length, 256), {0, 0, 0, 255});
    const std::span entries = std::span(palette).subspan(header.map_first);
    for (std::size_t i = 0; i < entries.size(); ++i) fields.unpack(&map[i * fields.size], entries[i].data(), 1);
    if (header.alpha_bits == 0 && std::ranges::all_of(entries, [](auto entry) { return entry[3] == 0; })) {
        for (auto& entry : entries) entry[3] = 255;
    }
    return palette;
}

/// Undoes run-length coding, whose packets may run on from one row to the next.
class PacketReader {
public:
    PacketReader(Source& source, std::size_t pixel_size) : source_(source), pixel_size_(pixel_size) {}

    void read(std::span<std::uint8_t> row) {
        while (!row.empty()) {
            if (unused_.empty()) read_packet();
            const std::size_t count = std::min(row.size(), unused_.size());
            std::memcpy(row.data(), unused_.data(), count);
            row = row.subspan(count);
            unused_ = unused_.subspan(count);
        }
    }

private:
    void read_packet() {
        const int head = source_.byte();
        unused_ = std::span(packet_).first((head % longest_packet + 1) * pixel_size_);
        if (head < longest_packet) return source_.read(unused_);
        source_.read(unused_.first(pixel_size_));
        copy_strided(packet_.data(), 0, packet_.data() + pixel_size_, static_cast<std::ptrdiff_t>(pixel_size_),
                     head % longest_packet, pixel_size_);
    }

    Source& source_;
    std::size_t pixel_size_;
    std::array<std::uint8_t, longest_packet * 4> packet_{};
    std::span<std::uint8_t> unused_;
};

Image read_pixels(Source& source, const Header& header, int channels) {
    const int pixel_size = (header.bits + 7) / 8;
    const std::uint64_t pixels = static_cast<std::uint64_t>(header.width) * header.height;
    source.require(header.run_length ? pixels / longest_packet * (1 + pixel_size) : pixels * pixel_size);

    Image image(header.width, header.height, channels);
    PacketReader packets(source, pixel_size);
    std::vector<std::uint8_t> stored(header.width * pixel_size);
    for (int y = 0; y < header.height; ++y) {
        rows_done(source, y, header.height);
        if (header.run_length) {
            packets.read(stored);
        } else {
            source.read(stored);
        }
        std::uint8_t* row = image.row(header.from_top ? y : header.height - 1 - y);
        if (header.kind == Header::color) {
            header.fields(header.bits).unpack(stored.data(), row, header.width);
        } else {
            std::ranges::copy(stored, row);
        }
    }
    return image;
}

/// Version 2 files end in a footer, which points to an extension area that says so.
bool is_premultiplied(Source& source) {
    constexpr int footer_size = 26;
    constexpr int alpha_type_offset = 494;
    constexpr int premultiplied = 4;
    if (source.left() < footer_size) return false;
    source.seek(source.size() - footer_size);
    const std::uint64_t extension = source.little(4);
    source.skip(4);
    if (source.text(16) != "TRUEVISION-XFILE") return false;
    if (extension == 0 || extension + alpha_type_offset >= source.size()) return false;
    source.seek(extension + alpha_type_offset);
    return source.byte() == premultiplied;
}

}  // namespace

bool looks_like_tga(Bytes start) {
    if (start.size() < header_size) return false;
    const Header header(start);
    if (header.interleaved || header.map_type > 1) return false;
    if (header.map_type == 1 && header.map_length > 0 && !is_color_depth(header.map_bits)) return false;
    if (header.kind == Header::indexed) {
        return header.bits == 8 && header.map_type == 1 && header.map_length > 0 && header.map_first < 256;
    }
    if (header.kind == Header::grey) return header.bits == 8 || header.bits == 16;
    return header.kind == Header::color && is_color_depth(header.bits);
}

Decoded decode_tga(Source& source, const DecodeRequest& request) {
    const std::vector<std::uint8_t> start = source.read(header_size);
    if (!looks_like_tga(start)) source.fail("changed while it was being read");
    const Header header(start);
    source.skip(header.id_size);
    const Palette palette = read_palette(source, header);
    const int stored_channels = header.kind == Header::color ? header.fields(header.bits).channels() : header.bits / 8;

    Decoded decoded;
    decoded.info =
        checked_info(source, header.width, header.height, palette.empty() ? stored_channels : channels_of(palette));
    decoded.orientation = header.from_right ? 2 : 1;
    if (request.header_only) return decoded;

    decoded.image = read_pixels(source, header, stored_channels);
    if (header.alpha_bits == 0) fill_unused_alpha(decoded.image, source.work());
    if (!palette.empty()) decoded.image = expand_palette(decoded.image, palette, source);
    if (decoded.image.has_alpha() && is_premultiplied(source)) remove_matte(decoded.image, Matte::black, source.work());
    return decoded;
}

}  // namespace tw
