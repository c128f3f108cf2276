#include <chrono>

#include <tickwork/ui/widgets.hpp>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

using Shell = EditorTest;
using Quit = EditorTest;
using SettingsFile = EditorTest;

TEST_F(Shell, OneClickMakesTheSampleAndStartsItsBatch) {
    launch([&](ui::ShellOptions& options) {
        options.create_sample = [this](const std::filesystem::path&) {
            return until([this] { return write("in/a.txt", "sample"), true; });
        };
        options.sample_batch = [](const Registry& registry, const std::filesystem::path& folder) {
            return BatchRequest{.tool = registry.find("shout"), .input = folder / "in", .output = folder / "out"};
        };
    });
    user.click("Try the sample project");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(shell->project(), project);
    EXPECT_EQ(read("out/a.txt"), "SAMPLE!");
}

TEST_F(Shell, AProjectIsPickedAndThenOfferedAsRecent) {
    user.press(ImGuiMod_Ctrl | ImGuiKey_O);
    user.click("Folders/game");
    user.click("Picker/Choose");
    user.until([&] { return shell->project() == project; });
    launch();
    user.click("Recent/~/game");
    user.until([&] { return shell->project() == project; });
}

TEST_F(Shell, ThePickerTakesATypedPathAndEnter) {
    user.press(ImGuiMod_Ctrl | ImGuiKey_O);
    user.fill("Picker/Path", "~/nowhere");
    user.until_shown("No such file or directory");
    user.fill("Picker/Path", "~/game/");
    user.press(ImGuiKey_Enter);
    user.until([&] { return shell->project() == project; });
}

TEST_F(Shell, CtrlFGoesToTheFilterWhereverTheFocusIs) {
    write("rock.txt", "");
    write("sand.txt", "");
    open_project();
    user.click("Assets/rock.txt");
    user.press(ImGuiMod_Ctrl | ImGuiKey_F);
    user.type("sand");
    user.until([&] { return !user.shows("Assets/rock.txt"); });

    user.press(ImGuiMod_Ctrl | ImGuiKey_4);
    user.press(ImGuiMod_Ctrl | ImGuiKey_F);
    user.press(ImGuiMod_Ctrl | ImGuiKey_A);
    user.type("rock");
    user.until_shown("Assets/rock.txt");
    EXPECT_FALSE(user.shows("Assets/sand.txt"));
}

TEST_F(Shell, AToastHasRoomForTheCauseOfAProblem) {
    shell->drop(home / "a folder with a long name that has gone");
    const ui::Widget cause = user.wait_for("a folder with a long name that has gone: No such file or directory");
    EXPECT_GT(cause.max.y - cause.min.y, 1.5F * ImGui::GetStyle().FontSizeBase);
}

TEST_F(Shell, ToastsInALowWindowStayOffTheMenus) {
    user.context().set_look(ui::Theme::dark, 2);
    for (const std::string name : {"first", "second", "third"}) {
        shell->drop(home / (name + " folder with a long name that has gone"));
        user.until_shown(name + " folder");
    }
    const float menus = user.wait_for("Menu/File").max.y;
    for (const ui::Widget& widget : user.context().widgets())
        EXPECT_TRUE(!widget.path.starts_with("Toast") || widget.min.y > menus + ImGui::GetFontSize()) << widget.path;
    EXPECT_FALSE(user.shows("Toast/" + (home / "first").string()));
}

TEST_F(Shell, OneEscapeClosesThePicker) {
    user.press(ImGuiMod_Ctrl | ImGuiKey_O);
    user.fill("Picker/Path", "~/game");
    user.press(ImGuiKey_Escape);
    user.frames(2);
    EXPECT_FALSE(user.shows("Picker/"));
    EXPECT_TRUE(shell->project().empty());
}

TEST_F(Shell, ADroppedFolderOpensAndAMissingOneIsNamed) {
    shell->drop(home / "gone");
    user.until_shown("gone: No such file or directory");
    EXPECT_TRUE(shell->project().empty());
    shell->drop(home.write("bad \xff name/a.txt", ""));
    user.until([&] { return shell->project() == home / "bad \xff name"; });
    EXPECT_THAT(shell->title(), testing::StartsWith("bad \ufffd"));
}

