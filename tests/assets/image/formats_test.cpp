#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <map>
#include <string>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/base/file.hpp>

#include "test_files.hpp"
#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string tga(int kind, int bits, int descriptor, const std::string& pixels, int side = 2) {
    const bool indexed = kind % 8 == 1;
    return bytes({0, indexed, kind}) + little(2, {0, indexed ? 2 : 0}) + bytes({indexed ? 24 : 0}) +
           little(2, {0, 0, side, side}) + bytes({bits, descriptor}) + (indexed ? bytes({0, 0, 255, 255, 0, 0}) : "") +
           pixels;
}

/// `table` is the palette or the masks.
std::string bmp(int width, int height, int bits, int compression, const std::string& table, const std::string& pixels) {
    return "BM" + little(4, {0, 0, 54 + std::ssize(table), 40, width, height}) + little(2, {1, bits}) +
           little(4, {compression, 0, 0, 0, 0, 0}) + table + pixels;
}

std::string grey_tiff(int side, const std::string& pixels) {
    const std::map<int, std::int64_t> tags = {{256, side}, {257, side}, {258, 8},    {259, 1},
                                              {262, 1},    {273, 110},  {278, side}, {279, std::ssize(pixels)}};
    std::string file = "II" + little(2, {42, 8, 0, 8});
    for (const auto& [tag, value] : tags) file += little(2, {tag, 4}) + little(4, {1, value});
    return file + little(4, {0}) + pixels;
}

std::string written(ImageFormat format, const Image& image, Work& work) {
    MemorySink sink;
    if (format == ImageFormat::png) write_png(image, sink, work);
    if (format == ImageFormat::webp) write_webp(image, std::nullopt, sink, work);
    if (format == ImageFormat::jpeg) write_jpeg(image, Role::color, 90, sink, work);
    return std::string(to_text(sink.bytes()));
}

const Pixel red = {255, 0, 0};
const Pixel blue = {0, 0, 255};
const std::string red_then_blue = bytes({0, 0, 255, 0, 255, 0, 0, 0});
const std::string merged_transparency = big(4, 2) + big(2, -1);

struct Sample {
    std::string file;
    std::vector<Pixel> pixels;
};

