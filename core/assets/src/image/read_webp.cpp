#include <webp/decode.h>

#include <algorithm>
#include <memory>
#include <new>
#include <string>

#include "image/decoders.hpp"

namespace tw {
namespace {

/// Takes the profile and the orientation from the file's chunks, and returns where those end.
std::uint64_t read_chunks(Source& source, Decoded& decoded) {
    source.seek(4);
    const std::uint64_t end = 8 + source.little(4);
    if (end > source.size()) source.fail_cut_short();
    for (std::uint64_t next = 12; next + 8 <= end;) {
        source.seek(next);
        const std::string name = source.text(4);
        const std::uint64_t size = source.little(4);
        if (name == "ICCP") decoded.profile = source.read(size);
        if (name == "EXIF") decoded.orientation = exif_orientation(source.read(size));
        next += 8 + size + size % 2;
    }
    return end;
}

void read_pixels(Source& source, std::uint64_t end, Image& image) {
    const std::unique_ptr<WebPIDecoder, void (*)(WebPIDecoder*)> decoder(
        WebPINewRGB(image.has_alpha() ? MODE_RGBA : MODE_RGB, image.row(0), image.bytes().size(),
                    static_cast<int>(image.row_size())),
        WebPIDelete);
    if (!decoder) throw std::bad_alloc();

    // Fed a little at a time, the decoder returns often enough to notice a cancel.
    constexpr std::uint64_t piece_size = 1 << 15;
    const auto file = std::make_unique_for_overwrite<std::uint8_t[]>(end);
    source.seek(0);
    VP8StatusCode status = VP8_STATUS_SUSPENDED;
    while (status == VP8_STATUS_SUSPENDED && source.position() < end) {
        source.read({file.get() + source.position(), std::min(piece_size, end - source.position())});
        status = WebPIUpdate(decoder.get(), file.get(), source.position());
        source.work().progress(static_cast<double>(source.position()) / static_cast<double>(end));
    }
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != VP8_STATUS_OK) source.fail("is a damaged WebP: its pixels can't be decoded");
}

}  // namespace

Decoded decode_webp(Source& source, const DecodeRequest& request) {
    Decoded decoded;
    const std::uint64_t end = read_chunks(source, decoded);
    source.seek(0);
    const std::vector<std::uint8_t> start = source.read(std::min<std::uint64_t>(end, 64));
    WebPBitstreamFeatures features{};
    if (WebPGetFeatures(start.data(), start.size(), &features) != VP8_STATUS_OK) {
        source.fail("is a damaged WebP: its header makes no sense");
    }
    if (features.has_animation != 0) source.fail("is an animated WebP, and only still ones are read");
    decoded.info = checked_info(source, features.width, features.height, features.has_alpha != 0 ? 4 : 3);
    if (request.header_only) return decoded;

    decoded.image = allocate(decoded.info);
    read_pixels(source, end, decoded.image);
    return decoded;
}

}  // namespace tw
