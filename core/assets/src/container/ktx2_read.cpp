#include <zstd.h>

#include <algorithm>
#include <format>
#include <memory>

#include "container/ktx_header.hpp"
#include "container/texture_files.hpp"

namespace tw::container {
namespace {

[[noreturn]] void fail_level(const Source& source, std::uint32_t level, std::string_view cause) {
    source.fail(std::format("is damaged: mip level {} {}", level, cause));
}

void unpack(Bytes packed, std::span<std::uint8_t> unpacked, std::uint32_t level, const Source& source) {
    constexpr std::size_t piece = 1 << 20;
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    ZSTD_outBuffer output{unpacked.data(), 0, 0};
    for (std::size_t wanted = 1; wanted != 0 || output.pos < unpacked.size();) {
        source.work().check();
        const std::size_t done_before = input.pos + output.pos;
        output.size = std::min(output.pos + piece, unpacked.size());
        wanted = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_isError(wanted) != 0) {
            fail_level(source, level, std::format("can't be unpacked ({})", ZSTD_getErrorName(wanted)));
        }
        if (input.pos + output.pos == done_before) fail_level(source, level, "unpacks to the wrong length");
    }
}

}  // namespace

GpuTexture read_ktx2(Bytes bytes, Source& source) {
    const Ktx2Header header = read_ktx2_header(source);
    const TextureShape& shape = header.shape;
    const PixelFormat format = vulkan_format(header.vulkan_format, header.color_model).value();
    GpuTexture texture{.levels = std::vector<GpuTexture::Level>(shape.levels),
                       .is_cube = shape.faces == 6 && shape.layers == 1 && shape.depth == 1,
                       .srgb = format.srgb || (header.vulkan_format == 0 && header.srgb),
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
            unpack(stored, {unpacked.get(), unpacked_length}, level, source);
            stored = {unpacked.get(), unpacked_length};
        }
        for (; !stored.empty(); stored = stored.subspan(image_bytes)) {
            texture.levels[level].push_back(format.read(stored.first(image_bytes), size, source.work()));
        }
    }
    return texture;
}

}  // namespace tw::container