TEST_F(Shell, ThePaletteFindsToolsCommandsAndFiles) {
    write("in/deep/needle.txt", "");
    open_project();
    const auto search = [&](const char* words) {
        user.press(ImGuiMod_Ctrl | ImGuiKey_P);
        user.frames(2);
        user.type(words);
    };
    search("SHOU text");
    user.press(ImGuiKey_Enter);
    EXPECT_TRUE(user.shows("Form/marks"));

    search("theme");
    user.press(ImGuiKey_DownArrow);
    user.press(ImGuiKey_Enter);
    EXPECT_EQ(shell->settings().theme, ui::Theme::light);

    search("needle");
    user.click("Match/needle.txt");
    EXPECT_FALSE(user.shows("Palette"));
    user.wait_for("needle.txt");

    search("zzz");
    user.until_shown("Nothing matches");
    user.press(ImGuiKey_Escape);
    EXPECT_FALSE(user.shows("Palette"));
}

TEST_F(Shell, AltOpensTheMenus) {
    user.press(ImGuiKey_LeftAlt);
    user.press(ImGuiKey_DownArrow);
    EXPECT_TRUE(user.shows("Menu/Open project…"));
}

TEST_F(Shell, SplittersMoveAndResetLayoutPutsThemBack) {
    const auto place = [&] {
        return std::pair(user.wait_for("Side splitter").min.x, user.wait_for("Lower splitter").min.y);
    };
    const auto [x, y] = place();
    user.drag("Side splitter", {-100, 0});
    user.drag("Lower splitter", {0, -50});
    launch();
    EXPECT_EQ(place(), std::pair(x - 100, y - 50));
    menu({"View", "Reset layout"});
    EXPECT_EQ(place(), std::pair(x, y));
}

TEST_F(Shell, TheConsoleFiltersByLevelAndText) {
    log.add(ui::LogLevel::debug, 0, "whisper");
    log.add(ui::LogLevel::info, 0, "Über %s ##one");
    log.add(ui::LogLevel::error, 0, "first\nsecond");
    user.click("Tabs/Console");
    EXPECT_FALSE(user.shows("whisper"));
    user.fill("Console/Filter", "über");
    EXPECT_TRUE(user.shows("Über %s ##one"));
    EXPECT_FALSE(user.shows("second"));

    user.fill("Console/Filter", "");
    user.click("Console/Level");
    user.click("Errors only");
    user.click("Console/Copy");
    EXPECT_THAT(clipboard, testing::MatchesRegex("[0-9:]{8} Error first\n[0-9:]{8} Error second\n"));
}