/// Small files laid out from each format's specification, with the pixels that they stand for.
std::map<std::string, Sample> samples() {
    const std::string corner = bytes({0, 0, 255, 255, 0, 0, 255, 0, 0, 255, 0, 0});
    const std::string footer = little(4, {23, 0}) + "TRUEVISION-XFILE." + bytes({0});
    return {
        {"TGA from the top", {tga(2, 24, 0x20, corner), {red, blue, blue, blue}}},
        {"TGA from the bottom", {tga(2, 24, 0x00, corner), {blue, blue, red, blue}}},
        {"TGA from the right", {tga(2, 24, 0x30, corner), {blue, red, blue, blue}}},
        {"TGA run across rows", {tga(10, 24, 0, bytes({0, 0, 0, 255, 0x82, 255, 0, 0})), {blue, blue, red, blue}}},
        {"TGA indexed", {tga(9, 8, 0x20, bytes({0x82, 1, 0, 0})), {blue, blue, blue, red}}},
        {"TGA 16 bits", {tga(2, 16, 0x20, little(2, {0x7c00, 0x1f, 0x801f, 0x4000})), {red, blue, blue, {132, 0, 0}}}},
        {"TGA grey and alpha", {tga(11, 16, 0x28, bytes({0x83, 70, 9})), std::vector(4, Pixel{70, 9})}},
        {"TGA unused alpha", {tga(10, 32, 0, bytes({0x83, 1, 2, 3, 0})), std::vector(4, Pixel{3, 2, 1, 255})}},
        {"TGA zero alpha", {tga(10, 32, 8, bytes({0x83, 1, 2, 3, 0})), std::vector(4, Pixel{3, 2, 1, 0})}},
        {"optional TGA footer",
         {tga(10, 32, 8, bytes({0x83, 0, 17, 51, 51})) + std::string(494, '\0') + bytes({4}) + footer,
          std::vector(4, Pixel{255, 85, 0, 51})}},
        {"BMP from the bottom", {bmp(1, 2, 24, 0, "", red_then_blue), {blue, red}}},
        {"BMP from the top", {bmp(1, -2, 24, 0, "", red_then_blue), {red, blue}}},
        {"BMP unused alpha", {bmp(2, 1, 32, 0, "", red_then_blue), {{255, 0, 0, 255}, {0, 0, 255, 255}}}},
        {"BMP 1 bit", {bmp(3, 1, 1, 0, red_then_blue, bytes({0xa0, 0, 0, 0})), {blue, red, blue}}},
        {"BMP 565",
         {bmp(2, 1, 16, 3, little(4, {0xf800, 0x7e0, 0x1f}), little(2, {0xf800, 0x400})), {red, {0, 130, 0}}}},
        {"BMP 8-bit runs",
         {bmp(3, 2, 8, 1, red_then_blue, bytes({0, 3, 1, 0, 1, 0, 0, 0, 0, 2, 1, 0, 2, 1, 0, 1})),
          {red, blue, blue, blue, red, blue}}},
        {"BMP 4-bit runs", {bmp(3, 1, 4, 2, red_then_blue, bytes({3, 0x10, 0, 1})), {blue, red, blue}}},
        {"PSD raw", {Psd{.pixels = bytes({0, 0, 255, 0, 0, 0, 0, 255})}.file(), {red, blue}}},
        {"PSD runs",
         {Psd{.mode = 1, .channels = 1, .width = 4, .pixels = bytes({0, 1, 0, 5, 0xff, 7, 1, 8, 9})}.file(),
          {{7}, {7}, {8}, {9}}}},
        {"PSD 16 bits",
         {Psd{.mode = 1, .channels = 1, .depth = 16, .pixels = bytes({0, 0, 1, 2, 3, 4})}.file(), {{0x102}, {0x304}}}},
        {"PSD half transparent",
         {Psd{.channels = 4, .width = 1, .layers = merged_transparency, .pixels = bytes({0, 0, 255, 127, 127, 128})}
              .file(),
          {{255, 0, 0, 128}}}},
        {"PSD with no matte",
         {Psd{.channels = 4, .width = 1, .layers = merged_transparency, .pixels = bytes({0, 0, 200, 20, 20, 128})}
              .file(),
          {{200, 20, 20, 128}}}},
        {"PSD painted alpha",
         {Psd{.channels = 4,
              .width = 1,
              .resources = psd_resource(1006, bytes({7}) + "Alpha 1"),
              .pixels = bytes({0, 0, 255, 127, 127, 128})}
              .file(),
          {{255, 127, 127, 128}}}},
        {"PSD CMYK and alpha",
         {Psd{.mode = 4, .channels = 5, .width = 1, .pixels = bytes({0, 0, 255, 127, 127, 255, 128})}.file(),
          {{255, 0, 0, 128}}}},
        {"PSD indexed",
         {Psd{.mode = 2,
              .channels = 1,
              .palette = bytes({255}) + std::string(767, '\0'),
              .resources = psd_resource(1047, big(2, 1)),
              .pixels = bytes({0, 0, 0, 1})}
              .file(),
          {{255, 0, 0, 255}, {0, 0, 0, 0}}}},
        {"TIFF", {grey_tiff(2, bytes({1, 2, 3, 4})), {{1}, {2}, {3}, {4}}}},
    };
}

/// The samples, and a file from each writer.
std::map<std::string, std::string> all_files() {
    std::map<std::string, std::string> files;
    for (const auto& [name, sample] : samples()) files[name] = sample.file;
    Work work;
    for (const ImageFormat format : {ImageFormat::png, ImageFormat::webp, ImageFormat::jpeg}) {
        files[std::string(format_name(format))] = written(format, noise(9, 7, 3), work);
    }
    return files;
}

TEST(Reading, GivesThePixelsOfEachKindOfFile) {
    for (const auto& [name, sample] : samples()) EXPECT_EQ(pixels_of(decode(sample.file)), sample.pixels) << name;
}

TEST(Reading, TheHeaderForetellsTheImage) {
    for (const auto& [name, file] : all_files()) {
        const ImageInfo info = read_image_info(to_bytes(file), name);
        const Image image = decode(file);
        EXPECT_THAT(name, HasSubstr(format_name(info.format)));
        EXPECT_THAT((std::array{info.width, info.height, info.channels, sample_size(info.sample_type)}),
                    ElementsAre(image.width(), image.height(), image.channels(), sample_size(image.sample_type())))
            << name;
    }
}

TEST(Reading, AFileCutAnywhereFails) {
    for (const auto& [name, file] : all_files()) {
        if (name.starts_with("optional")) continue;
        for (std::size_t size = 0; size < file.size(); ++size) {
            const std::string cause = failure_of(file.substr(0, size));
            ASSERT_THAT(cause, HasSubstr(size < 18 ? "is " : "cut short")) << name << " at " << size;
        }
    }
}

TEST(Reading, AMutatedFileGivesAnImageOrACause) {
    std::minstd_rand random(11);
    int failures = 0;
    for (const auto& [name, file] : all_files()) {
        for (int round = 0; round < 600; ++round) {
            failures += failure_of(mutated(file, random)).empty() ? 0 : 1;
        }
    }
    EXPECT_GT(failures, 1000);
}

