#include <algorithm>

#include "browser_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

class PreviewPane : public BrowserTest {
protected:
    /// Opens a file over the whole pane.
    void view(const std::string& name, std::string_view content) {
        project.write(name, content);
        open();
        ui.double_click("Assets/" + name);
        ui.wait_for("Viewer/Picture");
    }
    void point_at(ImVec2 place) {
        ImGui::GetIO().AddMousePosEvent(place.x, place.y);
        ui.frames(2);
    }
};

TEST_F(PreviewPane, ShowsTheSelectedFileWithItsFactsAndFollowsIt) {
    project.write("a.png", "640 480");
    open();
    EXPECT_TRUE(ui.shows("No file selected"));
    ui.click("Assets/a.png");
    ui.wait_for("Preview/Picture");
    EXPECT_TRUE(ui.shows("640 by 480"));
    EXPECT_TRUE(ui.shows("Fake, 7 bytes"));
    project.write("a.png", "32 32");
    ui.until_shown("32 by 32");
}

TEST_F(PreviewPane, ABadFileASoundAndAnyOtherFileEachGetTheirOwn) {
    project.write("bad.png", "rubbish");
    project.write("beep.wav", "beep");
    project.write("notes.bin", "words");
    open();
    ui.click("Assets/bad.png");
    ui.until_shown("Preview/Can't show this file");
    EXPECT_TRUE(ui.shows("Preview/bad.png: is not an image"));
    ui.click("Assets/beep.wav");
    ui.wait_for("Waveform");
    ui.click("Assets/notes.bin");
    ui.until_shown("No preview");
    EXPECT_TRUE(ui.shows("5 bytes"));
}

TEST_F(PreviewPane, ReadsThePixelUnderThePointerAlsoAfterAZoomAndAPan) {
    view("a.png", "200 100");
    ui.press(ImGuiKey_1);
    const ui::Widget picture = ui.wait_for("Picture");
    ASSERT_EQ(picture.max - picture.min, ImVec2(200, 100));
    point_at(picture.min + ImVec2(120, 45));
    EXPECT_TRUE(ui.shows("120, 45   R 120  G 45  B 7  A 200")) << ui.screen();

    ImGui::GetIO().AddMouseWheelEvent(0, 8);
    ui.until_shown("1600%");
    point_at(picture.min + ImVec2(124, 49));
    EXPECT_TRUE(ui.shows("120, 45 ")) << "the wheel zooms about the pointer\n" << ui.screen();

    const ImVec2 place = ImGui::GetIO().MousePos;
    ui.drag("Canvas", {-160, 32});
    point_at(place);
    EXPECT_TRUE(ui.shows("130, 43 ")) << ui.screen();
    ui.click("Fit (0)");
    EXPECT_TRUE(ui.shows("300%")) << ui.screen();
}

TEST_F(PreviewPane, AHugeImageUploadsOnlyWhatIsOnShowInSmallParts) {
    view("huge.png", "32768 32768");
    ui.press(ImGuiKey_1);
    ui.wait_for("Picture");
    std::int64_t pixels = 0;
    for (const FakePreviews::Upload& upload : previews.record().uploads) {
        EXPECT_LE(upload.part.width * upload.part.height, 256 * 256);
        pixels += upload.part.width * upload.part.height;
    }
    EXPECT_LT(pixels, 2'000'000);
    EXPECT_EQ(previews.record().uploads.back().reduction, 0);

    ui.press(ImGuiKey_Escape);
    ui.click("Assets/huge.png", ImGuiMod_Ctrl);
    ui.wait_for("huge.png/Thumbnail");
    EXPECT_EQ(previews.live_images(), 1) << "only the thumbnail is left";
}

TEST_F(PreviewPane, ShowsOneChannelAndOneMipLevel) {
    view("a.dds", "64 64 7");
    ui.click("Show channels");
    ui.click("Green");
    ui.click("Mip level");
    ui.click("Mip 2: 16×16");
    ui.wait_for("Picture");
    EXPECT_EQ(previews.record().uploads.back().channels, Channels::green);
    EXPECT_EQ(previews.record().uploads.back().part.width, 16);
}

TEST_F(PreviewPane, FloatsHaveAnExposureThatKeysStepAndAClickResets) {
    view("sky.png", "64 64 floats");
    ui.press(ImGuiKey_RightBracket);
    ui.wait_for("+0.5 EV");
    ui.wait_for("Picture");
    EXPECT_EQ(previews.record().uploads.back().exposure, 0.5F);
    ui.click("+0.5 EV");
    ui.wait_for("0.0 EV");
    ui.wait_for("Picture");
    EXPECT_EQ(previews.record().uploads.back().exposure, 0);
}

TEST_F(PreviewPane, OutlinesAnAtlassSpritesAndNamesTheOneUnderThePointer) {
    view("atlas.png", "300 100 1 3");
    ui.hover("Outline");
    EXPECT_TRUE(ui.shows("sprite 2"));
    ui.click("Outlines");
    EXPECT_EQ(ui.find("Outline"), nullptr);
}

TEST_F(PreviewPane, KeysStepThroughFilesAndLeadBack) {
    project.write("b.png", "20 20");
    project.write("c.png", "30 30");
    view("a.png", "10 10");
    ui.press(ImGuiKey_PageDown);
    ui.until_shown("20 by 20");
    ui.press(ImGuiKey_Escape);
    ui.press(ImGuiKey_RightArrow);
    EXPECT_EQ(browser.selection().file, project / "c.png");
}

