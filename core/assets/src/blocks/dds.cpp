#include <tickwork/assets/dds.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <format>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

constexpr std::uint32_t four_cc(std::string_view text) {
    return text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24;
}

/// The magic number and DDS_HEADER.
struct Header {
    std::uint32_t magic = four_cc("DDS ");
    std::uint32_t size = 124;
    std::uint32_t flags = 0;
    std::uint32_t height = 0;
    std::uint32_t width = 0;
    std::uint32_t pitch_or_size = 0;
    std::uint32_t depth = 0;
    std::uint32_t levels = 0;
    std::array<std::uint32_t, 11> reserved{};
    std::uint32_t format_size = 32;
    std::uint32_t format_flags = 0;
    std::uint32_t format_code = 0;
    std::uint32_t pixel_bits = 0;
    std::array<std::uint32_t, 4> channel_masks{};
    std::uint32_t caps = 0;
    std::uint32_t shape_caps = 0;
    std::array<std::uint32_t, 3> unused{};
};

/// DDS_HEADER_DXT10.
struct Extension {
    std::uint32_t format = 0;
    std::uint32_t dimension = 3;  // 2D
    std::uint32_t flags = 0;
    std::uint32_t array_size = 1;
    std::uint32_t alpha_mode = 0;  // Unknown, which means straight. D3DX refuses any other value.
};

static_assert(sizeof(Header) == 128 && sizeof(Extension) == 20 && std::endian::native == std::endian::little);

constexpr std::uint32_t required_flags = 0x1007;  // Caps, height, width and pixel format.
constexpr std::uint32_t has_pitch = 0x8;
constexpr std::uint32_t has_levels = 0x20000;
constexpr std::uint32_t has_size = 0x80000;
constexpr std::uint32_t format_has_code = 0x4;
constexpr std::uint32_t caps_texture = 0x1000;
constexpr std::uint32_t caps_mips = 0x400008;
constexpr std::uint32_t shape_cube_or_volume = 0x200200;
constexpr std::uint32_t extension_cube = 0x4;

struct Format {
    Codec codec;
    bool srgb;
    std::uint32_t dxgi;
    std::array<std::uint32_t, 2> older_codes;
};

constexpr std::array<Format, 12> formats{{
    {Codec::rgba8, false, 28, {}},
    {Codec::rgba8, true, 29, {}},
    {Codec::bc1, false, 71, {four_cc("DXT1")}},
    {Codec::bc1, true, 72, {}},
    {Codec::bc3, false, 77, {four_cc("DXT5")}},
    {Codec::bc3, true, 78, {}},
    {Codec::bc4, false, 80, {four_cc("ATI1"), four_cc("BC4U")}},
    {Codec::bc5, false, 83, {four_cc("ATI2"), four_cc("BC5U")}},
    {Codec::bc7, false, 98, {}},
    {Codec::bc7, true, 99, {}},
    {Codec::r16, false, 56, {}},
    {Codec::rgba16, false, 11, {}},
}};

/// Calls `body(offset, size)` for pieces that are copied between two looks at the stop token.
template <class F>
void in_pieces(std::size_t size, Work& work, F body) {
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t offset = 0; offset < size; offset += piece) {
        work.check();
        body(offset, std::min(piece, size - offset));
    }
}

template <class T>
void write_struct(const T& value, Sink& sink) {
    sink.write(Bytes(reinterpret_cast<const std::uint8_t*>(&value), sizeof value));
}

class Reader {
public:
    Reader(Bytes bytes, const std::filesystem::path& name) : bytes_(bytes), name_(name) {}

    [[noreturn]] void fail(std::string cause) const { throw FileError(name_, std::move(cause)); }

    Bytes take(std::size_t size, std::string_view part) {
        if (size > bytes_.size() - used_) {
            fail(std::format("the DDS file ends after {} bytes, inside {}", with_commas(bytes_.size()), part));
        }
        used_ += size;
        return bytes_.subspan(used_ - size, size);
    }

    template <class T>
    T take_header() {
        T value;
        std::memcpy(&value, take(sizeof value, "its header").data(), sizeof value);
        return value;
    }

private:
    Bytes bytes_;
    const std::filesystem::path& name_;
    std::size_t used_ = 0;
};

