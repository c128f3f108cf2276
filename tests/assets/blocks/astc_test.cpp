// compress_test.cpp has what holds for every codec, and tests/e2e/test_astc.py checks ours with outside decoders.

#include <tickwork/assets/blocks.hpp>

#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <functional>
#include <random>

namespace tw {
namespace {

using testing::ElementsAre;
using Words = std::array<std::uint32_t, 4>;
using Pixel = std::array<int, 4>;

constexpr std::array both{Codec::astc, Codec::uastc};

Image decode(Codec codec, ImageSize size, const std::function<Words(std::size_t)>& block) {
    EncodedImage encoded(codec, size);
    for (std::size_t i = 0; i < encoded.bytes().size() / 16; ++i)
        std::memcpy(&encoded.bytes()[16 * i], block(i).data(), 16);
    Work work;
    return decompress(encoded, work);
}

Pixel first_pixel(Codec codec, const Words& block) {
    const Image image = decode(codec, {1, 1}, [&](std::size_t) { return block; });
    return {image.bytes()[0], image.bytes()[1], image.bytes()[2], image.bytes()[3]};
}

/// Of the pixels of 16,384 random blocks, whose first words `adjust` may change.
std::uint32_t checksum(Codec codec, const std::function<void(std::size_t, std::uint32_t&)>& adjust) {
    const Image image = decode(codec, {256, 1024}, [&, random = std::mt19937(1)](std::size_t number) mutable {
        Words block;
        for (std::uint32_t& word : block) word = random();
        adjust(number, block[0]);
        return block;
    });
    std::uint32_t sum = 0;
    for (const std::uint8_t value : image.bytes()) sum = sum * 31 + value;
    return sum;
}

double psnr(Codec codec, const std::function<Pixel(int, int)>& color) {
    Image image(4, 4, 4);
    for (int i = 0; i < 16; ++i) std::ranges::copy(color(i % 4, i / 4), &image.bytes()[4 * i]);
    Work work;
    return measure_psnr(image, compress(image, codec, {}, work), work);
}

TEST(Astc, DecodesRandomBlocksAsAstcencDoes) {
    // Few random blocks are legal, so half get a weight grid that is 4 wide, and some are made solid.
    const auto adjust = [](std::size_t number, std::uint32_t& word) {
        if (number % 2 == 0) word &= ~0x18cU;
        if (number % 64 == 1) word = (word | 0xdfcU) & ~0x203U;
    };
    EXPECT_EQ(checksum(Codec::astc, adjust), 0x9b09b5a1U);  // From `astcenc -ds`, version 4.2.
}

TEST(Uastc, DecodesRandomBlocksAsTheTranscoderDoes) {
    // From Basis Universal's RGBA32, with magenta for the blocks of a reserved mode or pattern.
    EXPECT_EQ(checksum(Codec::uastc, [](std::size_t, std::uint32_t&) {}), 0xfc3a6842U);
}

TEST(Astc, IllegalAndHdrBlocksAreMagenta) {
    EXPECT_THAT(first_pixel(Codec::astc, {0xfffffdfc, 0xffffffff, 0x20001000, 0x40003000}),
                ElementsAre(16, 32, 48, 64));
    EXPECT_THAT(first_pixel(Codec::astc, {0xfffffffc, 0xffffffff, 0x20001000, 0x40003000}),
                ElementsAre(255, 0, 255, 255));
    EXPECT_THAT(first_pixel(Codec::astc, {}), ElementsAre(255, 0, 255, 255));
    EXPECT_THAT(first_pixel(Codec::uastc, {0x45}), ElementsAre(255, 0, 255, 255));
}

TEST(Astc, HoldsSixteenNeighbouringGreysExactly) {
    const auto ramp = [](int x, int y) { return Pixel{90 + x + 4 * y, 90 + x + 4 * y, 90 + x + 4 * y, 255}; };
    EXPECT_EQ(psnr(Codec::astc, ramp), INFINITY);
}

TEST(Astc, GivesAChannelThatVariesAloneItsOwnIndices) {
    for (const Codec codec : both) {
        for (int apart = 0; apart < 4; ++apart) {
            const auto crossed = [&](int x, int y) {
                Pixel pixel{20 + 60 * x, 200 - 50 * x, 30 + 40 * x, 255};
                pixel[apart] = 10 + 70 * y;
                return pixel;
            };
            EXPECT_GT(psnr(codec, crossed), 33) << codec_name(codec) << ", channel " << apart;
        }
    }
}

TEST(Astc, SeparatesFourColoursThatNoLineHolds) {
    const auto quarters = [](int x, int y) {
        constexpr std::array<Pixel, 4> colors{
            {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}}};
        return colors[x / 2 + y / 2 * 2];
    };
    for (const Codec codec : both) EXPECT_EQ(psnr(codec, quarters), INFINITY) << codec_name(codec);
}

}  // namespace
}  // namespace tw
