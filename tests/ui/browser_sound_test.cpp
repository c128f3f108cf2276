#include "browser_fixture.hpp"

namespace tw::test {
namespace {

class Sounds : public BrowserTest {
protected:
    void view(const std::string& content) {
        project.write("a.wav", content);
        project.write("b.wav", "7");
        open();
        ui.double_click("Assets/a.wav");
        ui.wait_for("Viewer/Sound");
        ui.frames(2);
    }

    /// How far along the whole view the ends of a widget are.
    std::pair<float, float> extent_of(std::string_view name) {
        const ui::Widget whole = ui.wait_for("Sound");
        const ui::Widget part = ui.wait_for(name);
        const float width = whole.max.x - whole.min.x;
        return {(part.min.x - whole.min.x) / width, (part.max.x - whole.min.x) / width};
    }
    static auto spans(float from, float to) {
        return testing::Pair(testing::FloatNear(from, 0.005F), testing::FloatNear(to, 0.005F));
    }

    Playlist& playlist = previews.record().player.playlist;
    PlayerStatus& status = previews.record().player.status;
};

TEST_F(Sounds, TheButtonAndSpacePlayAndPause) {
    view("10");
    EXPECT_EQ(playlist.sounds.at(0).file, project / "a.wav");
    EXPECT_FALSE(status.is_playing);
    ui.press(ImGuiKey_Space);
    EXPECT_TRUE(status.is_playing);
    EXPECT_EQ(status.seconds, 0);
    ui.click("Pause");
    EXPECT_FALSE(status.is_playing);
    status.seconds = 10;
    ui.click("Play");
    EXPECT_TRUE(status.is_playing);
    EXPECT_EQ(status.seconds, 0);
}

TEST_F(Sounds, ThePointerAndTheKeysMoveThePlayhead) {
    view("10");
    ui.click("Sound");
    EXPECT_NEAR(status.seconds, 5, 0.02);
    ui.drag("Sound", {-2000, 0});
    EXPECT_EQ(status.seconds, 0);
    for (const ImGuiKey key : {ImGuiKey_RightArrow, ImGuiKey_RightArrow, ImGuiKey_RightArrow, ImGuiKey_LeftArrow}) {
        ui.press(key);
    }
    ui.press(ImGuiMod_Shift | ImGuiKey_RightArrow);
    EXPECT_DOUBLE_EQ(status.seconds, 2.1);
    EXPECT_TRUE(ui.shows("2.100 / 10.000 s"));
    EXPECT_THAT(extent_of("Playhead"), spans(0.21F, 0.21F));
    ui.press(ImGuiKey_End);
    EXPECT_EQ(status.seconds, 10);
    ui.press(ImGuiKey_Home);
    EXPECT_EQ(status.seconds, 0);
}

TEST_F(Sounds, TheLoopShowsOnTheWaveformAndIsTurnedOnAndOff) {
    view("10 2 6");
    EXPECT_THAT(extent_of("Looped part"), spans(0.2F, 0.6F));
    ui.press(ImGuiKey_L);
    EXPECT_TRUE(playlist.is_looping);
    ui.click("Loop");
    EXPECT_FALSE(playlist.is_looping);
}

TEST_F(Sounds, PlayingStopsForAnotherFileAndWhenThePaneIsHidden) {
    view("10");
    ui.click("Sound");
    ui.press(ImGuiKey_Space);
    ui.press(ImGuiKey_PageDown);
    ui.until_shown("0.000 / 7.000 s");
    EXPECT_FALSE(status.is_playing);

    ui.click("Play");
    instead = [] {};
    ui.frames();
    EXPECT_FALSE(status.is_playing);
    EXPECT_THAT(playlist.sounds, testing::IsEmpty());
}

TEST_F(Sounds, ANewVersionGoesOnInPlaceWhileItIsMeasured) {
    view("10");
    ui.press(ImGuiKey_Space);
    status.seconds = 4;
    project.write("a.wav", "20 0 0 5");
    ui.until_shown("Step 5");
    EXPECT_TRUE(ui.shows("4.000 / 20.000 s"));
    EXPECT_TRUE(status.is_playing);
    EXPECT_EQ(playlist.sounds.at(0).stamp.size, 8U);
}

TEST_F(Sounds, OnlyAPlayerThatIsUnderWayAsksForFrames) {
    view("10");
    EXPECT_FALSE(ui.context().redraw_after());
    status.is_settled = false;
    ui.frames();
    EXPECT_TRUE(ui.context().redraw_after());
    status = {.problem = "No sound device"};
    ui.until_shown("Viewer/No sound device");
}

TEST_F(Sounds, BeforeAndAfterShareATimelineAndSwitchInPlace) {
    previews.sound_offset = 2;
    browser.compare(project.write("a.wav", "10"), project.write("b.wav", "5"));
    ui.until([&] { return playlist.sounds.size() == 2 && playlist.sounds[1].start == 2; });
    EXPECT_THAT(extent_of("Before/Waveform"), spans(0, 1));
    EXPECT_THAT(extent_of("After/Waveform"), spans(0.2F, 0.7F));
    EXPECT_EQ(playlist.heard, 1U);

    ui.frames(2);
    ui.press(ImGuiKey_Space);
    status.seconds = 3;
    ui.press(ImGuiKey_UpArrow);
    EXPECT_EQ(playlist.heard, 0U);
    ui.click("Before and after/After");
    EXPECT_EQ(playlist.heard, 1U);
    EXPECT_EQ(status.seconds, 3);
    EXPECT_TRUE(status.is_playing);
    ui.click("Back");
    ui.frames();
    EXPECT_FALSE(status.is_playing);
}

TEST_F(Sounds, AResultThatWasPaddedBeginsBeforeItsSource) {
    previews.sound_offset = -4;
    browser.compare(project.write("a.wav", "5"), project.write("b.wav", "10"));
    ui.until([&] { return playlist.sounds.size() == 2 && playlist.sounds[0].start == 4; });
    EXPECT_THAT(extent_of("Before/Waveform"), spans(0.4F, 0.9F));
    EXPECT_THAT(extent_of("After/Waveform"), spans(0, 1));
}

class SoundsInASmallPane : public BrowserTest {
protected:
    SoundsInASmallPane() : BrowserTest({380, 180}) {}
};

TEST_F(SoundsInASmallPane, BeforeAndAfterStillGiveTheirSizesAndLevels) {
    browser.compare(project.write("a.wav", "10"), project.write("b.wav", "5"));
    const ui::Widget levels = ui.wait_for("-9 LUFS, -1 dBTP");
    EXPECT_GE(levels.min.y, ui.wait_for("After/Waveform").max.y);
    EXPECT_LE(levels.max.y, 180);
    EXPECT_TRUE(ui.shows("Before: 2 bytes"));
}

}  // namespace
}  // namespace tw::test
