#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <numbers>
#include <numeric>

#include <tickwork/assets/hidden_color.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/resample.hpp>

#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

double mean(const Image& image) {
    const Floats values = floats_of(image);
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Texture row_of(const std::vector<Floats>& pixels, Role role) {
    return {.image = draw_floats(static_cast<int>(pixels.size()), 1, [&](int x, int) { return pixels[x]; }),
            .role = role};
}

class Light : public testing::Test {
protected:
    Work work;
};

TEST_F(Light, EveryIntegerSurvivesTheRoundTrip) {
    const Image wide = draw(256, 256, [](int x, int y) { return Pixel(2, y * 256 + x); }, ImageSample::uint16);
    const Image narrow = draw(256, 1, [](int x, int) { return Pixel(4, x); });
    for (const Image* image : {&wide, &narrow}) {
        Texture texture{.image = to_light(*image, work)};
        EXPECT_FALSE(exceeds_unit_range(texture.image, work));
        EXPECT_THAT(to_integers(texture, image->sample_type(), work), HasSubstr("sRGB"));
        EXPECT_TRUE(same(texture.image, *image));
    }
    EXPECT_THAT(floats_of(to_light(flat(1, 1, {188, 51}), work)), ElementsAre(FloatNear(0.5029F, 1e-4F), 0.2F));
}

TEST_F(Light, BrightColourIsToneMappedWithItsHueAndMidTonesKept) {
    Texture sky = row_of({{0.18F, 0.5F, 0}, {2, 1, 0}, {4, 2, 0}, {FLT_MAX, 1e5F, -3}}, Role::color);
    EXPECT_TRUE(exceeds_unit_range(sky.image, work));
    EXPECT_THAT(to_integers(sky, ImageSample::uint8, work), HasSubstr("Tone-mapped to 8 bits"));
    EXPECT_EQ(pixel_at(sky.image, 0, 0), (Pixel{118, 188, 0}));
    EXPECT_LT(pixel_at(sky.image, 1, 0), pixel_at(sky.image, 2, 0));
    EXPECT_EQ(pixel_at(sky.image, 3, 0), (Pixel{255, 255, 255}));
    const Floats light = floats_of(to_light(sky.image, work));
    EXPECT_NEAR((light[4] - light[5]) / (light[3] - light[5]), 0.5, 0.01);
}

TEST_F(Light, DataIsClampedAndSaysSoOnlyIfValuesWereLost) {
    Texture inside = row_of({{0.2F}, {1}}, Role::data);
    EXPECT_EQ(to_integers(inside, ImageSample::uint8, work), "");
    EXPECT_THAT(pixels_of(inside.image), ElementsAre(Pixel{51}, Pixel{255}));
    Texture outside = row_of({{-2}, {0.2F}, {7}}, Role::data);
    EXPECT_THAT(to_integers(outside, ImageSample::uint16, work), HasSubstr("from -2 to 7"));
    EXPECT_THAT(pixels_of(outside.image), ElementsAre(Pixel{0}, Pixel{13107}, Pixel{65535}));
    EXPECT_EQ(to_integers(outside, ImageSample::uint8, work), "");
}

TEST_F(Light, ASunKeepsItsEnergyAndGetsNoDarkRing) {
    for (const int sun : {0, 30, 31}) {
        const Image sky = draw_floats(64, 64, [&](int x, int y) {
            return Floats{x == sun && y == sun ? 1e5F : y > 60 ? 0.0F : 0.5F};
        });
        for (const int side : {32, 23, 63, 150, 700}) {
            for (const bool wrap : {false, true}) {
                const Image resized = resize(sky, {side, side}, {.wrap = wrap}, work);
                EXPECT_NEAR(mean(resized) / mean(sky), 1, 1e-5) << side;
                const int top = wrap ? side / 8 : 0;
                const Image around = crop(resized, {0, top, side, side * 3 / 4 - top}, work);
                EXPECT_GE(color_range(around, work).least, 0.465F) << side;
            }
        }
    }
}

TEST_F(Light, HalvingKeepsFineDetail) {
    const auto wave = [](double x) { return static_cast<float>(1 + 0.1 * std::sin(x * std::numbers::pi / 4)); };
    const Image waves = draw_floats(
        64, 64, [&](int x, int y) { return Floats{y < 56 ? wave(x + 0.5) : static_cast<float>(y % 2 * 2)}; });
    const Floats half = floats_of(next_mip(waves, Role::color, {.wrap = true}, work));
    for (int x = 0; x < 32; ++x) EXPECT_NEAR(half[8 * 32 + x], wave(2 * x + 1), 0.003);
}

TEST_F(Light, ResizingStaysWithinTheSourcesRangeWithAnyWorkers) {
    std::minstd_rand random(3);
    const Floats choices = {FLT_MAX, -FLT_MAX, FLT_MAX, 0, 1e-44F, 1};
    const Image wild = draw_floats(70, 210, [&](int, int) {
        return Floats{choices[random() % 6], choices[random() % 6], FLT_MAX, static_cast<float>(random() % 3) / 2};
    });
    ThreadedWork threaded;
    for (const Role role : {Role::color, Role::data, Role::normal}) {
        const Image resized = resize(wild, {91, 101}, {.role = role}, work);
        EXPECT_THAT(floats_of(resized), Each(AllOf(Ge(-FLT_MAX), Le(FLT_MAX))));
        EXPECT_TRUE(same(resize(wild, {91, 101}, {.role = role}, threaded), resized));
    }
    const Image edge = draw_floats(16, 16, [](int x, int) { return Floats{x < 7 ? -3.0F : 1.0F}; });
    const ValueRange range = color_range(next_mip(edge, Role::data, {}, work), work);
    EXPECT_EQ(range.least, -3);
    EXPECT_EQ(range.most, 1);
}

TEST_F(Light, HiddenLightDoesNotBleedAndIsFilled) {
    Image shape = draw_floats(16, 16, [](int x, int) { return x < 7 ? Floats{40, 1} : Floats{1e9F, 0}; });
    const Floats half = floats_of(next_mip(shape, Role::color, {}, work));
    for (std::size_t i = 0; i < half.size(); i += 2) EXPECT_EQ(half[i], half[i + 1] > 0 ? 40 : 1e9F);
    EXPECT_TRUE(fill_hidden_color(shape, work));
    EXPECT_EQ(color_range(shape, work).least, 40);
    EXPECT_EQ(color_range(shape, work).most, 40);
}

}  // namespace
}  // namespace tw::test
