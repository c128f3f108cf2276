#include <OpenEXR/ImfRgbaFile.h>
#include <OpenEXR/ImfStdIO.h>
#include <gmock/gmock.h>
#include <lcms2.h>

#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <string>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/light.hpp>

#include "test_files.hpp"
#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

std::string radiance(const std::string& size, const std::string& pixels, const std::string& variables = "") {
    return "#?RADIANCE\n" + variables + "\n" + size + "\n" + pixels;
}

/// Pixels whose three channels are these whole numbers.
std::string grey_rgbe(std::initializer_list<int> values) {
    std::string pixels;
    for (const int value : values) pixels += bytes({value * 16, value * 16, value * 16, 132});
    return pixels;
}

Floats reds(const Image& image) {
    Work work;
    return floats_of(convert_pixels(image, 1, ImageSample::float32, work));
}

std::string big_floats(std::initializer_list<float> values) {
    std::string text;
    for (const float value : values) text += big(4, std::bit_cast<std::uint32_t>(value));
    return text;
}

std::string float_tiff(int bits, const std::string& pixels) {
    const std::map<int, std::int64_t> tags = {{256, std::ssize(pixels) * 8 / bits},
                                              {257, 1},
                                              {258, bits},
                                              {259, 1},
                                              {262, 1},
                                              {273, 122},
                                              {278, 1},
                                              {279, std::ssize(pixels)},
                                              {339, 3}};
    std::string file = "II" + little(2, {42, 8, 0, 9});
    for (const auto& [tag, value] : tags) file += little(2, {tag, 4}) + little(4, {1, value});
    return file + little(4, {0}) + pixels;
}

Image ramp(int width, int height) {
    return draw_floats(width, height, [](int x, int y) {
        return Floats{1 + static_cast<float>(x) / 64, 2 + static_cast<float>(y) / 64, 3, 1};
    });
}

std::string our_exr(const Image& image, bool half, Work& work) {
    MemorySink sink;
    write_exr(image, {.half = half}, sink, work);
    return std::string(to_text(sink.bytes()));
}

std::string librarys_exr(const Image& rgba, Imf::RgbaChannels channels, Imf::Compression compression) {
    const Floats values = floats_of(rgba);
    std::vector<Imf::Rgba> pixels;
    for (std::size_t i = 0; i < values.size(); i += 4)
        pixels.emplace_back(values[i], values[i + 1], values[i + 2], values[i + 3]);
    Imf::Header header(rgba.width(), rgba.height());
    header.compression() = compression;
    Imf::StdOSStream stream;
    {
        Imf::RgbaOutputFile file(stream, header, channels);
        file.setFrameBuffer(pixels.data(), 1, rgba.width());
        file.writePixels(rgba.height());
    }
    return stream.str();
}

const std::string packed_row = bytes({2, 2, 0, 8, 0x88, 64, 2, 1, 2, 0x86, 3, 0x88, 0, 0x88, 136});

std::vector<std::string> float_files() {
    Work work;
    return {radiance("-Y 2 +X 8", packed_row + packed_row, "EXPOSURE=2\nPRIMARIES=.7 .3 .2 .8 .1 .05 .31 .33\n"),
            radiance("+X 1 -Y 9", grey_rgbe({8}) + bytes({1, 1, 1, 8}), "FORMAT=32-bit_rle_xyze\n"),
            float_tiff(24, little(3, {0x3f0000, 0xc08000})),
            Psd{.mode = 1, .channels = 2, .depth = 32, .pixels = big(2, 0) + big_floats({5, 1, 0.5, 1})}.file(),
            our_exr(ramp(9, 20), true, work),
            librarys_exr(ramp(8, 6), Imf::WRITE_YCA, Imf::NO_COMPRESSION),
            librarys_exr(ramp(8, 6), Imf::WRITE_RGB, Imf::RLE_COMPRESSION)};
}

