#include <tickwork/assets/hidden_color.hpp>

#include <gmock/gmock.h>

#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;

TEST(HiddenColor, FlatIsFilledFromTheNearestEdge) {
    Work work;
    Image image = draw(41, 9, [](int x, int y) {
        if (y != 4 || x % 40 != 0) return Pixel{5, 5, 5, 0};
        return x == 0 ? Pixel{255, 0, 0, 255} : Pixel{0, 0, 255, 3};
    });
    EXPECT_TRUE(fill_hidden_color(image, work));
    EXPECT_THAT(pixel_at(image, 0, 4), ElementsAre(255, 0, 0, 255));
    EXPECT_THAT(pixel_at(image, 40, 4), ElementsAre(0, 0, 255, 3));
    for (const int y : {0, 3, 8}) {
        for (const int x : {1, 14}) {
            EXPECT_THAT(pixel_at(image, x, y), ElementsAre(255, 0, 0, 0));
            EXPECT_THAT(pixel_at(image, 40 - x, y), ElementsAre(0, 0, 255, 0));
        }
    }
}

TEST(HiddenColor, NeighboursCountByTheirAlpha) {
    Work work;
    const std::vector<Pixel> row{{60000, 30000}, {0, 0}, {20000, 10000}};
    Image image = draw(3, 1, [&](int x, int) { return row[x]; }, ImageSample::uint16);
    fill_hidden_color(image, work);
    EXPECT_THAT(pixel_at(image, 1, 0), ElementsAre(50000, 0));
}

TEST(HiddenColor, StaysIfItVariesOrNothingIsVisible) {
    Work work;
    for (const int alpha : {0, 255}) {
        const auto pixel = [&](int x, int) {
            return x == 0 ? Pixel{9, 9, 9, alpha} : Pixel{9, 9, alpha * x % 7 + 9, 0};
        };
        Image image = draw(8, 8, pixel);
        fill_hidden_color(image, work);
        EXPECT_TRUE(same(image, draw(8, 8, pixel))) << alpha;
    }
}

TEST(HiddenColor, IsTheSameWithThreads) {
    const auto pixel = [](int x, int y) {
        return (x * x + y * 7) % 97 < 2 ? Pixel{x % 256, y, 9, 200} : Pixel{0, 0, 0, 0};
    };
    Image alone = draw(1001, 250, pixel);
    Image shared = draw(1001, 250, pixel);
    Work work;
    ThreadedWork threaded;
    fill_hidden_color(alone, work);
    fill_hidden_color(shared, threaded);
    EXPECT_TRUE(same(alone, shared));
}

}  // namespace
}  // namespace tw::test