TEST(Reading, ASideOverTheLimitIsRefusedFromTheHeader) {
    for (const std::string& file : {tga(2, 24, 0, "", 32769), bmp(1, 32769, 24, 0, "", ""), Psd{.width = 32769}.file(),
                                    grey_tiff(32769, "1234")}) {
        EXPECT_THAT([&] { (void)read_image_info(to_bytes(file), "big"); },
                    testing::ThrowsMessage<FileError>(HasSubstr("over the limit of 32,768")));
    }
}

TEST(Reading, ATinyFileThatClaimsGigabytesFailsBeforeAnyRow) {
    constexpr int side = max_image_side;
    for (const std::string& file :
         {tga(10, 32, 0, std::string(4000, '\xff'), side), bmp(side, side, 8, 1, red_then_blue, bytes({0, 1})),
          bmp(side, side, 32, 0, "", "1234"), grey_tiff(side, "1234"),
          Psd{.width = side, .height = side, .pixels = big(2, 0)}.file()}) {
        CancellingWork at_first_row;
        EXPECT_THROW((void)read_image(to_bytes(file), "liar", at_first_row), FileError);
    }
}

TEST(Reading, SaysWhatToDoAboutFilesThatHoldNoImage) {
    EXPECT_THAT(failure_of("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
    EXPECT_THAT(failure_of(Psd{.resources = psd_resource(1057, bytes({0, 0, 0, 1, 0}))}.file()),
                HasSubstr("Maximize Compatibility"));
}

TEST(Reading, EveryFormatStopsPartWay) {
    Work work;
    const Image image = noise(256, 256, 3);
    const std::string pixels(to_text(image.bytes()));
    for (const std::string& file : {written(ImageFormat::png, image, work), written(ImageFormat::jpeg, image, work),
                                    written(ImageFormat::webp, image, work), tga(2, 24, 0, pixels, 256),
                                    bmp(256, 256, 24, 0, "", pixels), grey_tiff(256, pixels.substr(0, 65536)),
                                    Psd{.width = 256, .height = 256, .pixels = big(2, 0) + pixels}.file()}) {
        CancellingWork cancelling;
        EXPECT_THROW((void)read_image(to_bytes(file), "file", cancelling), Stopped) << file.substr(0, 4);
        EXPECT_LT(cancelling.furthest, 0.2);
    }
}

TEST(Writing, PngKeepsEveryShapeOfPixel) {
    Work work;
    for (int variant = 0; variant < 8; ++variant) {
        const Image image = noise(67, 19, variant % 4 + 1, variant < 4 ? ImageSample::uint8 : ImageSample::uint16);
        EXPECT_TRUE(same(decode(written(ImageFormat::png, image, work)), image)) << variant;
        const Image art = draw(
            300, 20, [&](int x, int y) { return pixel_at(image, (x / 7 * x + y * y) % 11 == 0 ? x % 3 : 3, 0); },
            image.sample_type());
        EXPECT_TRUE(same(decode(written(ImageFormat::png, art, work)), art)) << variant;
    }
}

TEST(Writing, PngInStripsIsTheSameOnEveryInstructionSetAndWithThreads) {
    Work work;
    ThreadedWork threaded;
    const Image image = resize(noise(90, 90, 4, ImageSample::uint16), {401, 400}, {}, work);
    const std::string expected = written(ImageFormat::png, image, work);
    EXPECT_TRUE(same(decode(expected), image));
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_TRUE(written(ImageFormat::png, image, threaded) == expected) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Writing, LosslessWebpKeepsValuesUnderZeroAlpha) {
    Work work;
    Image image = noise(16, 16, 4);
    fill_channel(image, 3, 0, work);
    EXPECT_TRUE(same(decode(written(ImageFormat::webp, image, work)), image));
}

TEST(Writing, ACancelStopsEveryWriter) {
    for (const ImageFormat format : {ImageFormat::png, ImageFormat::webp, ImageFormat::jpeg}) {
        CancellingWork cancelling;
        const Image image = format == ImageFormat::png ? noise(4096, 300, 4) : noise(64, 64, 3);
        EXPECT_THROW(written(format, image, cancelling), Stopped) << format_name(format);
    }
}

TEST(Writing, TheErrorOfASinkReachesTheCaller) {
    struct FullDisk : Sink {
        void write(Bytes) override { throw FileError("out", "No space left on device"); }
        void overwrite(std::uint64_t, Bytes) override {}
        [[nodiscard]] std::uint64_t size() const override { return 0; }
    } sink;
    Work work;
    const Image image = noise(8, 8, 3);
    EXPECT_THROW(write_png(image, sink, work), FileError);
    EXPECT_THROW(write_webp(image, 80, sink, work), FileError);
    EXPECT_THROW(write_jpeg(image, Role::color, 80, sink, work), FileError);
}

}  // namespace
}  // namespace tw::test