TEST_F(Shell, TheConsoleKeepsAndFollowsTheLatestLines) {
    user.click("Tabs/Console");
    for (int line = 0; line < 25'000; ++line) {
        log.add(ui::LogLevel::info, 0, "line " + std::to_string(line));
        if (line % 12'000 == 0) user.frames(3);
    }
    user.wait_for("line 24999");
    EXPECT_EQ(log.lines().size(), 10'000);
}

TEST_F(Shell, TheTimelineNamesJobsSetsTheBudgetAndExports) {
    runner.start("Bake", []() -> Task<> { co_await on_worker([] {}); });
    user.click("Tabs/Timeline");
    user.until_shown("Legend/Bake");
    EXPECT_TRUE(user.shows("Timeline/Worker 2"));
    EXPECT_EQ(shell->budget(), 4ms);
    user.drag("Budget slider", {500, 0});
    EXPECT_EQ(shell->budget(), 16ms);
    user.click("Export trace");
    ASSERT_EQ(traces.size(), 1);
    user.click("Toast/Exported a trace");
    EXPECT_THAT(opened_outside, ElementsAre(traces.front().parent_path()));
}

TEST_F(Shell, AToastGoesByItself) {
    runner.start("Bake", []() -> Task<> { co_return; });
    user.until_shown("Toast/Bake is done");
    user.frames(5 * 60);
    EXPECT_FALSE(user.shows("Toast"));
}

TEST_F(Shell, AHostsPanelGetsATabAndFailsAlone) {
    launch([](ui::ShellOptions& options) {
        options.panels.push_back({"Mine", [] {
                                      ImGui::BeginChild("Left open");
                                      if (ui::button("Break")) throw std::runtime_error("it broke");
                                      ImGui::EndChild();
                                  }});
    });
    menu({"View", "Mine"});
    user.click("Mine/Break");
    EXPECT_TRUE(user.shows("This panel failed: it broke"));
    EXPECT_TRUE(user.shows("Jobs/No jobs yet"));
}

TEST_F(Quit, AsksOnlyForTheUsersJobs) {
    start_waiting({.name = "Thumbnail", .kind = JobKind::internal});
    start_waiting({.name = "Watch", .kind = JobKind::watcher});
    user.press(ImGuiMod_Ctrl | ImGuiKey_Q);
    EXPECT_TRUE(shell->should_quit());
}

TEST_F(Quit, CanKeepWorkingOrWaitForTheJobs) {
    start_waiting({.name = "Bake"});
    shell->request_quit();
    user.click("Keep working");
    EXPECT_FALSE(user.shows("Quit/"));
    EXPECT_FALSE(shell->should_quit());
    shell->request_quit();
    user.click("Quit when they finish");
    EXPECT_FALSE(shell->should_quit());
    gate.set();
    user.frames();
    EXPECT_TRUE(shell->should_quit());
}

TEST_F(Quit, WaitingResumesAPausedJob) {
    start_waiting({.name = "Bake"}).pause();
    start_waiting({.name = "Pack"});
    user.until_shown("Status/1 running, 1 paused");
    shell->request_quit();
    user.click("Quit when they finish");
    gate.set();
    user.frames(3);
    EXPECT_TRUE(shell->should_quit());
}

TEST_F(Quit, TheStatusBarShowsTheWaitAndCallsItOff) {
    start_waiting({.name = "Bake"});
    shell->request_quit();
    user.click("Quit when they finish");
    user.click("Status/Quits when they finish");
    user.click("Keep working");
    gate.set();
    user.until_shown("Status/Ready");
    EXPECT_FALSE(shell->should_quit());
}

TEST_F(Quit, CanCancelAPausedJob) {
    start_waiting({.name = "Bake"}).pause();
    shell->request_quit();
    user.until_shown("Quit/Bake: paused");
    EXPECT_FALSE(shell->should_quit());
    user.click("Cancel them and quit");
    EXPECT_TRUE(shell->should_quit());
}

TEST_F(SettingsFile, AChangeIsSavedWithoutQuitting) {
    menu({"View", "Light theme"});
    user.press(ImGuiMod_Ctrl | ImGuiKey_Equal);
    user.until([&] {
        skipped += 1s;
        return exists(settings_file) && ui::load_settings(settings_file).values.scale == 1.125F;
    });
    EXPECT_EQ(ui::load_settings(settings_file).values.theme, ui::Theme::light);
}

TEST_F(SettingsFile, KeepsEveryValueAndAnyBytesInAPath) {
    const ui::Settings settings{.theme = ui::Theme::light,
                                .scale = 1.5F,
                                .budget_ms = 2.5F,
                                .window_width = 900,
                                .window_height = 700,
                                .layout = {0.4F, 0.2F, {true, false, false, 7, 8, 9}},
                                .recent_projects = {"/art/材质", "/latin/caf\xe9"},
                                .forms = {{"shout", {"/art", {{"input", "\"\xff\n"}}}}, {"lint", {}}}};
    ui::save_settings(settings, settings_file);
    EXPECT_TRUE(ui::load_settings(settings_file).values == settings);
}

TEST_F(SettingsFile, ReadsAFileAsAnEditorSavesItAndBoundsItsNumbers) {
    home.write("settings.json",
               "\xef\xbb\xbf{\r\n\"format\": 1, // mine\r\n\"theme\": \"Light\", \"budget_ms\": null, \"scale\": 1e30, "
               "\"window_width\": "
               "-5, \"new\": 1}\r\n");
    const ui::StoredSettings stored = ui::load_settings(settings_file);
    EXPECT_EQ(stored.problem, "");
    EXPECT_TRUE(stored.values == (ui::Settings{.theme = ui::Theme::light, .scale = 3, .window_width = 640}));
}

TEST_F(SettingsFile, ADamagedFileIsSetAside) {
    for (const char* content : {"", "[]", R"({"format": 1, "the)", R"({"format": 1, "scale": "big"})",
                                R"({"format": 1, "forms": {"a": 3}})"}) {
        home.write("settings.json", content);
        launch();
        EXPECT_TRUE(user.shows("settings.json.damaged")) << content;
        EXPECT_EQ(home.read("settings.json.damaged"), content);
        EXPECT_TRUE(shell->settings() == ui::Settings());
    }
}

TEST_F(SettingsFile, ANewerVersionsFileIsNeverWrittenOver) {
    home.write("settings.json", R"({"format": 2})");
    launch();
    EXPECT_TRUE(user.shows("a newer Tickwork"));
    menu({"View", "Light theme"});
    shell->flush_settings();
    EXPECT_EQ(home.read("settings.json"), R"({"format": 2})");
}

}  // namespace
}  // namespace tw::test
