#include <tickwork/assets/blocks.hpp>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <tickwork/assets/codec_choice.hpp>

namespace tw {
namespace {

using testing::ElementsAre;
using Light = std::array<float, 3>;

Image paint(int width, int height, const std::function<Light(int, int)>& light) {
    Image image(width, height, 3, ImageSample::float32);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) std::ranges::copy(light(x, y), image.values<float>(y) + 3 * x);
    }
    return image;
}

Light light_at(const Image& image, int x, int y) {
    const float* pixel = image.values<float>(y) + image.channels() * x;
    return {pixel[0], pixel[1], pixel[2]};
}

std::vector<std::uint8_t> bytes_of(const Image& image) {
    Work work;
    const EncodedImage encoded = compress(image, Codec::bc6h, {}, work);
    return {encoded.bytes().begin(), encoded.bytes().end()};
}

Image round_trip(const Image& image) {
    Work work;
    return decompress(compress(image, Codec::bc6h, {}, work), work);
}

float stops_between(const Light& a, const Light& b, float added = 0) {
    float most = 0;
    for (int c = 0; c < 3; ++c) most = std::max(most, std::abs(std::log2((a[c] + added) / (b[c] + added))));
    return most;
}

/// From -1 to 1.
float wobble(std::minstd_rand& random) { return static_cast<float>(random() % 2001) / 1000 - 1; }

/// Blocks side by side, from faint to brilliant, whose two halves differ by next to nothing or by many stops.
Image medley(int width, int height) {
    return paint(width, height, [noise = std::minstd_rand(7)](int x, int y) mutable {
        std::minstd_rand block(x / 4 * 7919 + y / 4 * 104729 + 1);
        block.discard(2);
        const float level = 8 * wobble(block);
        const float contrast = std::exp2(7 * wobble(block) - 4);
        const float grain = contrast / static_cast<float>(4 << block() % 4);
        if (block() % 2 == 0 && x % 4 < 2) block.discard(3);
        Light light;
        for (float& value : light) value = std::exp2(level + contrast * wobble(block) + grain * wobble(noise));
        return light;
    });
}

TEST(Bc6h, GivesTheSameBytesOnEveryInstructionSet) {
    const Image image = medley(250, 130);
    const auto expected = bytes_of(image);
    for (const std::int64_t target : {HWY_SSE2, HWY_AVX2, HWY_AVX3}) {
        if ((hwy::SupportedTargets() & target) == 0) continue;
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_TRUE(bytes_of(image) == expected) << hwy::TargetName(target);
        hwy::SetSupportedTargetsForTest(0);
    }
}

TEST(Bc6h, ABlockDoesNotDependOnItsNeighbours) {
    const Image image = medley(1024, 4);
    std::vector<std::uint8_t> one_by_one;
    for (int left = 0; left < image.width(); left += 4) {
        const auto block = bytes_of(paint(4, 4, [&](int x, int y) { return light_at(image, left + x, y); }));
        one_by_one.insert(one_by_one.end(), block.begin(), block.end());
    }
    EXPECT_EQ(one_by_one, bytes_of(image));
}

TEST(Bc6h, UsesEveryModeAndEachIsNearerToItsBlockThanAFlatColor) {
    const Image image = medley(256, 256);
    const auto bytes = bytes_of(image);
    const Image decoded = round_trip(image);
    constexpr float faint = 0.01F;
    std::set<int> modes;
    for (std::size_t block = 0; block < bytes.size() / 16; ++block) {
        const int mode = bytes[16 * block] & ((bytes[16 * block] & 2) == 0 ? 1 : 31);
        modes.insert(mode);
        const int left = static_cast<int>(block % 64 * 4);
        const int top = static_cast<int>(block / 64 * 4);
        const auto wanted = [&](int i) { return light_at(image, left + i % 4, top + i / 4); };
        Light mean{1, 1, 1};
        for (int i = 0; i < 48; ++i) mean[i % 3] *= std::pow(wanted(i / 3)[i % 3], 1.0F / 16);
        float flat_miss = 0;
        float miss = 0;
        for (int i = 0; i < 16; ++i) {
            flat_miss += stops_between(wanted(i), mean, faint) / 16;
            miss += stops_between(wanted(i), light_at(decoded, left + i % 4, top + i / 4), faint) / 16;
        }
        ASSERT_LE(miss, flat_miss + 0.005)
            << "block " << block << " in mode " << mode << " near " << testing::PrintToString(mean);
    }
    EXPECT_THAT(modes, ElementsAre(0, 1, 2, 3, 6, 7, 10, 11, 14, 15, 18, 22, 26, 30));
}

TEST(Bc6h, KeepsEveryFlatHalfFloatExactly) {
    const auto half = [](int bits) {
        return std::ldexp(static_cast<float>(bits < 1024 ? bits : 1024 + bits % 1024), std::max(bits / 1024, 1) - 25);
    };
    const Image image = paint(4 * 1024, 4 * 31, [&](int x, int y) {
        const int bits = y / 4 * 1024 + x / 4;
        return Light{half(bits), half(0x7bff - bits), half(bits * 7 % 0x7c00)};
    });
    const Image decoded = round_trip(image);
    for (int y = 0; y < image.height(); y += 3) {
        for (int x = 0; x < image.width(); x += 3) ASSERT_EQ(light_at(decoded, x, y), light_at(image, x, y));
    }
}

