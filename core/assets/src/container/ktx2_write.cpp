#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <stdexcept>
#include <vector>

#include "container/ktx_header.hpp"
#include "container/texture_files.hpp"

namespace tw::container {
namespace {

using namespace std::string_view_literals;

/// Higher levels take longer than encoding the blocks does, and save a few percent.
constexpr int zstd_level = 3;

/// Little-endian numbers, one after another.
struct Fields {
    std::vector<std::uint8_t> bytes;

    template <class... T>
    void add(int size, T... numbers) {
        for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
            for (int index = 0; index < size; ++index) bytes.push_back(static_cast<std::uint8_t>(number >> 8 * index));
        }
    }
};

/// The data format descriptor has one for each channel of a pixel, or each part of a block.
struct DescribedSample {
    std::uint8_t channel;
    int bits;
};

constexpr std::uint8_t alpha_channel = 15;

std::vector<DescribedSample> samples_of(const GpuTexture& texture) {
    const Codec codec = texture.top().codec();
    const auto bits = static_cast<int>(8 * encoded_size(codec, {1, 1}));
    if (!has_blocks(codec) && channels_of(codec) == 4) {
        return {{0, bits / 4}, {1, bits / 4}, {2, bits / 4}, {alpha_channel, bits / 4}};
    }
    constexpr std::uint8_t bc1_with_alpha = 1;
    if (codec == Codec::bc1) return {{bc1_with_alpha, bits}};
    if (codec == Codec::bc3) return {{alpha_channel, bits / 2}, {0, bits / 2}};
    if (codec == Codec::bc5) return {{0, bits / 2}, {1, bits / 2}};
    if (names_of(codec).color_model == uastc_model && texture.has_alpha) return {{uastc_rgba, bits}};
    return {{0, bits}};
}

Fields describe_format(const GpuTexture& texture) {
    constexpr int version = 2, bt709_primaries = 1;
    constexpr std::uint8_t is_linear = 0x10, is_signed = 0x40, is_float = 0x80;
    const Codec codec = texture.top().codec();
    const std::vector<DescribedSample> samples = samples_of(texture);
    const std::size_t size = 24 + 16 * samples.size();
    const int last_in_block = has_blocks(codec) ? 3 : 0;
    const bool has_floats = sample_type_of(codec) == ImageSample::float32;
    const bool has_sign = has_floats && !has_blocks(codec);
    Fields fields;
    fields.add(4, 4 + size, 0);
    fields.add(2, version, size);
    // KHR_texture_basisu wants no primaries for values that aren't colours.
    fields.add(1, names_of(codec).color_model, texture.srgb || has_floats ? bt709_primaries : 0,
               texture.srgb ? srgb_transfer : linear_transfer, texture.is_premultiplied ? premultiplied_flag : 0,
               last_in_block, last_in_block, 0, 0);
    fields.add(8, encoded_size(codec, {1, 1}));
    int offset = 0;
    for (const auto [channel, bits] : samples) {
        const int flags = (texture.srgb && channel == alpha_channel ? is_linear : 0) | (has_floats ? is_float : 0) |
                          (has_sign ? is_signed : 0);
        fields.add(2, offset);
        fields.add(1, bits - 1, channel | flags, 0, 0, 0, 0);
        if (has_floats) {
            fields.add(4, std::bit_cast<std::uint32_t>(has_sign ? -1.0F : 0.0F), std::bit_cast<std::uint32_t>(1.0F));
        } else {
            fields.add(4, 0, (std::uint64_t{1} << std::min(bits, 32)) - 1);
        }
        offset += bits;
    }
    return fields;
}

Fields name_writer() {
    constexpr std::string_view pair = "KTXwriter\0Tickwork\0"sv;
    Fields fields;
    fields.add(4, pair.size());
    fields.bytes.insert(fields.bytes.end(), pair.begin(), pair.end());
    fields.bytes.resize((fields.bytes.size() + 3) / 4 * 4);
    return fields;
}

std::size_t unpacked_size(const GpuTexture::Level& level) { return level.size() * level.front().bytes().size(); }

/// Writes a level as one frame, since some loaders read no second one.
void pack_level(const GpuTexture::Level& level, ZSTD_CCtx* context, Sink& sink, Work& work) {
    const auto checked = [](std::size_t result) {
        if (ZSTD_isError(result) != 0) throw std::runtime_error(ZSTD_getErrorName(result));
        return result;
    };
    checked(ZSTD_CCtx_setPledgedSrcSize(context, unpacked_size(level)));
    std::vector<std::uint8_t> buffer(std::min(ZSTD_CStreamOutSize(), ZSTD_compressBound(unpacked_size(level))));
    const auto pack = [&](ZSTD_inBuffer& input, ZSTD_EndDirective directive) {
        work.check();
        ZSTD_outBuffer output{buffer.data(), buffer.size(), 0};
        const std::size_t left = checked(ZSTD_compressStream2(context, &output, &input, directive));
        sink.write(Bytes(buffer).first(output.pos));
        return left;
    };
    for (const EncodedImage& image : level) {
        constexpr std::size_t piece = 1 << 19;
        for (ZSTD_inBuffer input{image.bytes().data(), 0, 0}; input.pos < image.bytes().size();) {
            input.size = std::min(input.pos + piece, image.bytes().size());
            pack(input, ZSTD_e_continue);
        }
    }
    for (ZSTD_inBuffer nothing{}; pack(nothing, ZSTD_e_end) != 0;) continue;
}

}  // namespace

void write_ktx2(const GpuTexture& texture, Sink& sink, Work& work) {
    const Codec codec = texture.top().codec();
    const FormatNumbers& vulkan = names_of(codec).vulkan;
    const std::size_t value_size = has_blocks(codec) ? 1 : encoded_size(codec, {1, 1}) / channels_of(codec);
    const Fields format = describe_format(texture);
    const Fields writer = name_writer();
    constexpr std::size_t index_offset = 80, index_entry = 24;
    const std::size_t format_offset = index_offset + index_entry * texture.levels.size();

    Fields header{{ktx2_signature.begin(), ktx2_signature.end()}};
    header.add(4, texture.srgb ? vulkan.srgb : vulkan.linear, value_size, texture.top().size().width,
               texture.top().size().height, 0, 0, texture.levels.front().size(), texture.levels.size(),
               Supercompression::zstandard);
    header.add(4, format_offset, format.bytes.size(), format_offset + format.bytes.size(), writer.bytes.size());
    header.bytes.resize(format_offset);
    const std::uint64_t start = sink.size();
    sink.write(header.bytes);
    sink.write(format.bytes);
    sink.write(writer.bytes);

    const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstd_level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    // The smallest level comes first in the file, and last in the index.
    std::vector<std::uint64_t> ends(texture.levels.size() + 1, sink.size() - start);
    for (std::size_t level = texture.levels.size(); level-- > 0;) {
        pack_level(texture.levels[level], context.get(), sink, work);
        ends[level] = sink.size() - start;
    }
    Fields index;
    for (std::size_t level = 0; level < texture.levels.size(); ++level) {
        index.add(8, ends[level + 1], ends[level] - ends[level + 1], unpacked_size(texture.levels[level]));
    }
    sink.overwrite(start + index_offset, index.bytes);
}

}  // namespace tw::container
