#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <utility>

#include "container/checks.hpp"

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
Block read_block(Source& source, std::uint64_t offset, std::uint64_t length) {
    constexpr std::uint64_t header_size = 24, sample_size = 16;
    constexpr std::uint8_t etc1s = 163, uastc = 166;
    if (length < 4 + header_size) source.fail("is damaged: it doesn't describe its pixel format");
    source.seek(offset + 10);
    const bool has_two_samples = source.little(2) >= header_size + 2 * sample_size;
    const std::uint8_t model = source.byte();
    // ETC1S becomes BC1 or ETC1 on a GPU, and with a second slice a format of twice their size.
    if (model == etc1s) return {has_two_samples ? 16U : 8U, 4, 4};
    if (model == uastc) return {16, 4, 4};
    source.skip(3);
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

}  // namespace

ContainerInfo check_ktx(Source& source) {
    source.seek(12);
    const std::string order = source.text(4);
    if (order != "\1\2\3\4" && order != "\4\3\2\1") source.fail("has a damaged KTX header");
    const auto next = [&] { return static_cast<std::uint32_t>(order[0] == 1 ? source.little(4) : source.big(4)); };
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
    return {.shape = shape, .gpu_bytes = bytes};
}

ContainerInfo check_ktx2(Source& source) {
    constexpr std::uint32_t plain = 0, zstandard = 2, zlib = 3;
    constexpr std::uint64_t level_index = 80;
    const auto next = [&] { return static_cast<std::uint32_t>(source.little(4)); };
    source.seek(20);
    const TextureShape shape = read_shape(source, next);
    const std::uint32_t scheme = next();
    const auto [format_offset, format_length] = read_range(source, 4);
    read_range(source, 4);  // Keys and values.
    read_range(source, 8);  // What the levels of a supercompressed file share.
    const Block block = read_block(source, format_offset, format_length);
    const bool is_unpacked_as_is = scheme == plain || scheme == zstandard || scheme == zlib;

    source.seek(level_index);
    std::uint64_t bytes = 0;
    for (std::uint32_t level = 0; level < shape.levels; ++level) {
        const auto [offset, length] = read_range(source, 8);
        const std::uint64_t declared = source.little(8);
        const std::uint64_t needed = level_bytes(shape, block, level);
        const std::uint64_t unpacked = scheme == plain ? length : declared;
        const bool fits = !is_unpacked_as_is || (unpacked >= needed && unpacked <= most_bytes(shape, block, level));
        if (length == 0 || offset < level_index || !fits) fail_level(source, level);
        bytes += is_unpacked_as_is ? unpacked : needed;
    }
    return {.shape = shape, .gpu_bytes = bytes > 0 ? std::optional(bytes) : std::nullopt};
}

}  // namespace tw::container