TEST(Bc6h, ASmoothSkyIsWithinAFiftiethOfAStopAtAnyExposure) {
    for (const float exposure : {0.001F, 1.0F, 1000.0F}) {
        const Image sky = paint(128, 128, [&](int x, int y) {
            const float glow = std::exp2(static_cast<float>(x + y) / 64) * exposure;
            return Light{0.3F * glow, 0.5F * glow, 0.8F * glow + exposure};
        });
        const Image decoded = round_trip(sky);
        for (int i = 0; i < 128 * 128; ++i) {
            ASSERT_LT(stops_between(light_at(sky, i % 128, i / 128), light_at(decoded, i % 128, i / 128)), 0.02);
        }
    }
}

/// Each block has `inner` in another set of its pixels, and sky in the rest.
void expect_kept_apart(float inner, float expected) {
    const auto is_inner = [](int x, int y) { return (x / 4 * 40503 >> (y * 4 + x % 4) & 1) != 0; };
    const Light sky{0.5F, 0.8F, 1.4F};
    const Image decoded =
        round_trip(paint(4096, 4, [&](int x, int y) { return is_inner(x, y) ? Light{inner, inner, inner} : sky; }));
    for (int i = 0; i < 4 * 4096; ++i) {
        const Light light = light_at(decoded, i / 4, i % 4);
        if (is_inner(i / 4, i % 4)) {
            ASSERT_THAT(light, testing::Each(testing::AllOf(testing::Le(expected), testing::Ge(expected * 0.97F))));
        } else {
            ASSERT_LT(stops_between(light, sky), 0.05);
        }
    }
}

TEST(Bc6h, ASunPastTheLargestHalfIsClampedAndLeavesTheSkyBesideItAlone) { expect_kept_apart(1e9F, 65504); }

TEST(Bc6h, BlackAndNegativeLightBesideASkyAreBlack) {
    expect_kept_apart(0, 0);
    expect_kept_apart(-3, 0);
}

Image decode(Codec codec, std::span<const std::uint8_t> blocks) {
    EncodedImage encoded(codec, {static_cast<int>(blocks.size() / 4), 4});
    std::ranges::copy(blocks, encoded.bytes().begin());
    Work work;
    return decompress(encoded, work);
}

TEST(Bc6h, DecodesABlockAsTheSpecificationSays) {
    // Mode 3. The first endpoint is (495, 0, 1023), the second is black, and the last pixel has index 15.
    constexpr std::array<std::uint8_t, 16> block{0xe3, 0x3d, 0, 0xfe, 0x07, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xf0};
    EXPECT_THAT(light_at(decode(Codec::bc6h, block), 0, 0), ElementsAre(1, 0, 65504));
    EXPECT_THAT(light_at(decode(Codec::bc6h, block), 3, 3), ElementsAre(0, 0, 0));
    // With a sign, 495 gives the half 0x7801, and 1023 is -1, which gives 0x805d.
    EXPECT_THAT(light_at(decode(Codec::bc6h_signed, block), 0, 0), ElementsAre(32800, 0, std::ldexp(-93.0F, -24)));
}

TEST(Bc6h, AnyBytesAreFiniteAndOpaqueAndAReservedModeIsBlack) {
    std::vector<std::uint8_t> blocks(16 * 8192);
    std::ranges::generate(blocks, [random = std::minstd_rand(1)]() mutable { return random() >> 8; });
    blocks[0] = 19;
    for (const Codec codec : {Codec::bc6h, Codec::bc6h_signed}) {
        const Image image = decode(codec, blocks);
        EXPECT_THAT(light_at(image, 2, 1), ElementsAre(0, 0, 0));
        const std::span values(image.values<float>(0), 4 * blocks.size());
        EXPECT_LE(std::ranges::max(values), 65504);
        EXPECT_EQ(std::ranges::min(values), codec == Codec::bc6h ? 0 : -65504);
        for (std::size_t alpha = 3; alpha < values.size(); alpha += 4) ASSERT_EQ(values[alpha], 1);
    }
}

TEST(Bc6h, IsChosenForFloatsUnlessItWouldLoseWhatTheyMean) {
    Work work;
    const auto chosen = [&](Texture texture, Light light, int side = 8, float alpha = 1) {
        texture.image =
            convert_pixels(paint(side, side, [&](int, int) { return light; }), 4, ImageSample::float32, work);
        texture.image.values<float>(3)[3] = alpha;
        return choose_codec(texture, Sizing::kept, work).codec;
    };
    EXPECT_EQ(chosen({}, {9, 2, -0.01F}), Codec::bc6h);
    EXPECT_EQ(chosen({}, {9, 2, 1}, 8, 0.5F), Codec::rgba16f);
    EXPECT_EQ(chosen({}, {9, 2, 1}, 7), Codec::rgba16f);
    EXPECT_EQ(chosen({}, {9, 2, 1}, 301), Codec::bc6h);
    EXPECT_EQ(chosen({.role = Role::data}, {9, 2, 1}), Codec::rgba16f);
    EXPECT_EQ(chosen({.role = Role::data}, {0.5F, 0.5F, 0.5F}), Codec::bc4);
    EXPECT_EQ(chosen({.role = Role::data}, {9, 2, -0.01F}), Codec::rgba16f);
    EXPECT_EQ(chosen({.role = Role::data, .may_be_height = true}, {9, 9, 9}), Codec::r32f);
    EXPECT_EQ(chosen({.role = Role::normal, .has_normal_y = true}, {0.5F, 0.5F, 1}), Codec::bc5);
    EXPECT_EQ(chosen({.role = Role::normal, .has_normal_y = true}, {-0.6F, 0, 0.8F}), Codec::rgba16f);
}

}  // namespace
}  // namespace tw
