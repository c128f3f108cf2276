#include <zlib-ng.h>

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include <tickwork/assets/image_write.hpp>

#include "image/png_filter.hpp"

// Strips of rows are deflated apart from each other, on any worker, and joined into one zlib stream.

namespace tw {
namespace {

constexpr std::size_t strip_size = 512 << 10;
constexpr std::size_t sprite_size = 128 << 10;

struct Strip {
    std::vector<std::uint8_t> deflated;
    std::uint32_t adler = 0;
    std::size_t filtered_size = 0;
};

void append_big_endian(std::vector<std::uint8_t>& bytes, std::uint32_t value) {
    for (const int shift : {24, 16, 8, 0}) bytes.push_back(static_cast<std::uint8_t>(value >> shift));
}

void write_chunk(Sink& sink, std::string_view name, Bytes data) {
    std::vector<std::uint8_t> chunk;
    chunk.reserve(data.size() + 12);
    append_big_endian(chunk, static_cast<std::uint32_t>(data.size()));
    chunk.insert(chunk.end(), name.begin(), name.end());
    chunk.insert(chunk.end(), data.begin(), data.end());
    append_big_endian(chunk, zng_crc32_z(0, &chunk[4], chunk.size() - 4));
    sink.write(chunk);
}

void write_header(const Image& image, Sink& sink) {
    constexpr std::array<std::uint8_t, 4> color_types = {0, 4, 2, 6};
    std::vector<std::uint8_t> header;
    append_big_endian(header, image.width());
    append_big_endian(header, image.height());
    header.push_back(static_cast<std::uint8_t>(8 * sample_size(image.sample_type())));
    header.push_back(color_types[image.channels() - 1]);
    header.resize(13);  // Deflate, adaptive filters, no interlacing.
    sink.write("\x89PNG\r\n\x1a\n");
    write_chunk(sink, "IHDR", header);
}

Strip deflate_rows(Bytes filtered, int level, bool first, bool last) {
    Strip strip{.adler = zng_adler32_z(1, filtered.data(), filtered.size()), .filtered_size = filtered.size()};
    if (first) strip.deflated = {0x78, 0x5e};  // The zlib header.
    const std::size_t start = strip.deflated.size();
    strip.deflated.resize(start + zng_compressBound(filtered.size()) + 16);

    zng_stream stream{.next_in = filtered.data(),
                      .avail_in = static_cast<std::uint32_t>(filtered.size()),
                      .next_out = &strip.deflated[start],
                      .avail_out = static_cast<std::uint32_t>(strip.deflated.size() - start)};
    if (zng_deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    zng_deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
    zng_deflateEnd(&stream);
    strip.deflated.resize(strip.deflated.size() - stream.avail_out);
    return strip;
}

Strip compress_strip(const Image& image, int top, int bottom) {
    constexpr int fast_level = 3;
    constexpr int thorough_level = 6;
    const bool last = bottom == image.height();
    const std::vector<std::uint8_t> filtered = filter_png_rows(image, top, bottom);
    Strip strip = deflate_rows(filtered, fast_level, top == 0, last);
    if (image.bytes().size() > sprite_size) return strip;

    // Flat art repeats whole pixels, which filters hide. In a small image, a second try costs little.
    Strip plain = deflate_rows(unfiltered_png_rows(image, top, bottom), thorough_level, top == 0, last);
    return std::move(plain.deflated.size() < strip.deflated.size() ? plain : strip);
}

}  // namespace

void write_png(const Image& image, Sink& sink, Work& work) {
    if (image.is_float()) throw std::runtime_error("a PNG can't hold floats");
    write_header(image, sink);
    const int rows = static_cast<int>(strip_size / image.row_size());
    const std::size_t count = (image.height() + rows - 1) / rows;
    std::uint32_t adler = 1;
    for (std::size_t done = 0; done < count;) {
        std::vector<Strip> strips(std::min(count - done, 8 * work.threads()));
        work.for_range(strips.size(), [&](std::size_t index) {
            const int top = static_cast<int>(done + index) * rows;
            strips[index] = compress_strip(image, top, std::min(top + rows, image.height()));
        });
        for (Strip& strip : strips) {
            work.check();
            adler = zng_adler32_combine(adler, strip.adler, static_cast<z_off64_t>(strip.filtered_size));
            if (++done == count) append_big_endian(strip.deflated, adler);
            write_chunk(sink, "IDAT", strip.deflated);
        }
        work.progress(static_cast<double>(done) / static_cast<double>(count));
    }
    write_chunk(sink, "IEND", {});
}

}  // namespace tw