TEST(Radiance, EveryScanlineOrderGivesTheSamePicture) {
    const std::map<std::string, std::string> orders = {
        {"-Y 2 +X 3", grey_rgbe({1, 2, 3, 4, 5, 6})}, {"-Y 2 -X 3", grey_rgbe({3, 2, 1, 6, 5, 4})},
        {"+Y 2 +X 3", grey_rgbe({4, 5, 6, 1, 2, 3})}, {"+Y 2 -X 3", grey_rgbe({6, 5, 4, 3, 2, 1})},
        {"+X 3 -Y 2", grey_rgbe({1, 4, 2, 5, 3, 6})}, {"+X 3 +Y 2", grey_rgbe({4, 1, 5, 2, 6, 3})},
        {"-X 3 -Y 2", grey_rgbe({3, 6, 2, 5, 1, 4})}, {"-X 3 +Y 2", grey_rgbe({6, 3, 5, 2, 4, 1})}};
    for (const auto& [size, pixels] : orders) {
        const Image image = decode(radiance(size, pixels));
        EXPECT_EQ(image.size(), (ImageSize{3, 2})) << size;
        EXPECT_THAT(reds(image), ElementsAre(1, 2, 3, 4, 5, 6)) << size;
    }
}

TEST(Radiance, OldAndNewRunsAreExpanded) {
    const Floats packed = floats_of(decode(radiance("-Y 1 +X 8", packed_row)));
    EXPECT_THAT(std::span(packed).first(9), ElementsAre(64, 1, 0, 64, 2, 0, 64, 3, 0));
    Floats expected(259, 9);
    expected.push_back(10);
    const std::string old_runs = grey_rgbe({9}) + bytes({1, 1, 1, 2, 1, 1, 1, 1}) + grey_rgbe({10});
    EXPECT_EQ(reds(decode(radiance("-Y 1 +X 260", old_runs))), expected);
    EXPECT_THAT(failure_of(radiance("-Y 1 +X 200", old_runs)), HasSubstr("wrong length"));
}

TEST(Radiance, ExposuresAreUndoneAndXyzBecomesRgb) {
    const std::string exposed = radiance("-Y 1 +X 1", grey_rgbe({8}), "EXPOSURE=4\nEXPOSURE= 0.5\nCOLORCORR=1 2 4\n");
    EXPECT_THAT(floats_of(decode(exposed)), ElementsAre(4, 2, 1));
    const std::string d65 = radiance("-Y 1 +X 1", bytes({190, 200, 218, 136}), "FORMAT=32-bit_rle_xyze\n");
    EXPECT_THAT(floats_of(decode(d65)), testing::Each(FloatNear(200, 0.5)));
}

TEST(FloatFormats, TiffAndPsdKeepTheirValues) {
    EXPECT_THAT(floats_of(decode(float_tiff(24, little(3, {0x3f0000, 0xc08000, 0})))), ElementsAre(1, -3, 0));
    EXPECT_THAT(floats_of(decode(float_tiff(16, little(2, {0x3c00, 0x7bff})))), ElementsAre(1, 65504));
    const Psd psd{.depth = 32, .pixels = big(2, 0) + big_floats({1, 2, 300, 4, 0.5, -6})};
    EXPECT_THAT(floats_of(decode(psd.file())), ElementsAre(1, 300, 0.5, 2, 4, -6));
}

TEST(FloatFormats, APsdIsLinearWhateverTheCurvesOfItsProfile) {
    const std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)> srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
    std::string profile(4096, '\0');
    auto size = static_cast<cmsUInt32Number>(profile.size());
    ASSERT_TRUE(cmsSaveProfileToMem(srgb.get(), profile.data(), &size));
    const Psd psd{.depth = 32,
                  .width = 1,
                  .resources = psd_resource(1039, profile.substr(0, size)),
                  .pixels = big(2, 0) + big_floats({0.5, 20, 0.25})};
    Work work;
    const Texture texture = to_texture(read_image(to_bytes(psd.file()), "a", work), "a", Role::color, work);
    EXPECT_THAT(floats_of(texture.image), ElementsAre(0.5, 20, 0.25));
}

