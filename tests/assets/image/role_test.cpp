#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/texture.hpp>

#include "support/temp_folder.hpp"
#include "test_images.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;

Role role_of(const char* name, const Image& image, Siblings siblings = Siblings::none) {
    return detect_role(name, image, {.siblings = siblings}).role;
}

Role role_of(const char* name, std::initializer_list<int> pixel, ImageSample type = ImageSample::uint8) {
    return role_of(name, flat(8, 8, pixel, type));
}

/// Ripples whose normals lean up to `tilt` radians, and have this length.
Pixel ripple(int x, int y, double tilt = 0.5, double length = 1) {
    const double lean = tilt * (y % 8) / 7;
    const double turn = x * std::numbers::pi / 8;
    const auto store = [&](double value) { return static_cast<int>(std::lround(127.5 + 127.5 * length * value)); };
    return {store(std::sin(lean) * std::cos(turn)), store(std::sin(lean) * std::sin(turn)), store(std::cos(lean))};
}

Image ripples(double tilt = 0.5, double length = 1) {
    return draw(32, 32, [&](int x, int y) { return ripple(x, y, tilt, length); });
}

Image picture() {
    return draw(32, 32, [](int x, int y) { return Pixel{120 + 3 * x, 80 + 3 * x + y, 60 + 2 * y}; });
}

Image grey() {
    return draw(32, 32, [](int x, int y) { return Pixel{40 + x + 4 * y}; });
}

TEST(Roles, ANormalWordCountsAnywhereIfThePixelsAgree) {
    // Too short to be taken for normals without a name.
    const Image normals = ripples(0.5, 0.65);
    for (const char* name :
         {"wall_n.png", "hull_nor_gl_1k.jpg", "Bricks076_2K-JPG_NormalGL.jpg", "T_Rock_N.TGA", "wallNormalMap.png",
          "wall-normaldx.png", "normal.png", "skin_Normal.1001.png", "Mat_Normal_Utility - Raw.png", "NMRipples.png",
          "rock_normal copy 2.png", "rock_nrm_unity.png", "rocknormalmap.png", "hull_Normal_Tangent.png",
          "normal_metal_plate.png", "grass_normal_height.png", "normal_body.png"}) {
        EXPECT_EQ(role_of(name, normals), Role::normal) << name;
        EXPECT_EQ(role_of(name, {32768, 32768, 65535}, ImageSample::uint16), Role::normal) << name;
        EXPECT_NE(role_of(name, picture()), Role::normal) << name;
    }
    for (const char* name : {"sky.png", "wall_n/albedo.png", "rock_n_roll.png", "1.png", "_.png", ""}) {
        EXPECT_EQ(role_of(name, normals), Role::color) << name;
    }
}

TEST(Roles, UnitVectorsNeedNoName) {
    EXPECT_EQ(role_of("20481937.png", ripples()), Role::normal);
    EXPECT_EQ(role_of("brushed_metal.png", ripples()), Role::normal);
    EXPECT_EQ(role_of("flat.png", {128, 128, 255}), Role::normal);
    EXPECT_EQ(role_of("sky.png", {120, 136, 250}), Role::color);
    EXPECT_EQ(role_of("sky.png", draw(8, 32, [](int, int y) { return Pixel{112 + y, 112 + y, 255}; })), Role::color);
    EXPECT_EQ(role_of("crystal_albedo.png", ripples()), Role::color);
}

TEST(Roles, PaddingAndNormalsThatFaceBackwardsDoNotHideANormalMap) {
    EXPECT_EQ(role_of("a.png", draw(32, 32, [](int x, int y) { return y < 8 ? ripple(x, y) : Pixel{0, 0, 0}; })),
              Role::normal);
    const auto decal = [](int x, int y) {
        Pixel pixel = y < 8 ? ripple(x, y) : Pixel{255, 255, 255};
        pixel.push_back(y < 8 ? 255 : 0);
        return pixel;
    };
    EXPECT_EQ(role_of("a.png", draw(32, 32, decal)), Role::normal);
    EXPECT_EQ(role_of("statue_normal.png", ripples(3)), Role::normal);
}

TEST(Roles, NormalsWithNoBlueAreData) {
    const auto two_channels = [](int x, int y) { return Pixel{ripple(x, y)[0], ripple(x, y)[1], 0}; };
    EXPECT_EQ(role_of("wall_normal.png", draw(32, 32, two_channels)), Role::data);
}

TEST(Roles, ASingleMapIsGreyOrLeavesAChannelUnused) {
    for (const char* name : {"rock_ao.png", "Rock_Roughness.png", "RockAO.png", "sword_metal.png", "a_heightmap_4k.png",
                             "Mat_Roughness_Raw.png", "tile_disp.png", "RoughnessStripes.png", "roughness_arm.png"}) {
        EXPECT_EQ(role_of(name, {90}), Role::data) << name;
        EXPECT_EQ(role_of(name, {90, 93, 91}), Role::data) << name;
        EXPECT_EQ(role_of(name, {255, 120, 255}), Role::data) << name;
    }
    EXPECT_EQ(role_of("sword_metal.png", picture()), Role::color);
}

