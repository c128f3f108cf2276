#include <gmock/gmock.h>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/texture.hpp>

#include "support/temp_folder.hpp"
#include "test_images.hpp"

namespace tw::test {
namespace {

Role role_of(const char* name, const Pixel& pixel, int depth = 8) {
    Work work;
    return detect_role(name, flat(8, 8, pixel, depth), work).role;
}

TEST(Roles, ANormalMapNeedsBothItsNameAndItsPixels) {
    for (const char* name :
         {"wall_n.png", "hull_nor_gl_1k.jpg", "Bricks076_2K-JPG_NormalGL.jpg", "T_Rock_N.TGA", "wallNormalMap.png",
          "wall-normaldx.png", "normal.png", "skin_Normal.1001.png", "Mat_Normal_Utility - Raw.png",
          "rock_normal copy 2.png", "rock_nrm_unity.png", "rocknormalmap.png"}) {
        EXPECT_EQ(role_of(name, {128, 128, 255}), Role::normal) << name;
        EXPECT_EQ(role_of(name, {32768, 32768, 65535}, 16), Role::normal) << name;
        EXPECT_EQ(role_of(name, {40, 160, 60}), Role::color) << name;
    }
    for (const char* name : {"sky.png", "button.png", "normal_sky.png", "wall_n/albedo.png", "1.png", "_.png"}) {
        EXPECT_EQ(role_of(name, {128, 128, 255}), Role::color) << name;
    }
}

TEST(Roles, ASingleMapMustBeGrey) {
    for (const char* name : {"rock_ao.png", "Rock_Roughness.png", "RockAO.png", "sword_metal.png", "a_heightmap_4k.png",
                             "Mat_Roughness_Raw.png"}) {
        EXPECT_EQ(role_of(name, {90}), Role::data) << name;
        EXPECT_EQ(role_of(name, {90, 92, 91}), Role::data) << name;
        EXPECT_EQ(role_of(name, {90, 93, 91}), Role::color) << name;
    }
}

TEST(Roles, APackedMapNeedNotBeGrey) {
    for (const char* name : {"a_orm.png", "hull_arm_1k.jpg", "Mat_OcclusionRoughMetal.png", "a_metallicRoughness.png",
                             "a_MaskMap.png", "rock_channels.png"}) {
        EXPECT_EQ(role_of(name, {255, 120, 0}), Role::data) << name;
    }
    EXPECT_EQ(role_of("a_orm.png", {255, 120, 0, 0}), Role::data);
}

TEST(Roles, LookalikesAreColour) {
    EXPECT_EQ(role_of("button_normal.png", {200, 200, 200}), Role::color);
    EXPECT_EQ(role_of("metal_plate.png", {90, 90, 90}), Role::color);
    EXPECT_EQ(role_of("robot_arm.png", {200, 50, 50, 0}), Role::color);
    EXPECT_EQ(role_of("storm.png", {200, 50, 50}), Role::color);
}

TEST(Roles, TheReasonNamesTheWordAndWhatThePixelsShowed) {
    Work work;
    EXPECT_EQ(detect_role("sword_metal.png", flat(2, 2, {200, 50, 50}), work).reason,
              "the name ends in \"metal\", but the pixels are not grey");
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
