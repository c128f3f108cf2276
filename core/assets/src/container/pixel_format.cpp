#include "container/pixel_format.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <format>
#include <stdexcept>

#include "container/ktx_header.hpp"

namespace tw::container {
namespace {

constexpr std::uint8_t plain = 1;

constexpr auto codec_names = std::to_array<CodecNames>({
    {Codec::bc1, {71, 72}, {133, 134}, 128, {"DXT1"}},
    {Codec::bc2, {74, 75}, {135, 136}, 129, {"DXT3", "DXT2"}},
    {Codec::bc3, {77, 78}, {137, 138}, 130, {"DXT5", "DXT4"}},
    {Codec::bc4, {80}, {139}, 131, {"ATI1", "BC4U"}},
    {Codec::bc5, {83}, {141}, 132, {"ATI2", "BC5U"}},
    {Codec::bc6h, {95}, {143}, 133, {}},
    {Codec::bc6h_signed, {96}, {144}, 133, {}},
    {Codec::bc7, {98, 99}, {145, 146}, 134, {}},
    {Codec::astc, {}, {157, 158}, 162, {}},
    {Codec::uastc, {}, {}, uastc_model, {}},
    {Codec::rgba8, {28, 29}, {37, 43}, plain, {}},
    {Codec::r16, {56}, {70}, plain, {}},
    {Codec::rgba16, {11}, {91}, plain, {"\x24"}},
    {Codec::rgba16f, {10}, {97}, plain, {"\x71"}},
    {Codec::r32f, {41}, {100}, plain, {"\x72"}},
    {Codec::rgba32f, {2}, {109}, plain, {"\x74"}},
});
static_assert(codec_names.size() == codec_count, "give each Codec its row");

/// An uncompressed format that is only read. Its name spells out its fields from the lowest bit, where X is unused and
/// E is a shared exponent. An F at the end stands for floats.
struct OtherFormat {
    std::string_view name;
    FormatNumbers dxgi;
    FormatNumbers vulkan;
    std::string_view older_code;
};

constexpr auto other_formats = std::to_array<OtherFormat>({
    {"R8", {61}, {9, 15}},
    {"A8", {65}},
    {"R8G8", {49}, {16, 22}},
    {"R8G8B8", {}, {23, 29}},
    {"B8G8R8", {}, {30, 36}},
    {"B8G8R8A8", {87, 91}, {44, 50}},
    {"B8G8R8X8", {88, 93}},
    {"B5G6R5", {85}, {4}},
    {"B5G5R5A1", {86}, {8}},
    {"A1B5G5R5", {}, {6}},
    {"B4G4R4A4", {115}},
    {"A4B4G4R4", {191}, {2}},
    {"R10G10B10A2", {24}, {64}},
    {"R16G16", {35}, {77}},
    {"R16G16B16", {}, {84}},
    {"R16F", {54}, {76}, "\x6f"},
    {"R16G16F", {34}, {83}, "\x70"},
    {"R16G16B16F", {}, {90}},
    {"R32G32F", {16}, {103}, "\x73"},
    {"R32G32B32F", {6}, {106}},
    {"R11G11B10F", {26}, {122}},
    {"R9G9B9E5F", {67}, {123}},
});

constexpr std::string_view channel_letters = "RGBA";

PixelLayout parse_layout(std::string_view name) {
    PixelLayout layout{.is_float = name.ends_with('F')};
    const char* const end = name.data() + name.size() - (layout.is_float ? 1 : 0);
    int offset = 0;
    for (const char* letter = name.data(); letter != end;) {
        PixelLayout::Field field{.offset = offset};
        const char* const next = std::from_chars(letter + 1, end, field.bits).ptr;
        if (*letter == 'E') layout.exponent = field;
        if (const std::size_t channel = channel_letters.find(*letter); channel < 4) layout.rgba[channel] = field;
        offset += field.bits;
        letter = next;
    }
    layout.bytes = offset / 8;
    return layout;
}

PixelFormat format_of(std::string name, const PixelLayout& layout, bool srgb) {
    const int widest = std::ranges::max(layout.rgba, {}, &PixelLayout::Field::bits).bits;
    const Codec narrow = layout.is_float ? Codec::rgba16f : Codec::rgba8;
    const Codec wide = layout.is_float ? Codec::rgba32f : Codec::rgba16;
    return {std::move(name), widest > (layout.is_float ? 16 : 8) ? wide : narrow, srgb, layout};
}

PixelFormat format_of(Codec codec, bool srgb) { return {std::string(codec_name(codec)), codec, srgb}; }

template <class CodecRow, class OtherRow>
std::optional<PixelFormat> numbered_format(std::uint32_t number, CodecRow of_codec, OtherRow of_other) {
    for (const CodecNames& names : codec_names) {
        if ((names.*of_codec).has(number)) return format_of(names.codec, (names.*of_codec).srgb == number);
    }
    for (const OtherFormat& other : other_formats) {
        if (!(other.*of_other).has(number)) continue;
        return format_of(std::string(other.name), parse_layout(other.name), (other.*of_other).srgb == number);
    }
    return std::nullopt;
}

}  // namespace

const CodecNames& names_of(Codec codec) {
    const auto* const names = std::ranges::find(codec_names, codec, &CodecNames::codec);
    if (names == codec_names.end()) throw std::logic_error("a codec has no row among the containers' names");
    return *names;
}

std::size_t PixelFormat::stored_size(ImageSize size) const {
    return layout ? static_cast<std::size_t>(layout->bytes) * size.width * size.height : encoded_size(codec, size);
}

std::optional<PixelFormat> dxgi_format(std::uint32_t number) {
    // Some programs write a format as typeless, which is the number before its plain one.
    constexpr auto typeless = std::to_array<std::uint32_t>({27, 70, 73, 76, 79, 82, 94, 97});
    if (std::ranges::count(typeless, number) > 0) ++number;
    return numbered_format(number, &CodecNames::dxgi, &OtherFormat::dxgi);
}

std::optional<PixelFormat> older_format(std::string_view code) {
    code = code.substr(0, code.find('\0'));
    if (code.empty()) return std::nullopt;
    for (const CodecNames& names : codec_names) {
        if (std::ranges::count(names.older_codes, code) > 0) return format_of(names.codec, false);
    }
    const auto* const other = std::ranges::find(other_formats, code, &OtherFormat::older_code);
    if (other == other_formats.end()) return std::nullopt;
    return format_of(std::string(other->name), parse_layout(other->name), false);
}

std::optional<PixelFormat> masked_format(int pixel_bits, const std::array<std::uint32_t, 4>& masks) {
    if (pixel_bits % 8 != 0 || pixel_bits > 32) return std::nullopt;
    PixelLayout layout{.bytes = pixel_bits / 8};
    std::string name;
    for (int bit = 0; bit < pixel_bits; ++bit) {
        for (std::size_t channel = 0; channel < 4; ++channel) {
            if (std::countr_zero(masks[channel]) != bit) continue;
            const int bits = std::countr_one(masks[channel] >> bit);
            if (bits != std::popcount(masks[channel]) || bits > 16 || bit + bits > pixel_bits) return std::nullopt;
            layout.rgba[channel] = {bit, bits};
            name += std::format("{}{}", channel_letters[channel], bits);
        }
    }
    if (name.empty()) return std::nullopt;
    return format_of(std::move(name), layout, false);
}

std::optional<PixelFormat> vulkan_format(std::uint32_t number, std::uint8_t color_model) {
    constexpr FormatNumbers opaque_bc1{131, 132};
    if (opaque_bc1.has(number)) number += 2;
    if (number != 0) return numbered_format(number, &CodecNames::vulkan, &OtherFormat::vulkan);
    for (const CodecNames& names : codec_names) {
        if (names.vulkan.linear == 0 && names.color_model == color_model) return format_of(names.codec, false);
    }
    return std::nullopt;
}

}  // namespace tw::container
