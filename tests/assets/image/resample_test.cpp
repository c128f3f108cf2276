#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <numbers>

#include <tickwork/assets/resample.hpp>

#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Resample : public testing::Test {
protected:
    Work work;
};

TEST_F(Resample, ACheckerHalvesTo188AsColourAnd128AsData) {
    const Image checker = draw(32, 32, [](int x, int y) { return Pixel(3, (x + y) % 2 * 255); });
    EXPECT_THAT(pixels_of(next_mip(checker, Role::color, {}, work)), Each(Each(188)));
    EXPECT_THAT(pixels_of(next_mip(checker, Role::data, {}, work)), Each(Each(128)));
    EXPECT_THAT(pixels_of(resize(checker, {4, 4}, {.filter = Filter::box}, work)), Each(Each(188)));
}

TEST_F(Resample, AWhiteShapeOnTransparentBlackStaysWhite) {
    const Image disc = draw(64, 64, [](int x, int y) { return Pixel(4, std::hypot(x - 31, y - 33) < 20 ? 255 : 0); });
    int edge_pixels = 0;
    for (const Pixel& pixel : pixels_of(resize(disc, {21, 21}, {}, work))) {
        if (pixel[3] == 0) continue;
        EXPECT_THAT(pixel, ElementsAre(255, 255, 255, testing::_));
        edge_pixels += pixel[3] < 255 ? 1 : 0;
    }
    EXPECT_GT(edge_pixels, 20);
}

TEST_F(Resample, ValuesUnderZeroAlphaAreKept) {
    const Image hidden = flat(8, 8, {10, 200, 90, 0});
    for (const Role role : {Role::color, Role::data}) {
        EXPECT_THAT(pixels_of(next_mip(hidden, role, {}, work)), Each(Pixel{10, 200, 90, 0}));
    }
}

TEST_F(Resample, DataIsNotWeightedByAlpha) {
    const Image pair = draw(2, 1, [](int x, int) { return x == 0 ? Pixel{200, 0} : Pixel{100, 254}; });
    EXPECT_EQ(pixel_at(next_mip(pair, Role::data, {}, work), 0, 0), (Pixel{150, 127}));
    EXPECT_EQ(pixel_at(next_mip(pair, Role::color, {}, work), 0, 0), (Pixel{100, 127}));
}

TEST_F(Resample, FlatNormalsStayFlatAndOthersHaveUnitLength) {
    EXPECT_THAT(pixels_of(next_mip(flat(9, 9, {128, 128, 255}), Role::normal, {}, work)), Each(Pixel{128, 128, 255}));
    for (const Pixel& p : pixels_of(next_mip(noise(40, 40, 3), Role::normal, {}, work))) {
        EXPECT_NEAR(std::hypot(p[0] - 127.5, p[1] - 127.5, p[2] - 127.5) / 127.5, 1, 0.01);
    }
}

TEST_F(Resample, EveryColourValueSurvivesLinearLight) {
    for (const ImageSample type : {ImageSample::uint8, ImageSample::uint16}) {
        const int side = 1 << 4 * sample_size(type);
        const auto value = [&](int x, int y) { return Pixel{y * side + x}; };
        const Image doubled = draw(2 * side, side, [&](int x, int y) { return value(x / 2, y); }, type);
        EXPECT_TRUE(same(resize(doubled, {side, side}, {.filter = Filter::box}, work), draw(side, side, value, type)));
    }
}

TEST_F(Resample, MatchesLanczosByItsDefinition) {
    const auto lanczos = [](double x) {
        x *= std::numbers::pi;
        return x == 0 ? 1 : std::abs(x) < 3 * std::numbers::pi ? 3 * std::sin(x) * std::sin(x / 3) / (x * x) : 0;
    };
    constexpr int length = 1000;
    const Image row = noise(length, 1, 1);
    Image column(1, length, 1);
    std::ranges::copy(row.bytes(), column.row(0));
    for (const int size : {37, 500, 731, 2300}) {
        const Image across = resize(row, {size, 1}, {.role = Role::data, .wrap = true}, work);
        const Image down = resize(column, {1, size}, {.role = Role::data, .wrap = true}, work);
        const double ratio = static_cast<double>(length) / size;
        for (int i = 0; i < size; ++i) {
            double sum = 0;
            double total = 0;
            for (int x = static_cast<int>(i * ratio) - 120; x < i * ratio + 120; ++x) {
                const double weight = lanczos((x + 0.5 - (i + 0.5) * ratio) / std::max(ratio, 1.0));
                sum += weight * row.row(0)[(x + length) % length];
                total += weight;
            }
            ASSERT_NEAR(across.row(0)[i], std::clamp(sum / total, 0.0, 255.0), 0.51) << size << " at " << i;
            ASSERT_EQ(down.row(i)[0], across.row(0)[i]) << size << " at " << i;
        }
    }
}

