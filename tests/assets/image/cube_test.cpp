#include <tickwork/assets/cube.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <numbers>

#include "test_images.hpp"

namespace tw::test {
namespace {

std::string face_in(std::string_view stem) {
    const std::optional<FaceName> name = parse_face_name(stem);
    return name ? std::format("{} of '{}'", cube_face_names.at(name->face), name->cube) : "none";
}

TEST(Cube, AFaceIsKnownByTheLastWordOfItsName) {
    EXPECT_EQ(face_in("px"), "+X of ''");
    EXPECT_EQ(face_in("Sky_NegY"), "-Y of 'Sky'");
    EXPECT_EQ(face_in("sky-pos-z"), "+Z of 'sky'");
    EXPECT_EQ(face_in("sky_negative_x"), "-X of 'sky'");
    EXPECT_EQ(face_in("sky_+y"), "+Y of 'sky'");
    EXPECT_EQ(face_in("sky-z"), "-Z of 'sky'");
    EXPECT_EQ(face_in("sky02up"), "+Y of 'sky02'");
    EXPECT_EQ(face_in("desertrt"), "+X of 'desert'");
    EXPECT_EQ(face_in("sky_ny_2k"), "-Y of 'sky_2k'");
    EXPECT_EQ(face_in("Sky_Cam_2_Left+X"), "+X of 'Sky_Cam'");
    EXPECT_EQ(face_in("nightBack"), "-Z of 'night'");
    for (const char* stem : {"", "laptop", "onyx", "sphinx", "front_door", "_2k"})
        EXPECT_EQ(face_in(stem), "none") << stem;
}

TEST(Cube, ASunOfOnePixelKeepsItsLightWhereverItStands) {
    constexpr int width = 256;
    constexpr int side = width / 4;
    Work work;
    for (const auto [x, y] : {std::pair{0, 64}, {37, 60}, {96, 39}, {130, 20}, {201, 100}, {255, 70}}) {
        Image sky(width, width / 2, 1, ImageSample::float32);
        fill_channel(sky, 0, 0, work);
        sky.values<float>(y)[x] = 1e5F;
        const double step = 2 * std::numbers::pi / width;
        const double expected = 1e5 * step * step * std::sin((y + 0.5) * step);
        double total = 0;
        for (const Image& face : project_panorama(sky, side, {}, work)) {
            for (int index = 0; index < side * side; ++index) {
                const int row = index / side;
                const double length = std::hypot((2.0 * (index % side) + 1) / side - 1, (2.0 * row + 1) / side - 1, 1);
                total += face.values<float>(0)[index] * 4.0 / (side * side) / std::pow(length, 3);
            }
        }
        EXPECT_NEAR(total / expected, 1, 0.15) << x << ", " << y;
    }
}

}  // namespace
}  // namespace tw::test