using BeforeAndAfter = PreviewPane;

TEST_F(BeforeAndAfter, ACookedTextureIsComparedByGpuMemory) {
    open();
    browser.compare(project.write("a.png", "100 100"), project.write("out/a.dds", "100 100   "));
    for (const char* words : {"GPU before: 40 kB", "After: 10 kB (−75%)", "7 bytes on disk", "10 bytes on disk"})
        ui.until_shown(words);
}

TEST_F(BeforeAndAfter, ShowsBothSizesUnderAWipeThatMoves) {
    open();
    browser.compare(project.write("a.png", "256 256   "), project.write("out/a.png", "64 64"));
    const ImVec2 start = ui.wait_for("Wipe").min;
    for (const char* words : {"Before: 10 bytes", "After: 5 bytes (−50%)", "256 × 256", "64 × 64"}) {
        EXPECT_TRUE(ui.shows(words)) << words;
    }
    ui.drag("Wipe", {100, 0});
    EXPECT_NEAR(ui.wait_for("Wipe").min.x, start.x + 100, 1);
    ui.press(ImGuiKey_LeftArrow);
    EXPECT_LT(ui.wait_for("Wipe").min.x, start.x + 90);

    ui.hover("Canvas");
    EXPECT_TRUE(ui.shows("Before  128, 128")) << ui.screen();
    EXPECT_TRUE(ui.shows("After  32, 32"));
    ui.click("Back");
    ui.wait_for("Assets/a.png");
}

TEST_F(BeforeAndAfter, AMissingResultSaysSoBesideItsSourceUntilItIsThere) {
    browser.compare(project.write("a.png", "64 64"), project / "a.dds");
    ui.until_shown("After/a.dds:");
    ui.wait_for("Before/Picture");
    project.write("a.dds", "64 64");
    ui.wait_for("Wipe");
}

class LivePreview : public BrowserTest {
protected:
    void show_form() {
        instead = [this] { browser.draw_tool_preview(request, 400); };
    }
    BatchRequest request{.tool = tools.find("shrink"), .input = project.path()};
};

TEST_F(LivePreview, IsOnlyForImageToolsThatDeclareItSafe) {
    EXPECT_TRUE(browser.can_preview(*tools.find("shrink")));
    EXPECT_FALSE(browser.can_preview(*tools.find("level")));
    EXPECT_FALSE(browser.can_preview(*tools.find("copy")));
    Tool undeclared = *tools.find("shrink");
    undeclared.info.is_safe_to_preview = false;
    EXPECT_FALSE(browser.can_preview(undeclared));
}

TEST_F(LivePreview, RestartsAsTheSettingsChangeAndWritesNothing) {
    add_images({"b.png", "a.png"});
    request.output = project / "out";
    show_form();
    ui.until_shown("16 × 16");
    EXPECT_TRUE(ui.shows("Preview of a.png"));
    request.values["side"] = std::int64_t{13};
    ui.until_shown("13 is too odd a side");
    request.values["side"] = std::int64_t{8};
    ui.until_shown("8 × 8");
    EXPECT_EQ(std::distance(fs::directory_iterator(project.path()), {}), 2);
}

TEST_F(LivePreview, PrefersTheSelectedFileIfTheRequestCoversIt) {
    add_images({"a.png", "b.png", "c.png"});
    open();
    ui.click("Assets/b.png");
    show_form();
    ui.until_shown("Preview of b.png");
    request.only = {"c.png"};
    ui.until_shown("Preview of c.png");
    request = {.tool = request.tool, .input = project / "nowhere"};
    ui.until_shown("Nothing to preview");
}

TEST_F(LivePreview, ShowsOnlyAFileThatTheBatchWouldTake) {
    add_images({"a.png", "b.png", "build/0.png", "c.png", "d.png"});
    open();
    ui.click("Assets/a.png");
    request.output = project / "build";
    show_form();
    ui.until_shown("Preview of a.png");
    request.exclude = {"a.png", "b.png"};
    ui.until_shown("Preview of c.png");
    request.overrides = {{.files = {"c.png"}, .keys = {{"enabled", false}}}};
    ui.until_shown("Preview of d.png");
    request.include = {"*.tga"};
    ui.until_shown("Nothing to preview");
    request = {.tool = request.tool, .input = project / "b.png"};
    ui.until_shown("Preview of b.png");
}

TEST_F(LivePreview, ANarrowFormHasItsWholeFiguresAboveThePicture) {
    add_images({"a.png"});
    instead = [this] {
        ImGui::BeginChild("Form", {15 * ImGui::GetFontSize(), 0});
        browser.draw_tool_preview(request, 400);
        ImGui::EndChild();
    };
    const ui::Widget figures = ui.wait_for("GPU: 16 kB → 256 bytes");
    EXPECT_LT(figures.max.y, ui.wait_for("Picture").min.y);
}

TEST_F(LivePreview, LeavesNothingBehindWhenTheFormCloses) {
    add_images({"a.png"});
    show_form();
    ui.wait_for("Picture");
    instead = [] {};
    ui.until([&] { return !runner.has_work(); });
    EXPECT_EQ(previews.live_images(), 0);
}

}  // namespace
}  // namespace tw::test
