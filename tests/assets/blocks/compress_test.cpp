#include <tickwork/assets/blocks.hpp>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <random>
#include <thread>

namespace tw {
namespace {

using testing::Each;
using testing::ElementsAre;
using Pixel = std::array<int, 4>;

constexpr std::array block_codecs{Codec::bc1, Codec::bc3,  Codec::bc4,  Codec::bc5,
                                  Codec::bc7, Codec::astc, Codec::uastc};
constexpr std::array finer_codecs{Codec::bc7, Codec::astc, Codec::uastc};

Image paint(int width, int height, const std::function<Pixel(int, int)>& color, int channels = 4) {
    Image image(width, height, channels);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const Pixel pixel = color(x, y);
            for (int c = 0; c < channels; ++c) image.row(y)[x * channels + c] = std::clamp(pixel[c], 0, 255);
        }
    }
    return image;
}

Pixel pixel_at(const Image& image, int x, int y) {
    const std::uint8_t* pixel = image.row(y) + 4 * x;
    return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

/// Blocks of every kind side by side: one to three colours, with no noise to much, opaque or not.
Image medley(int width, int height) {
    return paint(width, height, [noise = std::minstd_rand(7)](int x, int y) mutable {
        std::minstd_rand block(x / 4 * 7919 + y / 4 * 104729 + 1);
        block.discard(2);
        const unsigned colors = 1 + block() % 3;
        const unsigned spread = 1U << block() % 8;
        const unsigned alpha_kind = block() % 4;
        const unsigned slant = block() % 3;
        block.discard(4 * ((x % 4 + y % 4 * slant) / 2 % colors));
        Pixel pixel;
        for (int& value : pixel) value = static_cast<int>(block() % 320 + noise() % spread) - 32;
        if (alpha_kind < 2) pixel[3] = 255;
        return pixel;
    });
}

std::vector<std::uint8_t> bytes_of(const Image& image, Codec codec, Work&& work = Work()) {
    const EncodedImage encoded = compress(image, codec, {}, work);
    return {encoded.bytes().begin(), encoded.bytes().end()};
}

Image round_trip(const Image& image, Codec codec, const CompressOptions& options = {}) {
    Work work;
    return decompress(compress(image, codec, options, work), work);
}

double psnr(const Image& image, Codec codec) {
    Work work;
    return measure_psnr(image, compress(image, codec, {}, work), work);
}

class ThreadEach : public Work {
public:
    void for_range(std::size_t count, const std::function<void(std::size_t)>& body) override {
        EXPECT_GT(count, 1U);
        std::vector<std::jthread> threads;
        for (std::size_t index = count; index-- > 0;) threads.emplace_back(body, index);
    }
};

TEST(Compress, GivesTheSameBytesOnEveryInstructionSet) {
    const Image image = medley(250, 130);
    for (const Codec codec : block_codecs) {
        const auto expected = bytes_of(image, codec);
        for (const std::int64_t target : {HWY_SSE2, HWY_AVX2, HWY_AVX3}) {
            if ((hwy::SupportedTargets() & target) == 0) continue;
            hwy::SetSupportedTargetsForTest(target);
            EXPECT_TRUE(bytes_of(image, codec) == expected) << codec_name(codec) << " on " << hwy::TargetName(target);
            hwy::SetSupportedTargetsForTest(0);
        }
    }
}

TEST(Compress, GivesTheSameBytesWithAnyNumberOfWorkers) {
    const Image image = medley(301, 222);
    for (const Codec codec : block_codecs) EXPECT_TRUE(bytes_of(image, codec, ThreadEach()) == bytes_of(image, codec));
}

TEST(Compress, ABlockDoesNotDependOnItsNeighbours) {
    const Image image = medley(256, 4);
    for (const Codec codec : block_codecs) {
        std::vector<std::uint8_t> one_by_one;
        for (int left = 0; left < image.width(); left += 4) {
            const auto block = bytes_of(paint(4, 4, [&](int x, int y) { return pixel_at(image, left + x, y); }), codec);
            one_by_one.insert(one_by_one.end(), block.begin(), block.end());
        }
        EXPECT_EQ(one_by_one, bytes_of(image, codec)) << codec_name(codec);
    }
}

TEST(Compress, StopsAtTheNextBandOnceCancelled) {
    struct CancelsItself : Work {
        explicit CancelsItself(const std::stop_source& stop) : Work(stop.get_token()), source(stop) {}
        void progress(double fraction) override {
            reached = fraction;
            source.request_stop();
        }
        std::stop_source source;
        double reached = 0;
    } work{std::stop_source()};
    Image image(2048, 2048, 4);
    std::ranges::fill(image.bytes(), 9);
    EXPECT_THROW(std::ignore = compress(image, Codec::bc7, {}, work), Stopped);
    EXPECT_LT(work.reached, 0.01);
}

TEST(Compress, TakesAnyChannelsAndSampleType) {
    Work work;
    const Image rgba = medley(71, 9);
    for (int channels = 1; channels <= 4; ++channels) {
        for (const ImageSample type : {ImageSample::uint8, ImageSample::uint16, ImageSample::float32}) {
            const Image image = convert_pixels(rgba, channels, type, work);
            for (const Codec codec : {Codec::bc3, Codec::rgba8}) {
                EXPECT_EQ(bytes_of(image, codec), bytes_of(convert_pixels(image, 4, ImageSample::uint8, work), codec));
            }
        }
    }
}

TEST(Compress, PartlyFilledBlocksHoldOnlyTheImagesColours) {
    for (const int width : {1, 2, 5, 67}) {
        for (const int height : {1, 3, 6}) {
            const Image image = paint(width, height, [](int, int) { return Pixel{255, 255, 255, 255}; });
            for (const Codec codec : block_codecs) EXPECT_EQ(psnr(image, codec), INFINITY) << codec_name(codec);
        }
    }
}

Image solid_blocks() {
    return paint(1024, 4, [](int x, int) { return Pixel{x / 4, 255 - x / 4, x / 4 * 7 % 256, x / 4 * 13 % 256}; });
}

TEST(Compress, TheFinerCodecsHoldEverySolidColourExactly) {
    for (const Codec codec : finer_codecs) EXPECT_EQ(psnr(solid_blocks(), codec), INFINITY) << codec_name(codec);
}

TEST(Bc1, ComesWithinTwoOfEverySolidColour) {
    const Image image = solid_blocks();
    const Image decoded = round_trip(image, Codec::bc1, {.alpha_cutoff = 0});
    for (int x = 0; x < image.width(); ++x) {
        for (int c = 0; c < 3; ++c) EXPECT_NEAR(pixel_at(decoded, x, 0)[c], pixel_at(image, x, 0)[c], 2) << x;
    }
}

TEST(Bc4, HoldsEightNeighbouringValuesExactly) {
    EXPECT_EQ(psnr(paint(1024, 4, [](int x, int y) { return Pixel{x / 4 - 3 + (x * 3 + y * 5) % 8}; }), Codec::bc4),
              INFINITY);
}

TEST(Compress, KeepsEveryAlphaOfZeroAndFull) {
    const Image colors = medley(128, 128);
    // Each row of blocks draws its alphas from one of these.
    const std::vector<std::vector<int>> alphas{{0, 255}, {0, 1, 4}, {250, 254, 255}, {0, 1, 128, 254, 255}};
    const Image speckled = paint(128, 128, [&, random = std::minstd_rand(3)](int x, int y) mutable {
        const std::vector<int>& choices = alphas[y / 4 % alphas.size()];
        Pixel pixel = pixel_at(colors, x, y);
        pixel[3] = choices[random() / 16 % choices.size()];
        return pixel;
    });
    for (const Codec codec : {Codec::bc1, Codec::bc3, Codec::bc7, Codec::astc, Codec::uastc}) {
        for (const Image* image : {&colors, &speckled}) {
            const Image decoded = round_trip(*image, codec);
            for (std::size_t i = 3; i < image->bytes().size(); i += 4) {
                if (image->bytes()[i] % 255 != 0) continue;
                ASSERT_EQ(decoded.bytes()[i], image->bytes()[i]) << codec_name(codec) << " at " << i / 4;
            }
        }
    }
}

TEST(Compress, OpaqueBlocksStayOpaqueAndClearOnesClear) {
    const Image colors = medley(128, 128);
    for (const int alpha : {0, 255}) {
        Image image = paint(128, 128, [&](int x, int y) { return pixel_at(colors, x, y); });
        Work work;
        fill_channel(image, 3, alpha / 255.0, work);
        for (const Codec codec : finer_codecs) {
            for (const bool is_opacity : {false, true}) {
                const Image decoded = round_trip(image, codec, {.alpha_is_opacity = is_opacity});
                for (std::size_t i = 3; i < image.bytes().size(); i += 4) {
                    ASSERT_EQ(decoded.bytes()[i], alpha) << codec_name(codec) << " at " << i / 4;
                }
            }
        }
    }
}

TEST(Bc7, UsesEveryMode) {
    const auto bytes = bytes_of(medley(256, 256), Codec::bc7);
    std::array<int, 8> uses{};
    for (std::size_t i = 0; i < bytes.size(); i += 16) ++uses.at(std::countr_zero(bytes[i]));
    EXPECT_THAT(uses, Each(testing::Gt(0)));
}

TEST(Bc7, SeparatesThreeColoursThatNoLineHolds) {
    const Image flag =
        paint(4, 4, [](int x, int) { return Pixel{x < 2 ? 255 : 0, x == 2 ? 255 : 0, x / 3 * 255, 255}; });
    EXPECT_GT(psnr(flag, Codec::bc7), 45);
    EXPECT_LT(psnr(flag, Codec::bc1), 20);
}

TEST(Bc1, CutsOutAtTheCutoffWithoutDarkeningTheRest) {
    const Image image = paint(8, 4, [](int x, int) { return x < 3 ? Pixel{0, 0, 90, 76} : Pixel{255, 255, 0, 77}; });
    const Image decoded = round_trip(image, Codec::bc1, {.alpha_cutoff = 0.3});
    EXPECT_THAT(pixel_at(decoded, 2, 1), ElementsAre(0, 0, 0, 0));
    EXPECT_THAT(pixel_at(decoded, 3, 1), ElementsAre(255, 255, 0, 255));
    EXPECT_THAT(pixel_at(decoded, 7, 1), ElementsAre(255, 255, 0, 255));
}

TEST(Psnr, IsThatOfAKnownError) {
    Work work;
    const Image grey = paint(9, 9, [](int, int) { return Pixel{100, 100, 100, 255}; });
    const Image redder = paint(9, 9, [](int, int) { return Pixel{110, 100, 100, 255}; });
    EXPECT_NEAR(measure_psnr(redder, compress(grey, Codec::bc4, {}, work), work), 28.13, 0.01);
    EXPECT_NEAR(measure_psnr(redder, compress(grey, Codec::rgba8, {}, work), work), 32.90, 0.01);
}

TEST(Normals, GetTheirBlueBack) {
    Work work;
    Image normals = paint(2, 1, [](int x, int) { return Pixel{x == 0 ? 128 : 204, 128, 0, 255}; });
    rebuild_normal_z(normals, work);
    EXPECT_EQ(pixel_at(normals, 0, 0)[2], 255);
    EXPECT_NEAR(pixel_at(normals, 1, 0)[2], 230, 1);  // (0.6, 0, 0.8)
}

}  // namespace
}  // namespace tw