const Format& read_format(const Header& header, Reader& reader) {
    constexpr auto not_flat = "cube maps, volumes and arrays are not read, only single 2D textures";
    if ((header.shape_caps & shape_cube_or_volume) != 0) reader.fail(not_flat);

    auto found = formats.end();
    if ((header.format_flags & format_has_code) == 0 || header.format_code == 0) {
        constexpr std::array<std::uint32_t, 4> rgba_masks{0xff, 0xff00, 0xff0000, 0xff000000};
        if (header.pixel_bits == 32 && header.channel_masks == rgba_masks) found = formats.begin();
    } else if (header.format_code == four_cc("DX10")) {
        const auto extension = reader.take_header<Extension>();
        if (extension.dimension != Extension().dimension || (extension.flags & extension_cube) != 0 ||
            extension.array_size > 1) {
            reader.fail(not_flat);
        }
        found = std::ranges::find(formats, extension.format, &Format::dxgi);
    } else {
        found = std::ranges::find_if(formats, [&](const Format& format) {
            return std::ranges::count(format.older_codes, header.format_code) > 0;
        });
    }
    if (found == formats.end()) reader.fail("the pixel format is not BC1, BC3, BC4, BC5, BC7, RGBA8, R16 or RGBA16");
    return *found;
}

}  // namespace

void write_dds(const Dds& dds, Sink& sink, Work& work) {
    assert(!dds.levels.empty() && "a texture has at least its top level");
    const EncodedImage& top = dds.levels.front();
    const auto format = std::ranges::find_if(
        formats, [&](const Format& known) { return known.codec == top.codec() && known.srgb == dds.srgb; });
    assert(format != formats.end() && "this codec can't be tagged sRGB");

    const bool plain = !has_blocks(top.codec());
    Header header;
    header.flags = required_flags | has_levels | (plain ? has_pitch : has_size);
    header.height = top.size().height;
    header.width = top.size().width;
    header.pitch_or_size = plain ? encoded_size(top.codec(), {top.size().width, 1}) : top.bytes().size();
    header.levels = dds.levels.size();
    header.format_flags = format_has_code;
    header.format_code = four_cc("DX10");
    header.caps = caps_texture | (dds.levels.size() > 1 ? caps_mips : 0);
    write_struct(header, sink);
    write_struct(Extension{.format = format->dxgi}, sink);
    for (const EncodedImage& level : dds.levels) {
        in_pieces(level.bytes().size(), work,
                  [&](std::size_t offset, std::size_t size) { sink.write(level.bytes().subspan(offset, size)); });
    }
}

Dds read_dds(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Reader reader(bytes, name);
    refuse_lfs_pointer(name, to_text(bytes));
    if (!to_text(bytes).starts_with("DDS ")) reader.fail("not a DDS file");
    const auto header = reader.take_header<Header>();
    if (header.size != Header().size) reader.fail("the DDS header is damaged");
    const Format& format = read_format(header, reader);

    const std::uint32_t longest = std::max(header.width, header.height);
    if (std::min(header.width, header.height) == 0 || longest > max_image_side) {
        reader.fail(std::format("its size is {}×{}, but a side must be 1 to {} pixels", header.width, header.height,
                                with_commas(max_image_side)));
    }
    const std::uint32_t levels = std::max(header.levels, 1U);
    if (levels > static_cast<std::uint32_t>(std::bit_width(longest))) {
        reader.fail(std::format("a texture of {}×{} can't have {} mip levels", header.width, header.height, levels));
    }

    Dds dds{.srgb = format.srgb};
    for (std::uint32_t number = 0; number < levels; ++number) {
        const ImageSize size{std::max<int>(header.width >> number, 1), std::max<int>(header.height >> number, 1)};
        const Bytes stored = reader.take(encoded_size(format.codec, size), std::format("mip level {}", number));
        EncodedImage& level = dds.levels.emplace_back(format.codec, size);
        in_pieces(stored.size(), work, [&](std::size_t offset, std::size_t count) {
            std::memcpy(&level.bytes()[offset], &stored[offset], count);
        });
    }
    return dds;
}

Dds read_dds(const std::filesystem::path& file, Work& work) { return read_dds(read_file(file, work), file, work); }

}  // namespace tw
