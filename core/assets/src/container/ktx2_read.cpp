#include <zstd.h>

#include <algorithm>
#include <format>
#include <memory>
#include <vector>

#include "container/ktx_header.hpp"
#include "container/texture_files.hpp"

namespace tw::container {
namespace {

[[noreturn]] void fail_level(const Source& source, std::uint32_t level, std::string_view cause) {
    source.fail(std::format("is damaged: mip level {} {}", level, cause));
}

/// Passes a level's bytes to `take(offset, bytes)`, piece by piece.
template <class F>
void unpack(const Ktx2Header& header, std::uint32_t level, Source& source, F take) {
    const auto [offset, length, unpacked_length] = header.levels[level];
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    std::vector<std::uint8_t> packed;
    std::vector<std::uint8_t> piece(std::min<std::uint64_t>(ZSTD_DStreamOutSize(), unpacked_length + 1));
    ZSTD_inBuffer input{};
    source.seek(offset);
    std::uint64_t done = 0;
    for (std::size_t wanted = 1; wanted != 0 || done < unpacked_length;) {
        source.work().check();
        if (input.pos == input.size) {
            packed = source.read(std::min<std::uint64_t>(ZSTD_DStreamInSize(), offset + length - source.position()));
            input = {packed.data(), packed.size(), 0};
        }
        ZSTD_outBuffer output{piece.data(), piece.size(), 0};
        wanted = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_isError(wanted) != 0) {
            fail_level(source, level, std::format("can't be unpacked ({})", ZSTD_getErrorName(wanted)));
        }
        const bool has_run_dry = packed.empty() && output.pos == 0;
        if (has_run_dry || output.pos > unpacked_length - done)
            fail_level(source, level, "unpacks to the wrong length");
        take(done, Bytes(piece).first(output.pos));
        done += output.pos;
    }
}

}  // namespace

void check_packed_levels(Source& source) {
    const Ktx2Header header = read_ktx2_header(source);
    if (header.scheme != Supercompression::zstandard) return;
    for (std::uint32_t level = 0; level < header.shape.levels; ++level)
        unpack(header, level, source, [](std::uint64_t, Bytes) {});
}

GpuTexture read_ktx2(Bytes bytes, Source& source) {
    const Ktx2Header header = read_ktx2_header(source);
    const TextureShape& shape = header.shape;
    const PixelFormat format = vulkan_format(header.vulkan_format, header.color_model).value();
    GpuTexture texture{.levels = std::vector<GpuTexture::Level>(shape.levels),
                       .is_cube = shape.faces == 6 && shape.layers == 1 && shape.depth == 1,
                       .srgb = format.srgb || (header.vulkan_format == 0 && header.srgb),
                       .has_alpha = header.has_alpha,
                       .is_premultiplied = header.is_premultiplied};
    for (std::uint32_t level = 0; level < shape.levels; ++level) {
        const auto [offset, length, unpacked_length] = header.levels[level];
        const ImageSize size = level_size(shape, level);
        const std::size_t image_bytes = format.stored_size(size);
        if (unpacked_length != image_bytes * images_in(shape, level)) {
            fail_level(source, level, "has the wrong length for its size");
        }
        Bytes stored = bytes.subspan(offset, length);
        std::unique_ptr<std::uint8_t[]> unpacked;
        if (header.scheme == Supercompression::zstandard) {
            // Four bytes can stand for a block of 128 KB, and nothing packs tighter.
            if (unpacked_length / (32 << 10) > length) fail_level(source, level, "unpacks to the wrong length");
            unpacked = std::make_unique_for_overwrite<std::uint8_t[]>(unpacked_length);
            unpack(header, level, source,
                   [&](std::uint64_t start, Bytes piece) { std::ranges::copy(piece, unpacked.get() + start); });
            stored = {unpacked.get(), unpacked_length};
        }
        for (; !stored.empty(); stored = stored.subspan(image_bytes)) {
            texture.levels[level].push_back(format.read(stored.first(image_bytes), size, source.work()));
        }
    }
    return texture;
}

}  // namespace tw::container
