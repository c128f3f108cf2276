#include <cmath>
#include <numbers>

#include "browser_fixture.hpp"

namespace tw::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

constexpr double pi = std::numbers::pi;

class ModelPane : public BrowserTest {
protected:
    void view(std::string_view content) {
        project.write("a.glb", content);
        open();
        ui.double_click("Assets/a.glb");
        ui.wait_for("Viewer/Model picture");
    }
    /// The last one, once the view has come to rest.
    ModelShot shot() {
        ui.frames(2);
        ui.wait_for("Model picture");
        return shots().back();
    }
    std::vector<ModelShot>& shots() { return previews.record().shots; }
};

TEST_F(ModelPane, DrawsInFullAtTheViewsSizeAndThenNoMore) {
    view("3");
    const ui::Widget picture = ui.wait_for("Model picture");
    EXPECT_TRUE(shot().antialias);
    EXPECT_EQ(ImVec2(shot().size.width, shot().size.height), picture.max - picture.min);
    EXPECT_EQ(shot().camera.radius, 3);
    shots().clear();
    ui.frames(30);
    EXPECT_TRUE(shots().empty());
    EXPECT_EQ(ui.context().redraw_after(), std::nullopt);
    EXPECT_FALSE(ui.find("Animation"));
}

TEST_F(ModelPane, KeysTurnZoomPanAndFit) {
    view("4");
    ui.press(ImGuiMod_Shift | ImGuiKey_RightArrow);
    EXPECT_THAT(shot().camera.target, ElementsAre(-0.5, 0, 0));
    ui.press(ImGuiKey_Equal);
    EXPECT_DOUBLE_EQ(shot().camera.radius, 3.2);
    ui.press(ImGuiKey_LeftArrow);
    EXPECT_NEAR(shot().camera.yaw, pi / 12, 1e-6);
    for (int step = 0; step < 9; ++step) ui.press(ImGuiKey_DownArrow);
    EXPECT_NEAR(shot().camera.pitch, pi / 2, 1e-6);
    ui.press(ImGuiKey_0);
    EXPECT_EQ(shot().camera, ModelCamera{.radius = 4});
}

TEST_F(ModelPane, ThePointerTurnsAndZooms) {
    view("4");
    ui.drag("Viewer/Model", {60, 0});
    EXPECT_LT(shot().camera.yaw, -0.1);
    EXPECT_EQ(shot().camera.pitch, 0);
    ui.scroll("Viewer/Model", -1);
    EXPECT_DOUBLE_EQ(shot().camera.radius, 5);
    ui.click("Fit (0)");
    EXPECT_EQ(shot().camera, ModelCamera{.radius = 4});
}

TEST_F(ModelPane, ShowsTheWireframeAndTheBoundsWithTheirSize) {
    view("4");
    ui.press(ImGuiKey_W);
    EXPECT_TRUE(shot().wireframe && !shot().bounds);
    ui.click("Wireframe");
    ui.click("Bounds");
    EXPECT_TRUE(!shot().wireframe && shot().bounds);
    EXPECT_TRUE(ui.shows("1 × 2.5 × 3 m")) << ui.screen();
}

TEST_F(ModelPane, AnAnimationIsChosenPlayedPausedAndScrubbed) {
    view("1 walk 1000 run 2000");
    EXPECT_EQ(shot().animation, std::nullopt);
    ui.press(ImGuiKey_Space);
    ui.until([&] { return shots().back().animation == 0U && shots().back().seconds > 0; });
    ui.press(ImGuiKey_Home);
    ui.press(ImGuiKey_Period);
    EXPECT_DOUBLE_EQ(shot().seconds, 1 / 30.0);

    ui.click("Animation");
    ui.click("Animation/run");
    ui.wait_for("Pause (Space)");
    ui.click("Time");
    EXPECT_EQ(shot().animation, 1U);
    EXPECT_THAT(shot().seconds, DoubleNear(1000, 30));
    EXPECT_TRUE(ui.find("Play (Space)"));
}

TEST_F(ModelPane, TheCameraIsFittedToTheChosenAnimation) {
    view("2 leap 5");
    ui.press(ImGuiKey_A);
    ui.press(ImGuiKey_End);
    EXPECT_EQ(shot().camera.radius, 50);
    ui.press(ImGuiKey_A);
    EXPECT_EQ(shot().camera.radius, 2);
}

TEST_F(ModelPane, TheKeysPassFromAnImageToTheModelAfterIt) {
    project.write("a.png", "8 8");
    project.write("b.glb", "4");
    open();
    ui.double_click("Assets/a.png");
    ui.wait_for("Viewer/Picture");
    ui.press(ImGuiKey_PageDown);
    ui.wait_for("Viewer/Model picture");
    ui.press(ImGuiKey_W);
    EXPECT_TRUE(shot().wireframe);
}

TEST_F(ModelPane, AChangedFileKeepsTheCameraAndTheAnimation) {
    view("1 walk 5 run 5");
    ui.press(ImGuiKey_LeftArrow);
    ui.press(ImGuiMod_Shift | ImGuiKey_A);
    ui.press(ImGuiKey_End);
    EXPECT_EQ(shot().animation, 1U);
    project.write("a.glb", "2 run 5");
    ui.until([&] { return shots().back().camera.radius == 2; });
    EXPECT_NEAR(shot().camera.yaw, pi / 12, 1e-6);
    EXPECT_EQ(shot().animation, 0U);
}

TEST_F(ModelPane, BeforeAndAfterShareTheCameraAndTheTime) {
    open();
    browser.compare(project.write("a.glb", "3 walk 2 run 4"), project.write("b.glb", "9 run 4"));
    ui.wait_for("Before and after/Model picture");
    ui.press(ImGuiKey_LeftArrow);
    ui.press(ImGuiMod_Shift | ImGuiKey_A);
    ui.press(ImGuiKey_End);
    const ModelShot before = shot();
    ModelShot after = shots()[shots().size() - 2];
    EXPECT_EQ(before.camera.radius, 3);
    EXPECT_EQ(before.seconds, 4);
    EXPECT_EQ(before.animation, 1U);
    EXPECT_EQ(std::exchange(after.animation, 1), 0U);
    EXPECT_EQ(before, after);

    ui.press(ImGuiMod_Shift | ImGuiKey_A);
    ui.until_shown("No such animation");
}

TEST_F(ModelPane, AViewThatIsHiddenStopsAndFreesItsPictures) {
    view("1 walk 1000");
    ui.press(ImGuiKey_Space);
    const long while_shown = previews.live_images();
    instead = [] {};
    ui.frames(3);
    EXPECT_LT(previews.live_images(), while_shown);
    shots().clear();
    ui.frames(10);
    EXPECT_TRUE(shots().empty());
}

}  // namespace
}  // namespace tw::test
