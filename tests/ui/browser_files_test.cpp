#include <sys/stat.h>

#include "browser_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

using Files = BrowserTest;

TEST_F(Files, NoProjectAndAnEmptyFolderEachSaySo) {
    ui.until_shown("No folder is open");
    open();
    EXPECT_TRUE(ui.shows("This folder is empty"));
}

TEST_F(Files, AreListedAsPeopleSortWithFoldersFirstAndLitterLeftOut) {
    add_images({"b10.png", "b9.png", "A.png", "z/inside.png", ".git/x.png", "._A.png", "Thumbs.db", "A.png.meta",
                "A.png.import", "A.gd.uid"});
    ASSERT_EQ(mkfifo((project / "pipe.png").c_str(), 0600), 0);
    open();
    EXPECT_THAT(files(), ElementsAre("z", "A.png", "b9.png", "b10.png"));
}

TEST_F(Files, NamesAreOnlyEverText) {
    const std::vector<std::string> names = {"%s%n.png", "a##b.png", "a##c.png", "{}.png", "石头.png", "\xff\xfe.png"};
    add_images(names);
    open();
    EXPECT_EQ(files(), names);
    for (const std::string& name : names) {
        ui.click("Assets/" + name);
        EXPECT_EQ(browser.selection().file, project / name);
    }
}

TEST_F(Files, TheFilterTakesWordsInAnyOrderAndCase) {
    add_images({"Rock_normal.png", "rock_color.png", "wood_normal.png", "ÉTÉ.png"});
    open();
    ui.press(ImGuiMod_Ctrl | ImGuiKey_F);
    ui.type("NORMAL rock");
    until_files({"Rock_normal.png"});
    EXPECT_TRUE(ui.shows("1 of 4 items"));
    ui.fill("Filter files", "été");
    until_files({"ÉTÉ.png"});
    ui.fill("Filter files", "nothing");
    ui.until_shown("No matches");
}

TEST_F(Files, TheListSortsByEachColumnBothWays) {
    browser.layout().show_preview = false;  // So that every column fits.
    const auto now = fs::file_time_type::clock::now();
    fs::last_write_time(project.write("a.wav", "22"), now - std::chrono::hours(1));
    fs::last_write_time(project.write("b.png", "333"), now - std::chrono::hours(3));
    fs::last_write_time(project.write("c.txt", "1"), now - std::chrono::hours(2));
    open();
    ui.click("Show a list");
    EXPECT_TRUE(ui.shows("b.png/3 bytes"));
    ui.click("Sort by/Size");
    until_files({"c.txt", "a.wav", "b.png"});
    ui.click("Sort by/Size");
    until_files({"b.png", "a.wav", "c.txt"});
    ui.click("Sort by/Type");
    until_files({"b.png", "c.txt", "a.wav"});
    ui.click("Sort by/Name");
    until_files({"a.wav", "b.png", "c.txt"});
    ui.click("Sort by/Modified");
    until_files({"b.png", "c.txt", "a.wav"});
}

TEST_F(Files, ClicksSelectOneSeveralAndARange) {
    add_numbered_images(6);
    open();
    ui.click("Assets/1.png");
    ui.click("Assets/4.png", ImGuiMod_Shift);
    ui.click("Assets/2.png", ImGuiMod_Ctrl);
    EXPECT_TRUE(ui.shows("6 items, 3 selected"));
    browser.open_form_on_selection(*tools.find("shrink"));
    EXPECT_THAT(opened_form().only, ElementsAre("1.png", "3.png", "4.png"));
}

TEST_F(Files, WhatTheFilterHidesIsNeverRun) {
    add_images({"rock.png", "rope.png", "wood.png"});
    open();
    ui.click("Assets/wood.png");
    ui.fill("Filter files", "ro");
    until_files({"rock.png", "rope.png"});
    EXPECT_EQ(browser.selection().count, 0);
    browser.open_form_on_selection(*tools.find("shrink"));
    EXPECT_THAT(opened_form().only, ElementsAre("rock.png", "rope.png"));
}

