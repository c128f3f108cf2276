#include <tickwork/assets/dds.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <format>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

#include "container/dds_header.hpp"

namespace tw {
namespace {

/// The magic number, DDS_HEADER and DDS_HEADER_DXT10 are this many 32-bit words. Those not named below stay 0.
constexpr std::size_t header_words = 37;
static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t four_cc(std::string_view text) {
    return text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24;
}

struct Format {
    Codec codec;
    bool srgb;
    std::uint32_t dxgi;
    std::array<std::string_view, 2> older_codes;
};

constexpr std::array<Format, 12> formats{{
    {Codec::rgba8, false, 28, {}},
    {Codec::rgba8, true, 29, {}},
    {Codec::bc1, false, 71, {"DXT1"}},
    {Codec::bc1, true, 72, {}},
    {Codec::bc3, false, 77, {"DXT5"}},
    {Codec::bc3, true, 78, {}},
    {Codec::bc4, false, 80, {"ATI1", "BC4U"}},
    {Codec::bc5, false, 83, {"ATI2", "BC5U"}},
    {Codec::bc7, false, 98, {}},
    {Codec::bc7, true, 99, {}},
    {Codec::r16, false, 56, {}},
    {Codec::rgba16, false, 11, {}},
}};

const Format& format_of(const container::DdsHeader& header, const Source& source) {
    constexpr std::array<std::uint32_t, 4> rgba_masks{0xff, 0xff00, 0xff0000, 0xff000000};
    const auto found = std::ranges::find_if(formats, [&](const Format& format) {
        if (header.dxgi != 0) return format.dxgi == header.dxgi;
        if (!header.code.empty()) return std::ranges::count(format.older_codes, header.code) > 0;
        return format.codec == Codec::rgba8 && header.pixel_bits == 32 && header.channel_masks == rgba_masks;
    });
    if (found == formats.end()) source.fail("the pixel format is not BC1, BC3, BC4, BC5, BC7, RGBA8, R16 or RGBA16");
    return *found;
}

}  // namespace

void write_dds(const Dds& dds, Sink& sink, Work& work) {
    assert(!dds.levels.empty() && "a texture has at least its top level");
    const EncodedImage& top = dds.levels.front();
    const auto format = std::ranges::find_if(
        formats, [&](const Format& known) { return known.codec == top.codec() && known.srgb == dds.srgb; });
    assert(format != formats.end() && "this codec can't be tagged sRGB");

    constexpr std::uint32_t required_flags = 0x1007;  // Caps, height, width and pixel format.
    constexpr std::uint32_t has_pitch = 0x8, has_levels = 0x20000, has_size = 0x80000, has_code = 0x4;
    constexpr std::uint32_t caps_texture = 0x1000, caps_mips = 0x400008, two_dimensions = 3;
    const bool plain = !has_blocks(top.codec());
    std::array<std::uint32_t, header_words> header{four_cc("DDS "), 124};
    header[2] = required_flags | has_levels | (plain ? has_pitch : has_size);
    header[3] = top.size().height;
    header[4] = top.size().width;
    header[5] = plain ? encoded_size(top.codec(), {top.size().width, 1}) : top.bytes().size();
    header[7] = dds.levels.size();
    header[19] = 32;  // The size of the pixel format.
    header[20] = has_code;
    header[21] = four_cc("DX10");
    header[27] = caps_texture | (dds.levels.size() > 1 ? caps_mips : 0);
    header[32] = format->dxgi;
    header[33] = two_dimensions;
    header[35] = 1;  // Layers. The alpha mode after it is "unknown", since D3DX refuses any other.
    sink.write(Bytes(reinterpret_cast<const std::uint8_t*>(header.data()), sizeof header));
    for (const EncodedImage& level : dds.levels) {
        constexpr std::size_t piece = 1 << 20;
        for (std::size_t offset = 0; offset < level.bytes().size(); offset += piece) {
            work.check();
            sink.write(level.bytes().subspan(offset, std::min(piece, level.bytes().size() - offset)));
        }
    }
}

Dds read_dds(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Source source(bytes, name, work);
    refuse_lfs_pointer(name, to_text(bytes));
    if (!to_text(bytes).starts_with("DDS ")) source.fail("not a DDS file");
    const container::DdsHeader header = container::read_dds_header(source);
    const TextureShape& shape = header.shape;
    if (shape.faces > 1 || shape.layers > 1 || shape.depth > 1) {
        source.fail("cube maps, volumes and arrays are not read, only single 2D textures");
    }
    const Format& format = format_of(header, source);
    if (std::max(shape.width, shape.height) > max_image_side) {
        source.fail(std::format("its size is {}×{}, but a side must be 1 to {} pixels", shape.width, shape.height,
                                with_commas(max_image_side)));
    }

    Dds dds{.srgb = format.srgb};
    for (std::uint32_t number = 0; number < shape.levels; ++number) {
        const ImageSize size{std::max<int>(shape.width >> number, 1), std::max<int>(shape.height >> number, 1)};
        source.require(encoded_size(format.codec, size));
        source.read(dds.levels.emplace_back(format.codec, size).bytes());
    }
    return dds;
}

Dds read_dds(const std::filesystem::path& file, Work& work) { return read_dds(read_file(file, work), file, work); }

}  // namespace tw
