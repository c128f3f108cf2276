#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <vector>

#include "image/decoders.hpp"
#include "image/packed_pixels.hpp"

namespace tw {
namespace {

constexpr std::uint64_t file_header_size = 14;
constexpr std::uint64_t oldest_header_size = 12;
constexpr std::uint64_t usual_header_size = 40;

enum Compression : std::uint32_t { none = 0, rle8 = 1, rle4 = 2, masks = 3, masks_with_alpha = 6 };

struct Header {
    std::uint64_t pixels_offset = 0;
    std::uint64_t size = 0;
    std::int64_t width = 0;
    std::int64_t height = 0;  ///< Negative if the top row comes first.
    int bits = 0;
    std::uint64_t compression = none;
    std::uint64_t palette_size = 0;
    BitFields fields;

    [[nodiscard]] bool indexed() const { return bits <= 8; }
    [[nodiscard]] bool run_length() const { return compression == rle8 || compression == rle4; }
    [[nodiscard]] int row(int stored_row) const { return height < 0 ? stored_row : int(height) - 1 - stored_row; }
};

bool is_supported(const Header& header) {
    switch (header.compression) {
        case none:
            return std::ranges::count(std::array{1, 2, 4, 8, 16, 24, 32}, header.bits) > 0;
        case rle8:
            return header.bits == 8;
        case rle4:
            return header.bits == 4;
        case masks:
        case masks_with_alpha:
            return header.bits == 16 || header.bits == 32;
        default:
            return false;
    }
}

Header read_header(Source& source) {
    source.seek(10);
    Header header{.pixels_offset = source.little(4), .size = source.little(4)};
    const bool oldest = header.size == oldest_header_size;
    if (!oldest && header.size < usual_header_size) source.fail("is a damaged BMP: its header has an unknown size");
    header.width = static_cast<std::int32_t>(source.little(oldest ? 2 : 4));
    header.height = static_cast<std::int32_t>(source.little(oldest ? 2 : 4));
    source.skip(2);
    header.bits = static_cast<int>(source.little(2));
    if (!oldest) {
        header.compression = source.little(4);
        source.skip(12);
        header.palette_size = source.little(4);
        source.skip(4);
    }
    if (!is_supported(header)) {
        source.fail(std::format("is a BMP of a kind that isn't read: {} bits a pixel with compression {}", header.bits,
                                header.compression));
    }
    header.fields = BitFields::usual(header.bits / 8, header.bits == 32);
    if (header.compression >= masks) {
        const bool alpha = header.compression == masks_with_alpha || header.size >= usual_header_size + 16;
        for (int i = 0; i < 4; ++i) header.fields.masks[i] = i < 3 || alpha ? source.little(4) : 0;
    }
    if (header.pixels_offset < file_header_size + header.size) {
        source.fail("is a damaged BMP: its pixels start inside its header");
    }
    return header;
}

Palette read_palette(Source& source, const Header& header) {
    if (!header.indexed()) return {};
    source.seek(file_header_size + header.size);
    const BitFields fields = BitFields::usual(header.size == oldest_header_size ? 3 : 4, false);
    const std::uint64_t room = (header.pixels_offset - source.position()) / fields.size;
    const std::uint64_t most = std::uint64_t{1} << header.bits;
    Palette palette(std::min({header.palette_size == 0 ? most : header.palette_size, most, room}), {0, 0, 0, 255});
    if (palette.empty()) source.fail("is a damaged BMP: it has no palette");
    for (auto& entry : palette) fields.unpack(source.read(fields.size).data(), entry.data(), 1);
    return palette;
}

std::vector<std::uint8_t> read_profile(Source& source, const Header& header) {
    constexpr std::uint64_t version_5_size = 124;
    if (header.size < version_5_size) return {};
    source.seek(file_header_size + 56);
    if (source.text(4) != "DEBM") return {};  // "MBED", as a little-endian number.
    source.seek(file_header_size + 112);
    const std::uint64_t offset = source.little(4);
    const std::uint64_t size = source.little(4);
    source.seek(file_header_size + offset);
    return source.read(size);
}

Image read_rows(Source& source, const Header& header, const ImageInfo& info) {
    std::vector<std::uint8_t> stored((info.width * header.bits + 31) / 32 * 4);
    source.require(stored.size() * info.height);
    Image image(info.width, info.height, header.indexed() ? 1 : info.channels);
    for (int y = 0; y < info.height; ++y) {
        rows_done(source, y, info.height);
        source.read(stored);
        if (header.indexed()) {
            unpack_bits(stored.data(), header.bits, image.row(header.row(y)), info.width);
        } else {
            header.fields.unpack(stored.data(), image.row(header.row(y)), info.width);
        }
    }
    return image;
}

/// Pixels that the codes jump over get the palette's first colour.
Image read_runs(Source& source, const Header& header, const ImageInfo& info) {
    // Jumps let a few bytes claim any size, so a large image must have the bytes that runs would need.
    constexpr std::uint64_t large = 4096 * 4096;
    if (info.pixels() > large) source.require(info.pixels() / 128);
    Image image(info.width, info.height, 1);
    for (int y = 0; y < info.height; ++y) {
        source.work().check();
        std::fill_n(image.row(y), info.width, 0);
    }

    enum Escape { end_of_row, end_of_image, jump };
    std::array<std::uint8_t, 256> packed{};
    for (int x = 0, y = 0; y < info.height;) {
        int count = source.byte();
        const std::uint8_t code = source.byte();
        if (count > 0) {
            packed.fill(code);
        } else if (code == end_of_row) {
            x = 0;
            rows_done(source, ++y, info.height);
        } else if (code == end_of_image) {
            break;
        } else if (code == jump) {
            x = std::min(x + source.byte(), info.width);
            y += source.byte();
        } else {
            count = code;
            source.read(std::span(packed).first((count * header.bits + 15) / 16 * 2));
        }
        // Some writers also code the padding at the end of a row.
        count = std::min(count, info.width - x);
        if (count > 0) unpack_bits(packed.data(), header.bits, image.row(header.row(y)) + x, count);
        x += count;
    }
    return image;
}

}  // namespace

Decoded decode_bmp(Source& source, const DecodeRequest& request) {
    const Header header = read_header(source);
    const Palette palette = read_palette(source, header);
    Decoded decoded;
    decoded.info = checked_info(source, header.width, std::abs(header.height),
                                header.indexed() ? channels_of(palette) : header.fields.channels());
    if (request.header_only) return decoded;

    decoded.profile = read_profile(source, header);
    source.seek(header.pixels_offset);
    decoded.image = (header.run_length() ? read_runs : read_rows)(source, header, decoded.info);
    if (header.indexed()) decoded.image = expand_palette(decoded.image, palette, source);
    if (header.compression == none && !fill_unused_alpha(decoded.image, source.work()) &&
        !is_opaque(decoded.image, source.work())) {
        decoded.notes.emplace_back("The file doesn't say what each pixel's fourth byte holds. It was taken as alpha.");
    }
    return decoded;
}

}  // namespace tw
