#include "container/ktx_header.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <string>
#include <utility>

namespace tw::container {
namespace {

/// Both versions have these six numbers in a row. A side, a layer count or a level count of 0 stands for one.
template <class F>
TextureShape read_shape(const Source& source, F next) {
    const auto count = [&] { return std::max(1U, next()); };
    const TextureShape shape{next(), count(), count(), count(), next(), count()};
    if (shape.faces != 1 && shape.faces != 6) source.fail(std::format("is damaged: it has {} faces", shape.faces));
    check_shape(shape, source);
    return shape;
}

[[noreturn]] void fail_level(const Source& source, std::uint32_t level) {
    source.fail(std::format("is damaged: mip level {} has the wrong length for its size", level));
}

/// Reads an offset and a length, which must lie inside the file.
std::pair<std::uint64_t, std::uint64_t> read_range(Source& source, int number_size) {
    const std::uint64_t offset = source.little(number_size);
    const std::uint64_t length = source.little(number_size);
    if (length > 0 && (offset > source.size() || length > source.size() - offset)) source.fail_cut_short();
    return {offset, length};
}

/// From the data format descriptor. Its bytes may be 0, for unknown, in a supercompressed file.
Block read_block(Source& source, std::uint64_t offset, std::uint64_t length, Ktx2Header& header) {
    constexpr std::uint64_t header_size = 24, sample_size = 16;
    if (length < 4 + header_size) source.fail("is damaged: it doesn't describe its pixel format");
    source.seek(offset + 10);
    const bool has_two_samples = source.little(2) >= header_size + 2 * sample_size;
    header.color_model = source.byte();
    source.skip(1);
    header.srgb = source.byte() == srgb_transfer;
    header.is_premultiplied = (source.byte() & premultiplied_flag) != 0;
    // ETC1S becomes BC1 or ETC1 on a GPU, and with a second slice a format of twice their size.
    if (header.color_model == etc1s_model) return {has_two_samples ? 16U : 8U, 4, 4};
    if (header.color_model == uastc_model) {
        source.seek(offset + 4 + header_size + 3);
        header.has_alpha = (source.byte() & 0xf) != uastc_rgb;
        return {16, 4, 4};
    }
    Block block{.width = source.byte() + 1U, .height = source.byte() + 1U, .depth = source.byte() + 1U};
    source.skip(1);
    block.bytes = source.byte();
    return block;
}

/// The most that a level can take. PVRTC pads a small one to 2×2 blocks, and no format has a block of over 32 bytes.
std::uint64_t most_bytes(const TextureShape& shape, Block block, std::uint32_t level) {
    block.bytes = block.bytes > 0 ? 4 * block.bytes : 32;
    return level_bytes(shape, block, level);
}

/// For a format that has no decoder here.
std::string name_of(const Ktx2Header& header) {
    constexpr auto models = std::to_array<std::pair<int, std::string_view>>({{131, "signed BC4"},
                                                                             {132, "signed BC5"},
                                                                             {160, "ETC1"},
                                                                             {161, "ETC2"},
                                                                             {162, "ASTC"},
                                                                             {etc1s_model, "ETC1S"},
                                                                             {164, "PVRTC"},
                                                                             {165, "PVRTC2"},
                                                                             {167, "UASTC HDR"}});
    const auto* const model = std::ranges::find(models, header.color_model, [](const auto& row) { return row.first; });
    return model != models.end() ? std::string(model->second) : std::format("Vulkan format {}", header.vulkan_format);
}

}  // namespace

ContainerInfo check_ktx(Source& source) {
    source.seek(12);
    const std::string order = source.text(4);
    if (order != "\1\2\3\4" && order != "\4\3\2\1") source.fail("has a damaged KTX header");
    const auto next = [&] { return static_cast<std::uint32_t>(order[0] == 1 ? source.little(4) : source.big(4)); };
    source.seek(28);
    const std::uint32_t gl_format = next();
    source.seek(48);
    const bool is_array = next() != 0;
    source.seek(36);
    const TextureShape shape = read_shape(source, next);
    source.skip(next());  // Keys and values.

    std::uint64_t bytes = 0;
    for (std::uint32_t level = 0; level < shape.levels; ++level) {
        const auto skip_padding = [&] { source.skip((4 - source.position() % 4) % 4); };
        skip_padding();
        const std::uint32_t length = next();
        const std::uint32_t parts = is_array ? 1 : shape.faces;  // A lone cube gives the length of one face.
        if (length == 0) fail_level(source, level);
        for (std::uint32_t part = 0; part < parts; ++part) {
            skip_padding();
            source.skip(length);
            bytes += length;
        }
    }
    return {.shape = shape, .gpu_bytes = bytes, .pixel_format = std::format("GL format {:#x}", gl_format)};
}

Ktx2Header read_ktx2_header(Source& source) {
    constexpr std::uint64_t level_index = 80;
    const auto next = [&] { return static_cast<std::uint32_t>(source.little(4)); };
    Ktx2Header header;
    source.seek(12);
    header.vulkan_format = next();
    source.skip(4);
    const TextureShape& shape = header.shape = read_shape(source, next);
    const std::uint32_t scheme = next();
    header.scheme = scheme == 1 || scheme > 3 ? Supercompression::other : static_cast<Supercompression>(scheme);
    const auto [format_offset, format_length] = read_range(source, 4);
    read_range(source, 4);  // Keys and values.
    read_range(source, 8);  // What the levels of a supercompressed file share.
    const Block block = read_block(source, format_offset, format_length, header);
    const bool is_unpacked_as_is = header.scheme != Supercompression::other;

    source.seek(level_index);
    for (std::uint32_t level = 0; level < shape.levels; ++level) {
        const auto [offset, length] = read_range(source, 8);
        const std::uint64_t declared = source.little(8);
        const std::uint64_t needed = level_bytes(shape, block, level);
        const std::uint64_t unpacked = header.scheme == Supercompression::none ? length : declared;
        const bool fits = !is_unpacked_as_is || (unpacked >= needed && unpacked <= most_bytes(shape, block, level));
        if (length == 0 || offset < level_index || !fits) fail_level(source, level);
        header.levels.push_back({offset, length, unpacked});
        header.gpu_bytes += is_unpacked_as_is ? unpacked : needed;
    }
    return header;
}

ContainerInfo check_ktx2(Source& source) {
    const Ktx2Header header = read_ktx2_header(source);
    const std::optional<PixelFormat> format = vulkan_format(header.vulkan_format, header.color_model);
    const bool can_unpack = header.scheme == Supercompression::none || header.scheme == Supercompression::zstandard;
    ContainerInfo info{
        .shape = header.shape, .pixel_format = format ? format->name : name_of(header), .srgb = header.srgb};
    if (format && can_unpack) info.decoded_as = sample_type_of(format->codec);
    if (header.scheme == Supercompression::zlib) info.pixel_format = "zlib-packed " + info.pixel_format;
    if (header.gpu_bytes > 0) info.gpu_bytes = header.gpu_bytes;
    return info;
}

}  // namespace tw::container