TEST(FloatFormats, NanAndInfinityAreReplacedWithANote) {
    Work work;
    const Image broken =
        draw_floats(6, 1, [](int x, int) { return Floats{Floats{2, NAN, 4, INFINITY, -INFINITY, NAN}[x]}; });
    const StoredImage stored = read_image(to_bytes(our_exr(broken, false, work)), "a", work);
    EXPECT_THAT(floats_of(stored.image), ElementsAre(2, 3, 4, 4, 0, 0));
    EXPECT_THAT(stored.notes, ElementsAre("4 values that were NaN or infinite were replaced."));
}

TEST(Exr, EveryCompressionAndLuminanceWithChromaAreRead) {
    const Image image = ramp(40, 300);
    ThreadedWork work;
    for (int method = 0; method < Imf::NUM_COMPRESSION_METHODS; ++method) {
        for (const Imf::RgbaChannels channels : {Imf::WRITE_RGBA, Imf::WRITE_YCA}) {
            const std::string file = librarys_exr(image, channels, static_cast<Imf::Compression>(method));
            const Floats read = floats_of(read_image(to_bytes(file), "a", work).image);
            const Floats expected = floats_of(image);
            const float error = std::transform_reduce(
                read.begin(), read.end(), expected.begin(), 0.0F, [](float a, float b) { return std::max(a, b); },
                [](float a, float b) { return std::abs(a / b - 1); });
            EXPECT_LE(error, method <= Imf::PXR24_COMPRESSION && channels == Imf::WRITE_RGBA ? 0 : 0.05) << method;
        }
    }
}

TEST(Exr, WhatIsWrittenReadsBackAndIsTheSameWithThreads) {
    Work work;
    ThreadedWork threaded;
    for (int channels = 1; channels <= 4; ++channels) {
        const Image image = convert_pixels(ramp(33, 250), channels, ImageSample::float32, work);
        for (const bool half : {false, true}) {
            const std::string file = our_exr(image, half, work);
            EXPECT_TRUE(same(decode(file), image));
            EXPECT_TRUE(our_exr(image, half, threaded) == file);
        }
    }
}

TEST(Exr, ReadingStopsAtACancel) {
    Work work;
    CancellingWork cancelling;
    EXPECT_THROW((void)read_image(to_bytes(our_exr(ramp(64, 2000), true, work)), "a", cancelling), Stopped);
    EXPECT_LT(cancelling.furthest, 0.5);
}

TEST(FloatFormats, AFileThatIsCutAnywhereFails) {
    for (const std::string& file : float_files()) {
        EXPECT_EQ(failure_of(file), "");
        for (std::size_t size = 0; size < file.size(); ++size) EXPECT_NE(failure_of(file.substr(0, size)), "") << size;
    }
}

TEST(FloatFormats, ASizeThatTheFileCannotHoldIsRefused) {
    Work work;
    EXPECT_THAT(failure_of(radiance("-Y 32768 +X 32768", std::string(200'000, '\x80'))), HasSubstr("cut short"));
    const std::string exr = our_exr(ramp(9, 20), true, work);
    const auto with_corner = [&](std::string file, const char* window, const std::string& corner) {
        return file.replace(file.find("box2i", file.find(window)) + 18, corner.size(), corner);
    };
    EXPECT_THAT(failure_of(with_corner(exr, "displayWindow", little(4, {30000, 30000}))), HasSubstr("display window"));
    for (const int right : {9, 300, 30000}) {
        EXPECT_THAT(failure_of(with_corner(exr, "dataWindow", little(4, {right}))), HasSubstr("damaged")) << right;
    }
}

TEST(FloatFormats, AMutatedFileGivesFiniteValuesOrACause) {
    std::minstd_rand random(12);
    Work work;
    int failures = 0;
    for (const std::string& file : float_files()) {
        for (int round = 0; round < 600; ++round) {
            const std::string mutant = mutated(file, random);
            try {
                const Texture texture = to_texture(read_image(to_bytes(mutant), "a", work), "a", std::nullopt, work);
                const auto is_finite = [](float value) { return std::isfinite(value); };
                EXPECT_TRUE(!texture.image.is_float() || std::ranges::all_of(floats_of(texture.image), is_finite));
            } catch (const FileError&) {
                ++failures;
            }
        }
    }
    EXPECT_GT(failures, 1000);
}

}  // namespace
}  // namespace tw::test
