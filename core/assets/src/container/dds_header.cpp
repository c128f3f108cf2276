#include "container/dds_header.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <span>
#include <string_view>
#include <utility>

namespace tw::container {
namespace {

using namespace std::string_view_literals;

constexpr Block half_block{8, 4, 4};
constexpr Block full_block{16, 4, 4};
constexpr Block pixel_pair{4, 2};

/// Formats that are numbered one after another and have one size.
struct Run {
    std::uint32_t first;
    std::uint32_t last;
    Block block;
};

constexpr auto dxgi_formats = std::to_array<Run>({
    {1, 4, {16}},           {5, 8, {12}},           {9, 22, {8}},          {23, 47, {4}},
    {48, 59, {2}},          {60, 65, {1}},          {66, 66, {1, 8}},      {67, 67, {4}},
    {68, 69, pixel_pair},   {70, 72, half_block},   {73, 78, full_block},  {79, 81, half_block},
    {82, 84, full_block},   {85, 86, {2}},          {87, 93, {4}},         {94, 99, full_block},
    {100, 101, {4}},        {102, 102, {8}},        {103, 103, {6, 2, 2}}, {104, 105, {12, 2, 2}},
    {106, 106, {6, 2, 2}},  {107, 107, pixel_pair}, {108, 109, {8, 2}},    {110, 110, {8, 4}},
    {111, 113, {1}},        {114, 115, {2}},        {116, 117, {4}},       {118, 120, {12, 2, 2}},
    {130, 130, pixel_pair}, {131, 131, {4, 1, 2}},  {132, 132, {3}},       {189, 189, {4}},
    {190, 190, {1}},        {191, 191, {2}},
});

/// ASTC has four DXGI numbers for each of these block sizes.
constexpr std::uint32_t first_astc = 133;
constexpr auto astc_sides = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({{4, 4},
                                                                                    {5, 4},
                                                                                    {5, 5},
                                                                                    {6, 5},
                                                                                    {6, 6},
                                                                                    {8, 5},
                                                                                    {8, 6},
                                                                                    {8, 8},
                                                                                    {10, 5},
                                                                                    {10, 6},
                                                                                    {10, 8},
                                                                                    {10, 10},
                                                                                    {12, 10},
                                                                                    {12, 12}});

constexpr auto direct3d9_formats = std::to_array<Run>({
    {20, 20, {3}},   {21, 22, {4}},   {23, 26, {2}},    {27, 28, {1}},   {29, 30, {2}},      {31, 35, {4}},
    {36, 36, {8}},   {40, 40, {2}},   {41, 41, {1}},    {50, 50, {1}},   {51, 51, {2}},      {52, 52, {1}},
    {60, 61, {2}},   {62, 67, {4}},   {70, 70, {2}},    {71, 71, {4}},   {73, 73, {2}},      {75, 79, {4}},
    {80, 81, {2}},   {82, 84, {4}},   {110, 110, {8}},  {111, 111, {2}}, {112, 112, {4}},    {113, 113, {8}},
    {114, 114, {4}}, {115, 115, {8}}, {116, 116, {16}}, {117, 117, {2}}, {118, 118, {1, 8}}, {119, 119, {4}},
});

/// Codes of four letters, each followed by a comma.
constexpr auto lettered_formats = std::to_array<std::pair<std::string_view, Block>>({
    {"DXT1,ATI1,BC4U,BC4S,CTX1,ETC ,ETC1,ETC2,ATC ,", half_block},
    {"DXT2,DXT3,DXT4,DXT5,ATI2,A2XY,BC5U,BC5S,BC6H,BC7L,BC7\0,ETCA,ATCA,ATCI,"sv, full_block},
    {"RXGB,RxBG,RBxG,xRBG,RGxB,xGxR,xGBR,A2D5,", full_block},  // DXT5, with its channels swapped about.
    {"RGBG,GRGB,UYVY,YUY2,", pixel_pair},
});

std::optional<Block> find_block(std::span<const Run> runs, std::uint32_t number) {
    const auto run = std::ranges::lower_bound(runs, number, {}, &Run::last);
    return run != runs.end() && run->first <= number ? std::optional(run->block) : std::nullopt;
}

void read_extension(Source& source, DdsHeader& header, std::uint32_t depth) {
    constexpr std::uint32_t line = 2, volume = 4, is_cube = 0x4, alpha_mode = 0x7, premultiplied = 2;
    header.dxgi = source.little(4);
    const std::uint64_t dimension = source.little(4);
    if (header.dxgi == 0 || dimension < line || dimension > volume) source.fail("has a damaged DX10 header");
    if ((source.little(4) & is_cube) != 0) header.shape.faces = 6;
    header.shape.layers = std::max<std::uint32_t>(1, source.little(4));
    header.shape.depth = dimension == volume ? depth : 1;
    if (dimension == line) header.shape.height = 1;
    header.is_premultiplied = (source.little(4) & alpha_mode) == premultiplied;
}

/// None for a pixel format that is not known.
std::optional<Block> block_of(const DdsHeader& header) {
    if (const std::uint32_t astc = (header.dxgi - first_astc) / 4; astc < astc_sides.size()) {
        return Block{16, astc_sides[astc].first, astc_sides[astc].second};
    }
    if (header.dxgi != 0) return find_block(dxgi_formats, header.dxgi);
    const std::uint32_t bits = header.pixel_bits;
    if (header.code.empty()) return bits < 8 ? Block{1, 8 / bits} : Block{(bits + 7) / 8};
    if (header.code.ends_with("\0\0\0"sv)) {
        return find_block(direct3d9_formats, static_cast<std::uint8_t>(header.code.front()));
    }
    for (const auto& [codes, block] : lettered_formats) {
        if (codes.find(header.code + ',') != std::string_view::npos) return block;
    }
    return std::nullopt;
}

/// For a format that has no decoder here.
std::string name_of(const DdsHeader& header) {
    if (header.dxgi != 0) return std::format("DXGI format {}", header.dxgi);
    if (header.code.empty()) return std::format("{}-bit indexed, signed or YUV", header.pixel_bits);
    const bool is_text = std::ranges::all_of(header.code, [](char letter) { return letter >= ' ' && letter <= '~'; });
    return is_text ? header.code : std::format("Direct3D format {}", static_cast<std::uint8_t>(header.code.front()));
}

}  // namespace

DdsHeader read_dds_header(Source& source) {
    constexpr std::uint32_t has_depth = 0x800000;
    constexpr std::uint32_t has_code = 0x4, has_small_palette = 0x8, has_palette = 0x20;
    constexpr std::uint32_t has_alpha = 0x3, has_plain_values = 0x20042;
    constexpr std::uint32_t is_cube = 0x200, cube_faces = 0xFC00, is_volume = 0x200000;
    const auto next = [&] { return static_cast<std::uint32_t>(source.little(4)); };

    DdsHeader header;
    source.seek(4);
    if (next() != 124) source.fail("has a damaged DDS header");
    const std::uint32_t flags = next();
    header.shape.height = next();
    header.shape.width = next();
    source.skip(4);  // The pitch, which many programs get wrong.
    const std::uint32_t depth = std::max(1U, next());
    header.shape.levels = std::max(1U, next());
    source.seek(80);
    const std::uint32_t format_flags = next();
    const std::string code = source.text(4);
    if ((format_flags & has_code) != 0 && code != "\0\0\0\0"sv) header.code = code;
    header.pixel_bits = next();
    for (std::uint32_t& mask : header.channel_masks) mask = next();
    if ((format_flags & has_alpha) == 0) header.channel_masks[3] = 0;
    header.has_plain_masks = (format_flags & has_plain_values) != 0 && (format_flags & has_palette) == 0;
    header.is_premultiplied = header.code == "DXT2" || header.code == "DXT4";
    source.skip(4);
    const std::uint32_t caps = next();
    source.seek(128);

    if (header.code == "DX10") {
        read_extension(source, header, depth);
    } else if ((caps & is_cube) != 0) {
        // Direct3D 9 allows a cube with only some of its faces.
        header.shape.faces = (caps & cube_faces) != 0 ? std::popcount(caps & cube_faces) : 6;
    } else if ((caps & is_volume) != 0 || (flags & has_depth) != 0) {
        header.shape.depth = depth;
    }
    if (header.code.empty()) {
        if (header.pixel_bits == 0 || header.pixel_bits > 128) source.fail("has a damaged DDS header");
        if ((format_flags & has_palette) != 0) source.skip(256 * 4);
        if ((format_flags & has_small_palette) != 0) source.skip(16 * 4);
    }
    check_shape(header.shape, source);
    return header;
}

std::optional<PixelFormat> pixel_format_of(const DdsHeader& header) {
    if (header.dxgi != 0) return dxgi_format(header.dxgi);
    if (!header.code.empty()) return older_format(header.code);
    if (!header.has_plain_masks) return std::nullopt;
    return masked_format(static_cast<int>(header.pixel_bits), header.channel_masks);
}

ContainerInfo check_dds(Source& source) {
    const DdsHeader header = read_dds_header(source);
    const std::optional<PixelFormat> format = pixel_format_of(header);
    ContainerInfo info{
        .shape = header.shape, .pixel_format = format ? format->name : name_of(header), .srgb = format && format->srgb};
    if (format) info.decoded_as = sample_type_of(format->codec);
    const std::optional<Block> block = block_of(header);
    if (!block) return info;
    std::uint64_t bytes = 0;
    for (std::uint32_t level = 0; level < header.shape.levels; ++level)
        bytes += level_bytes(header.shape, *block, level);
    source.require(bytes);
    info.gpu_bytes = bytes;
    return info;
}

}  // namespace tw::container