TEST_F(Files, TheMenuOffersTheToolsThatTakeTheSelection) {
    add_images({"a.png", "b.PNG", "c.wav", "d.png"});
    open();
    ui.right_click("Assets/c.wav");
    ui.until_shown("Level…");
    EXPECT_FALSE(ui.shows("Shrink…"));
    ui.press(ImGuiKey_Escape);

    ui.click("Assets/b.PNG", ImGuiMod_Ctrl);
    ui.right_click("Assets/c.wav");
    ui.click("Shrink…");
    const BatchRequest request = opened_form();
    EXPECT_EQ(request.tool, tools.find("shrink"));
    EXPECT_EQ(request.input, project.path());
    EXPECT_THAT(request.only, ElementsAre("b.PNG"));
}

TEST_F(Files, OneFolderBecomesTheInputAndSeveralASelection) {
    add_images({"a/1.png", "a/deep/2.png", "a/3.wav", "b/4.png", "c/5.png"});
    open();
    ui.right_click("Assets/a");
    ui.click("Shrink…");
    const BatchRequest one = opened_form();
    EXPECT_EQ(one.input, project / "a");
    EXPECT_THAT(one.only, IsEmpty());

    ui.click("Assets/b", ImGuiMod_Ctrl);
    browser.open_form_on_selection(*tools.find("shrink"));
    EXPECT_THAT(opened_form().only, UnorderedElementsAre("a", "b"));
}

TEST_F(Files, TheKeyboardAloneOpensAFolderSelectsAndRunsATool) {
    add_images({"art/a.png", "art/b.png", "art/c.png", "top.png"});
    open();
    browser.focus();
    ui.frames(2);
    ui.press(ImGuiKey_Home);
    ui.press(ImGuiKey_Enter);
    until_files({"a.png", "b.png", "c.png"});
    ui.press(ImGuiKey_End);
    ui.press(ImGuiMod_Shift | ImGuiKey_LeftArrow);
    ui.press(ImGuiMod_Shift | ImGuiKey_F10);
    ui.until_shown("Shrink…");
    ui.press(ImGuiKey_Enter);
    EXPECT_THAT(opened_form().only, ElementsAre("b.png", "c.png"));

    ui.press(ImGuiMod_Ctrl | ImGuiKey_A);
    EXPECT_EQ(browser.selection().count, 3);
    ui.press(ImGuiKey_Backspace);
    until_files({"art", "top.png"});
    EXPECT_EQ(browser.selection().count, 1) << "the folder that was left is selected";
}

TEST_F(Files, TabLeadsFromTheFilterToTheTreeAndOnToTheFiles) {
    add_images({"art/a.png", "top.png"});
    open();
    ui.wait_for("Tree/art");
    ui.click("Filter files");
    for (int stop = 0; stop < 4; ++stop) ui.press(ImGuiKey_Tab);
    ui.press(ImGuiKey_DownArrow);
    until_files({"a.png"});
    ui.press(ImGuiKey_Tab);
    ui.press(ImGuiKey_Home);
    EXPECT_EQ(browser.selection().file, project / "art/a.png");
}

TEST_F(Files, TheTreeAndThePathLeadThroughFolders) {
    add_images({"art/walls/brick.png", "sounds/x.png"});
    open();
    ui.click("Unfold art");
    ui.click("Tree/walls");
    until_files({"brick.png"});
    ui.click("Path/art");
    until_files({"walls"});
    ui.click("Fold art");
    ui.until([&] { return !ui.shows("Tree/walls"); });
    EXPECT_FALSE(ui.shows("Unfold sounds"));
}

TEST_F(Files, RevealScrollsToAFileAndSelectsIt) {
    for (int number = 0; number < 200; ++number) add_images({"deep/er/" + std::to_string(number) + ".png"});
    open();
    browser.reveal(project / "deep/er/150.png");
    ui.wait_for("Assets/150.png");
    ui.wait_for("Tree/er");
    EXPECT_EQ(browser.selection().file, project / "deep/er/150.png");
    browser.reveal(project / "deep/");
    until_files({"er"});
}

