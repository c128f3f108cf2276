#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "container/dds_header.hpp"
#include "container/texture_files.hpp"

namespace tw::container {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t four_cc(std::string_view text) {
    return text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24;
}

/// The magic number and DDS_HEADER. The words that aren't named here stay 0.
std::vector<std::uint32_t> header_without_format(const GpuTexture& texture) {
    constexpr std::uint32_t required_flags = 0x1007;  // Caps, height, width and pixel format.
    constexpr std::uint32_t has_pitch = 0x8, has_levels = 0x20000, has_size = 0x80000;
    constexpr std::uint32_t caps_texture = 0x1000, caps_mips = 0x400008, caps_complex = 0x8, whole_cube = 0xFE00;
    const EncodedImage& top = texture.top();
    const bool plain = !has_blocks(top.codec());
    std::vector<std::uint32_t> header(32);
    header[0] = four_cc("DDS ");
    header[1] = 124;
    header[2] = required_flags | has_levels | (plain ? has_pitch : has_size);
    header[3] = top.size().height;
    header[4] = top.size().width;
    header[5] = plain ? encoded_size(top.codec(), {top.size().width, 1}) : top.bytes().size();
    header[7] = texture.levels.size();
    header[19] = 32;  // The size of the pixel format.
    header[27] = caps_texture | (texture.levels.size() > 1 ? caps_mips : 0) | (texture.is_cube ? caps_complex : 0);
    header[28] = texture.is_cube ? whole_cube : 0;
    return header;
}

constexpr std::uint32_t has_alpha = 0x1, has_code = 0x4, has_masks = 0x40;

void add_old_format(const GpuTexture& texture, std::vector<std::uint32_t>& header) {
    const Codec codec = texture.top().codec();
    if (codec == Codec::rgba8) {
        // Blue comes first, as that is the order that every old loader knows.
        std::ranges::copy(std::array{has_masks | has_alpha, 0U, 32U, 0xff0000U, 0xff00U, 0xffU, 0xff000000U},
                          &header[20]);
        return;
    }
    // Without the flag, some loaders show BC1's transparent pixels as black.
    header[20] = has_code | (codec == Codec::bc1 && texture.has_alpha ? has_alpha : 0);
    header[21] = four_cc(names_of(codec).older_codes.front());
}

void add_dx10_format(const GpuTexture& texture, std::vector<std::uint32_t>& header) {
    constexpr std::uint32_t two_dimensions = 3, cube = 0x4, one_layer = 1, premultiplied = 2;
    const FormatNumbers& dxgi = names_of(texture.top().codec()).dxgi;
    header[20] = has_code;
    header[21] = four_cc("DX10");
    // Straight alpha is left as "unknown", since D3DX refuses any other mode.
    header.insert(header.end(), {texture.srgb ? dxgi.srgb : dxgi.linear, two_dimensions, texture.is_cube ? cube : 0,
                                 one_layer, texture.is_premultiplied ? premultiplied : 0});
}

void write_as_bgra(Bytes rgba, Sink& sink, Work& work) {
    constexpr std::size_t piece_size = 1 << 20;
    for (std::size_t offset = 0; offset < rgba.size(); offset += piece_size) {
        const Bytes source = rgba.subspan(offset, std::min(piece_size, rgba.size() - offset));
        std::vector<std::uint8_t> piece(source.begin(), source.end());
        for (std::size_t red = 0; red < piece.size(); red += 4) std::swap(piece[red], piece[red + 2]);
        write_long(piece, sink, work);
    }
}

}  // namespace

void write_dds(const GpuTexture& texture, bool has_old_header, Sink& sink, Work& work) {
    std::vector<std::uint32_t> header = header_without_format(texture);
    (has_old_header ? add_old_format : add_dx10_format)(texture, header);
    sink.write(Bytes(reinterpret_cast<const std::uint8_t*>(header.data()), header.size() * sizeof header[0]));
    const auto write = has_old_header && texture.top().codec() == Codec::rgba8 ? write_as_bgra : write_long;
    for (std::size_t face = 0; face < texture.levels.front().size(); ++face) {
        for (const GpuTexture::Level& level : texture.levels) write(level[face].bytes(), sink, work);
    }
}

GpuTexture read_dds(Bytes bytes, Source& source) {
    const DdsHeader header = read_dds_header(source);
    const TextureShape& shape = header.shape;
    const PixelFormat format = pixel_format_of(header).value();
    GpuTexture texture{.levels = std::vector<GpuTexture::Level>(shape.levels),
                       .is_cube = shape.faces == 6 && shape.layers == 1,
                       .srgb = format.srgb,
                       .is_premultiplied = header.is_premultiplied};
    // Each face or layer has all its levels together, but a volume has each level's slices together.
    const std::uint32_t chains = shape.layers * shape.faces;
    for (std::uint32_t chain = 0; chain < chains; ++chain) {
        for (std::uint32_t level = 0; level < shape.levels; ++level) {
            const ImageSize size = level_size(shape, level);
            for (std::size_t slice = 0; slice < images_in(shape, level) / chains; ++slice) {
                const std::uint64_t start = source.position();
                source.skip(format.stored_size(size));
                texture.levels[level].push_back(
                    format.read(bytes.subspan(start, format.stored_size(size)), size, source.work()));
            }
        }
    }
    return texture;
}

}  // namespace tw::container
