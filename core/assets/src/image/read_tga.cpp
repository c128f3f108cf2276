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

/// What the extension area of a version 2 file says that the attribute bits hold.
enum class Attributes { none, ignorable, undefined, alpha, premultiplied, unsaid };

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
        return BitFields::usual((color_bits + 7) / 8,
                                color_bits == 32 || (color_bits == 16 && (alpha_bits > 0 || says_alpha())));
    }

    [[nodiscard]] bool says_alpha() const {
        return attributes == Attributes::alpha || attributes == Attributes::premultiplied;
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
    Attributes attributes = Attributes::unsaid;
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

/// Version 2 files end in a footer, which may point to an extension area.
Attributes read_attributes(Source& source) {
    constexpr int footer_size = 26;
    constexpr int attributes_offset = 494;
    if (source.left() < footer_size) return Attributes::unsaid;
    source.seek(source.size() - footer_size);
    const std::uint64_t extension = source.little(4);
    source.skip(4);
    if (source.text(16) != "TRUEVISION-XFILE") return Attributes::unsaid;
    if (extension == 0 || extension + attributes_offset >= source.size() - footer_size) return Attributes::unsaid;
    source.seek(extension + attributes_offset);
    return std::min(static_cast<Attributes>(source.byte()), Attributes::unsaid);
}

/// Decides whether the attribute bits, which were read as alpha, are that.
void settle_alpha(const Header& header, Decoded& decoded, Work& work) {
    Image& image = decoded.image;
    if (is_opaque(image, work)) return;
    if (header.attributes == Attributes::premultiplied) remove_matte(image, Matte::black, work);
    // Writers of 16-bit colour declare its spare bit whether or not they use it.
    const bool one_bit =
        header.kind != Header::grey && (header.kind == Header::color ? header.bits : header.map_bits) == 16;
    if (header.says_alpha()) return;
    const bool declared = header.attributes == Attributes::unsaid && header.alpha_bits > 0;
    if (declared && !one_bit) return;

    if (header.attributes == Attributes::none || header.attributes == Attributes::ignorable) {
        fill_channel(image, image.channels() - 1, 1, work);
        decoded.notes.emplace_back("The file says that its attribute bits are not alpha, so the image is opaque.");
    } else if (fill_unused_alpha(image, work)) {
        decoded.notes.emplace_back("Its attribute bits are all zero, so the image is opaque.");
    } else if (!declared) {
        decoded.notes.emplace_back("The file doesn't say what its attribute bits hold. They were taken as alpha.");
    }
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
    Header header(start);
    header.attributes = read_attributes(source);
    source.seek(header_size + header.id_size);
    const Palette palette = read_palette(source, header);
    const int stored_channels = header.kind == Header::color ? header.fields(header.bits).channels() : header.bits / 8;

    Decoded decoded;
    decoded.info =
        checked_info(source, header.width, header.height, palette.empty() ? stored_channels : channels_of(palette));
    decoded.orientation = header.from_right ? 2 : 1;
    if (request.header_only) return decoded;

    decoded.image = read_pixels(source, header, stored_channels);
    if (!palette.empty()) decoded.image = expand_palette(decoded.image, palette, source);
    settle_alpha(header, decoded, source.work());
    return decoded;
}

}  // namespace tw