TEST_F(Files, TheDiskIsFollowedAndTheSelectionStaysOnItsFile) {
    add_images({"b.png", "c.png"});
    open();
    ui.click("Assets/c.png");
    add_images({"a.png", "a2.png", "new/x.png"});
    fs::remove(project / "b.png");
    until_files({"new", "a.png", "a2.png", "c.png"});
    ui.wait_for("Tree/new");
    EXPECT_EQ(browser.selection().file, project / "c.png");
    EXPECT_EQ(browser.selection().count, 1);
}

TEST_F(Files, AFolderThatIsRemovedSaysSoAndComesBack) {
    add_images({"out/cooked/a.png"});
    open();
    browser.reveal(project / "out/cooked");
    until_files({"a.png"});
    fs::remove_all(project / "out");
    ui.until_shown("No such file or directory");
    add_images({"out/cooked/b.png"});
    until_files({"b.png"});
    add_images({"out/cooked/c.png"});
    until_files({"b.png", "c.png"});
}

TEST_F(Files, ThePalettesSearchPutsNamesBeforeFolders) {
    add_images({"rock/a.png", "walls/big_rock.png", "walls/Rock.png", "wood.png", ".git/rock.png"});
    open();
    std::vector<std::string> found;
    instead = [&] {
        found.clear();
        for (const FoundFile& file : browser.find_files("rock")) found.push_back(file.path);
    };
    ui.until([&] { return !found.empty(); });
    EXPECT_THAT(found, ElementsAre("walls/Rock.png", "walls/big_rock.png", "rock/a.png"));
}

using Thumbnails = BrowserTest;

TEST_F(Thumbnails, OnlyThoseInViewLoadAndInReadingOrder) {
    add_numbered_images(300);
    open();
    const std::vector<std::string> in_view = files();
    ASSERT_LT(in_view.size(), 50);
    ui.until([&] { return previews.record().thumbnails_made.size() >= in_view.size(); });
    ui.frames(3);
    EXPECT_THAT(previews.record().thumbnails_begun, testing::IsSupersetOf(in_view));
    EXPECT_LT(previews.record().thumbnails_begun.size(), in_view.size() + 10);
    EXPECT_THAT(std::span(previews.record().thumbnails_begun).first(3), ElementsAre("0.png", "1.png", "2.png"));
    for (const AnyJob& job : runner.jobs()) EXPECT_EQ(job.kind(), JobKind::internal);
}

TEST_F(Thumbnails, AreCancelledWhenScrolledAway) {
    add_numbered_images(300);
    previews.thumbnail_gate.emplace();
    open();
    ui.until([&] { return !previews.record().thumbnails_begun.empty(); });
    ui.click("Assets/0.png");
    ui.press(ImGuiKey_End);
    ui.wait_for("Assets/299.png");
    previews.thumbnail_gate->set();
    ui.wait_for("299.png/Thumbnail");
    EXPECT_THAT(previews.record().thumbnails_begun, Contains("0.png"));
    EXPECT_THAT(previews.record().thumbnails_made, Not(Contains("0.png")));
}

TEST_F(Thumbnails, TheCacheIsBoundedAndKeepsTheRecentOnes) {
    add_numbered_images(1500);
    browser.layout() = {.show_folders = false, .show_preview = false, .thumbnail_size = 3.5F};
    open();
    ui.click("Assets/0.png");
    while (!ui.shows("1499.png/Thumbnail")) {
        ui.press(ImGuiKey_PageDown);
        ui.wait_for(files().back() + "/Thumbnail");
    }
    EXPECT_GT(previews.record().thumbnails_made.size(), 1300);
    EXPECT_LE(previews.live_images(), 1000);
    ui.press(ImGuiKey_PageUp);
    ui.press(ImGuiKey_PageUp);
    EXPECT_EQ(std::ranges::count(previews.record().thumbnails_begun, files().front()), 1);
}

TEST_F(Thumbnails, ABadFileIsMarkedUntilItIsSavedAgain) {
    project.write("bad.png", "rubbish");
    open();
    ui.hover("bad.png/Unreadable");
    ui.until_shown("bad.png: is not an image");
    add_images({"bad.png"});
    ui.wait_for("bad.png/Thumbnail");
}

}  // namespace
}  // namespace tw::test