TEST(Roles, APackedMapNeedNotBeGrey) {
    for (const char* name : {"a_orm.png", "hull_arm_1k.jpg", "Mat_OcclusionRoughMetal.png", "a_metallicRoughness.png",
                             "a_MaskMap.png", "rock_channels.png", "cup_ao-cup_rough.png"}) {
        EXPECT_EQ(role_of(name, {255, 120, 0}), Role::data) << name;
    }
    EXPECT_EQ(role_of("a_orm.png", {255, 120, 0, 0}), Role::data);
}

TEST(Roles, LookalikesAreColour) {
    EXPECT_EQ(role_of("button_normal.png", {200, 200, 200}), Role::color);
    EXPECT_EQ(role_of("button_normal.png", {128, 128, 255}), Role::color);
    EXPECT_EQ(role_of("thumb_normal.png", {51, 181, 229}), Role::color);  // A blue of unit length.
    EXPECT_EQ(role_of("metal_plate.png", grey()), Role::color);
    EXPECT_EQ(role_of("knight_arm.png", picture()), Role::color);
    EXPECT_EQ(role_of("ninja_mask.png", grey()), Role::color);
    EXPECT_EQ(role_of("sword_metal.png", draw(8, 8, [](int x, int) { return Pixel{90, x < 4 ? 255 : 0}; })),
              Role::color);
    EXPECT_EQ(role_of("storm.png", {200, 50, 50}), Role::color);
}

TEST(Roles, SiblingsSettleAnEverydayWord) {
    EXPECT_EQ(role_of("wall_mask.png", grey(), Siblings::maps), Role::data);
    EXPECT_EQ(role_of("wall_r.png", grey(), Siblings::maps), Role::data);
    EXPECT_EQ(role_of("hull_arm.png", picture(), Siblings::maps), Role::data);
    EXPECT_EQ(role_of("knight_arm.png", flat(8, 8, {255, 120, 0}), Siblings::limbs), Role::color);
    EXPECT_EQ(role_of("play_normal.png", flat(8, 8, {128, 128, 255}), Siblings::states), Role::color);
}

TEST(Roles, AMaterialOutranksTheNameAndThePixelsSplitABumpSlot) {
    const auto used_as = [](const char* name, const Image& image, MapKind kind) {
        return detect_role(name, image, {.uses = {{kind, "a.gltf"}}});
    };
    EXPECT_EQ(used_as("1.png", picture(), MapKind::data).role, Role::data);
    EXPECT_FALSE(used_as("1.png", picture(), MapKind::data).is_disputed);
    EXPECT_EQ(used_as("1.png", ripples(), MapKind::bump).role, Role::normal);
    EXPECT_EQ(used_as("1.png", grey(), MapKind::bump).role, Role::data);
    EXPECT_EQ(used_as("1.png", grey(), MapKind::normal).role, Role::data);

    const RoleChoice choice = used_as("wall_normal.png", ripples(), MapKind::color);
    EXPECT_EQ(choice.role, Role::color);
    EXPECT_TRUE(choice.is_disputed);
    EXPECT_THAT(choice.reason, HasSubstr("a.gltf uses it as colour, though the name has \"normal\""));
}

TEST(Roles, MaterialsThatDisagreeAreBothNamed) {
    const auto also_as = [](MapKind kind) {
        return detect_role("1.png", grey(), {.uses = {{MapKind::color, "a.mtl"}, {kind, "b.fbx"}}});
    };
    EXPECT_EQ(also_as(MapKind::data).role, Role::color);
    EXPECT_EQ(also_as(MapKind::data).reason, "a.mtl uses it as colour, though b.fbx uses it as data");
    EXPECT_FALSE(also_as(MapKind::opacity).is_disputed);
}

TEST(Roles, TheReasonNamesTheWordAndWhatThePixelsShowed) {
    const RoleChoice choice = detect_role("sword_metal.png", picture());
    EXPECT_EQ(choice.reason, "the name has \"metal\", but the pixels are not grey");
    EXPECT_TRUE(choice.is_disputed);
}

TEST(Thumbnails, AreFilteredByRoleAndDescribeTheWholeFile) {
    Work work;
    const TempFolder folder;
    MemorySink png;
    write_png(draw(64, 32, [](int x, int y) { return Pixel{(x + y) % 2 * 255}; }), png, work);
    MemorySink jpeg;
    write_jpeg(flat(400, 200, {90}), Role::color, 100, jpeg, work);

    const auto thumbnail = [&](const char* name, const MemorySink& file) {
        return read_thumbnail(folder.write(name, to_text(file.bytes())), 8, work);
    };
    EXPECT_TRUE(same(thumbnail("a.png", png).image, flat(8, 4, {188, 188, 188, 255})));
    EXPECT_TRUE(same(thumbnail("a_ao.png", png).image, flat(8, 4, {128, 128, 128, 255})));
    EXPECT_TRUE(same(thumbnail("a.jpg", jpeg).image, flat(8, 4, {90, 90, 90, 255})));
    EXPECT_EQ(thumbnail("a.jpg", jpeg).info.width, 400);
}

}  // namespace
}  // namespace tw::test