TEST_F(Resample, ARampStaysStraightUpToTheEdges) {
    const Image ramp = draw(16, 2, [](int x, int) { return Pixel{x * 16}; });
    const Image mip = next_mip(ramp, Role::data, {}, work);
    EXPECT_THAT(mip.bytes(), ElementsAre(8, 40, 72, 104, 136, 168, 200, 232));
}

TEST_F(Resample, WrappingGivesTheMiddleOfATiledImage) {
    const Image tile = noise(16, 16, 4);
    const Image wall = draw(48, 48, [&](int x, int y) { return pixel_at(tile, x % 16, y % 16); });
    const Image small_wall = next_mip(wall, Role::color, {}, work);
    const Image middle = draw(8, 8, [&](int x, int y) { return pixel_at(small_wall, 8 + x, 8 + y); });
    EXPECT_TRUE(same(next_mip(tile, Role::color, {.wrap = true}, work), middle));
    EXPECT_FALSE(same(next_mip(tile, Role::color, {}, work), middle));
}

TEST_F(Resample, NearestCopiesPixels) {
    const Image art = noise(5, 3, 4, ImageSample::uint16);
    const Image large = resize(art, {15, 9}, {.filter = Filter::nearest}, work);
    EXPECT_TRUE(
        same(large, draw(15, 9, [&](int x, int y) { return pixel_at(art, x / 3, y / 3); }, ImageSample::uint16)));
    EXPECT_TRUE(same(resize(large, {5, 3}, {.filter = Filter::nearest}, work), art));
}

TEST_F(Resample, ExtremeShapesKeepAFlatColour) {
    const Pixel color = {31, 140, 250};
    EXPECT_THAT(pixels_of(resize(flat(max_image_side, 1, color), {1, 40}, {}, work)), Each(color));
    EXPECT_THAT(pixels_of(resize(flat(1, max_image_side, color), {900, 2}, {.wrap = true}, work)), Each(color));
}

TEST_F(Resample, MipsGoDownToOnePixel) {
    Image level = noise(745, 5, 1);
    std::vector<std::pair<int, int>> sizes;
    while (level.size() != ImageSize{1, 1}) {
        level = next_mip(level, Role::color, {}, work);
        sizes.emplace_back(level.width(), level.height());
    }
    EXPECT_EQ(sizes, (decltype(sizes){{372, 2}, {186, 1}, {93, 1}, {46, 1}, {23, 1}, {11, 1}, {5, 1}, {2, 1}, {1, 1}}));
}

TEST_F(Resample, ACutOutKeepsItsCoverage) {
    std::minstd_rand random(3);
    const Image leaf = draw(128, 128, [&](int, int) { return Pixel{0, 128, 0, random() % 10 < 3 ? 255 : 0}; });
    const auto coverage = [](const Image& image) {
        const auto shown = std::ranges::count_if(pixels_of(image), [](const Pixel& pixel) { return pixel[3] >= 128; });
        return static_cast<double>(shown) / (image.width() * image.height());
    };
    const MipOptions options{.cutout = measure_cutout(leaf, 0.5, work)};
    EXPECT_DOUBLE_EQ(options.cutout->coverage, coverage(leaf));
    EXPECT_LT(coverage(resize(leaf, {16, 16}, {}, work)), 0.05);
    for (Image mip = next_mip(leaf, Role::color, options, work); mip.width() >= 8;) {
        EXPECT_NEAR(coverage(mip), coverage(leaf), 0.03) << mip.width();
        mip = next_mip(mip, Role::color, options, work);
    }
}

TEST_F(Resample, FittingKeepsProportionsAndNeverEnlarges) {
    EXPECT_EQ(fit_within({1024, 666}, 512), (ImageSize{512, 333}));
    EXPECT_EQ(fit_within({1, 4000}, 100), (ImageSize{1, 100}));
    EXPECT_EQ(fit_within({30, 20}, 100), (ImageSize{30, 20}));
}

TEST_F(Resample, GivesTheSameBytesOnEveryInstructionSetAndWithThreads) {
    ThreadedWork threaded;
    for (int variant = 0; variant < 24; ++variant) {
        const Image image =
            noise(431, 45, variant % 4 + 1, variant / 4 % 2 == 0 ? ImageSample::uint8 : ImageSample::uint16);
        const ResizeOptions options{.role = static_cast<Role>(variant / 8)};
        const Image expected = resize(image, {203, 37}, options, work);
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            EXPECT_TRUE(same(resize(image, {203, 37}, options, threaded), expected)) << hwy::TargetName(target);
        }
        hwy::SetSupportedTargetsForTest(0);
    }
}

TEST_F(Resample, StopsInsideItsOnlyBand) {
    CancellingWork cancelling;
    EXPECT_THROW((void)resize(noise(64, 64, 4), {1, 1}, {}, cancelling), Stopped);
}

}  // namespace
}  // namespace tw::test
