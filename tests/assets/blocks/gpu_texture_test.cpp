#include <tickwork/assets/gpu_texture.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <random>

#include <tickwork/assets/texture_container.hpp>
#include <tickwork/base/file.hpp>

namespace tw {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using File = std::vector<std::uint8_t>;

/// Offsets in a DDS file.
enum Field {
    height = 12,
    width = 16,
    depth = 24,
    levels = 28,
    format_flags = 80,
    format_code = 84,
    pixel_bits = 88,
    masks = 92,
    dxgi = 128,
    dimension = 132,
    array_size = 140,
};

/// Every file that is written, with each codec that it can hold.
std::vector<std::pair<TextureFile, Codec>> written_kinds() {
    std::vector<std::pair<TextureFile, Codec>> kinds;
    for (const TextureFile file : {TextureFile::dds, TextureFile::dx9, TextureFile::ktx2}) {
        for (std::size_t codec = 0; codec < codec_count; ++codec) {
            if (can_hold(file, static_cast<Codec>(codec))) kinds.emplace_back(file, static_cast<Codec>(codec));
        }
    }
    return kinds;
}

GpuTexture noise(Codec codec, bool is_cube = false) {
    std::minstd_rand random(3);
    GpuTexture texture{.is_cube = is_cube};
    for (const int side : {12, 6, 3, 1}) {
        GpuTexture::Level& level = texture.levels.emplace_back();
        for (int face = 0; face < (is_cube ? 6 : 1); ++face) {
            EncodedImage& image = level.emplace_back(codec, ImageSize{side, is_cube ? side : std::max(side / 3, 1)});
            // No float is infinite without this bit.
            for (std::uint8_t& byte : image.bytes()) byte = random() >> 8 & 0xbf;
        }
    }
    return texture;
}

File written(const GpuTexture& texture, TextureFile file = TextureFile::dds) {
    MemorySink sink;
    Work work;
    write_gpu_texture(texture, file, sink, work);
    return sink.bytes();
}

File with(File file, int offset, std::uint32_t value) {
    std::memcpy(&file[offset], &value, sizeof value);
    return file;
}

GpuTexture read(const File& file) {
    Work work;
    return read_gpu_texture(file, "wall.dds", work);
}

void expect_refused(const File& file, const std::string& cause) {
    EXPECT_THAT([&] { read(file); }, ThrowsMessage<FileError>(AllOf(HasSubstr("wall.dds"), HasSubstr(cause))));
}

std::vector<File> images_of(const GpuTexture& texture) {
    std::vector<File> images;
    for (const GpuTexture::Level& level : texture.levels) {
        for (const EncodedImage& image : level) images.emplace_back(image.bytes().begin(), image.bytes().end());
    }
    return images;
}

/// A file of one pixel, whose bytes are the number's.
File one_pixel(TextureFile kind, std::uint64_t pixel) {
    GpuTexture texture;
    texture.levels.emplace_back().emplace_back(Codec::bc1, ImageSize{1, 1});
    std::memcpy(texture.levels[0][0].bytes().data(), &pixel, sizeof pixel);
    return written(texture, kind);
}

std::vector<float> decoded_values(const File& file) {
    Work work;
    const Image image = convert_pixels(decode_level(read(file), 0, work), 4, ImageSample::float32, work);
    return {image.values<float>(0), image.values<float>(image.height())};
}

TEST(GpuTexture, EachFileGivesBackWhatWasWritten) {
    for (const auto& [file, codec] : written_kinds()) {
        for (const bool is_cube : {false, true}) {
            SCOPED_TRACE(std::string(codec_name(codec)) + std::string(extension_of(file)));
            GpuTexture texture = noise(codec, is_cube);
            texture.srgb = is_cube && can_be_srgb(codec) && file != TextureFile::dx9;
            texture.is_premultiplied = !is_cube && file != TextureFile::dx9;
            const GpuTexture again = read(written(texture, file));
            EXPECT_EQ(images_of(again), images_of(texture));
            EXPECT_EQ(again.top().codec(), codec);
            EXPECT_EQ(again.levels.at(2).front().size(), texture.levels[2].front().size());
            EXPECT_THAT((std::array{again.srgb, again.is_cube, again.is_premultiplied}),
                        ElementsAre(texture.srgb, is_cube, texture.is_premultiplied));
        }
    }
}

TEST(GpuTexture, AnOldHeaderMayNameItsCodecAndCountNoLevels) {
    File file = written(noise(Codec::bc3), TextureFile::dx9);
    std::memcpy(&file[format_code], "ATI2", 4);
    const GpuTexture texture = read(with(file, levels, 0));
    ASSERT_EQ(texture.levels.size(), 1U);
    EXPECT_EQ(texture.top().codec(), Codec::bc5);
    EXPECT_EQ(texture.top().bytes()[0], file[128]);
}

TEST(GpuTexture, PackedPixelsAreWidened) {
    const auto dx10 = [](std::uint32_t format, std::uint64_t pixel) {
        return decoded_values(with(one_pixel(TextureFile::dds, pixel), dxgi, format));
    };
    EXPECT_THAT(dx10(85, 0xf800), ElementsAre(1, 0, 0, 1));           // B5G6R5
    EXPECT_THAT(dx10(88, 0x0000ff33), ElementsAre(0, 1, 0.2F, 1));    // B8G8R8X8
    EXPECT_THAT(dx10(61, 0x33), ElementsAre(0.2F, 0.2F, 0.2F, 1));    // R8
    EXPECT_THAT(dx10(34, 0x7e00'7c00), ElementsAre(65504, 0, 0, 1));  // Two halves: infinity and NaN.
    EXPECT_THAT(dx10(26, 0x1e0U << 22 | 0x400 << 11 | 0x3e0), ElementsAre(1.5F, 2, 1, 1));     // R11G11B10
    EXPECT_THAT(dx10(67, 17U << 27 | 64 << 18 | 128 << 9 | 256), ElementsAre(2, 1, 0.5F, 1));  // R9G9B9E5

    File masked = with(with(one_pixel(TextureFile::dx9, 0x03e0), format_flags, 0x40), pixel_bits, 16);
    const std::array<std::uint32_t, 4> x1r5g5b5{0x7c00, 0x03e0, 0x001f, 0x8000};
    std::memcpy(&masked[masks], x1r5g5b5.data(), sizeof x1r5g5b5);
    EXPECT_THAT(decoded_values(masked), ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(decoded_values(with(masked, format_flags, 0x41)), ElementsAre(0, 1, 0, 0));
}

TEST(GpuTexture, AVolumeHasFewerSlicesInEachLevelAndShowsThemInRows) {
    File file = with(with(with(one_pixel(TextureFile::dds, 0), dxgi, 61), dimension, 4), depth, 4);
    file = with(file, levels, 3);
    std::ranges::copy(File{255, 51, 102, 153, 0, 255, 204}, file.end() - 8);
    const GpuTexture texture = read(file);
    EXPECT_THAT(texture.levels, ElementsAre(testing::SizeIs(4), testing::SizeIs(2), testing::SizeIs(1)));
    Work work;
    const Image sheet = decode_level(texture, 0, work);
    EXPECT_EQ(sheet.size(), (ImageSize{2, 2}));
    EXPECT_EQ(sheet.row(1)[0], 102);
    EXPECT_EQ(decode_level(texture, 2, work).row(0)[0], 204);
}

TEST(GpuTexture, SaysWhyAFileIsRefused) {
    const File file = written(noise(Codec::bc7));
    expect_refused({}, "is empty");
    expect_refused({file.begin(), file.begin() + 130}, "ends after 130 bytes");
    expect_refused({file.begin(), file.end() - 1}, "is cut short");
    expect_refused(with(file, width, 0), "0×4");
    expect_refused(with(with(file, height, 32768), width, 32768), "is cut short");
    expect_refused(with(file, levels, 5), "can't have 5 mip levels");
    expect_refused(with(file, dxgi, 84), "holds DXGI format 84 pixels");
    expect_refused(with(file, array_size, 2), "is cut short");

    File ktx2 = written(noise(Codec::bc7), TextureFile::ktx2);
    ktx2[ktx2.size() - 10] ^= 1;
    expect_refused(ktx2, "mip level 0 can't be unpacked");
}

TEST(GpuTexture, AMutatedFileIsDecodedOrRefused) {
    std::vector<File> originals;
    for (const auto& [file, codec] : written_kinds())
        originals.push_back(written(noise(codec, originals.size() % 4 == 0), file));
    std::minstd_rand random(11);
    Work work;
    int decoded = 0;
    int refused = 0;
    for (std::size_t round = 0; round < 6000; ++round) {
        File file = originals[round % originals.size()];
        const std::size_t reach = round % 2 == 0 ? file.size() : 150;
        for (unsigned edits = 1 + random() % 4; edits > 0; --edits) file[random() % reach] = random() >> 8;
        if (round % 7 == 0) file.resize(random() % file.size());
        try {
            const GpuTexture texture = read(file);
            for (std::size_t level = 0; level < texture.levels.size(); ++level) {
                const Image image = convert_pixels(decode_level(texture, level, work), 4, ImageSample::float32, work);
                ASSERT_TRUE(std::all_of(image.values<float>(0), image.values<float>(image.height()),
                                        [](float value) { return std::isfinite(value); }));
            }
            ++decoded;
        } catch (const FileError&) {
            ++refused;
        }
    }
    EXPECT_GT(decoded, 600);
    EXPECT_GT(refused, 600);
}

}  // namespace
}  // namespace tw
