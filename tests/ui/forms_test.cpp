#include <format>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using testing::StartsWith;

using Forms = EditorTest;
using Recipes = EditorTest;

constexpr std::string_view recipe =
    "# Ours.\nformat = 1\n[[step]]\nname = \"Loud ##1\"\ntool = \"shout\"\ninput = \"in\"\noutput = \"out\"\nmarks = "
    "2\n";

TEST_F(Forms, EveryKindOfFieldReachesTheTool) {
    write("in/a.txt", "hello");
    write("in/b c.txt", "left out");
    fill_form();
    user.fill("Form/marks", "3");
    user.click("Form/quoted");
    user.click("Form/ending");
    user.click("ending/query");
    user.fill("Form/extra", R"(one "two words" it"'"s '' C:\x)");
    user.fill("Form/exclude", "'b c.*'");
    user.press(ImGuiMod_Ctrl | ImGuiKey_Enter);
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("out/a.txt"), R"("HELLO???[one][two words][it's][][C:\x]")");
    EXPECT_FALSE(exists(project / "out/b c.txt"));
}

TEST_F(Forms, AMistakeShowsAsItIsTypedAndBlocksRun) {
    fill_form();
    const auto can_run = [&] { return user.wait_for("Form/Run").enabled; };
    user.fill("Form/marks", "12");
    EXPECT_TRUE(user.shows("from 0 to 9"));
    EXPECT_FALSE(can_run());
    user.press(ImGuiKey_Backspace);
    EXPECT_TRUE(can_run());

    user.fill("Form/output", "./in/");
    EXPECT_FALSE(can_run());
    user.fill("Form/input", "nowhere");
    user.until_shown("There is no such file or folder.");
    EXPECT_FALSE(can_run());
}

TEST_F(Forms, AMistakeThatIsScrolledAwayShowsBesideRun) {
    fill_form();
    user.fill("Form/marks", "12");
    ImGui::GetIO().DisplaySize.y = 200;
    user.frames(3);
    ASSERT_EQ(user.find("Form/marks"), nullptr);
    EXPECT_TRUE(user.shows("from 0 to 9"));
}

TEST_F(Forms, AnOptionHasItsHelp) {
    fill_form();
    for (const auto& [field, help] :
         {std::pair("marks", "Marks to add."), {"ending", "Which mark."}, {"quoted", "Adds quotes."}}) {
        user.hover(std::string("Form/") + field);
        user.until_shown(help);
    }
}

TEST_F(Forms, AnEmptyOutputIsAFolderOfTheTools) {
    write("in/a.txt", "hello");
    fill_form();
    user.fill("Form/output", "");
    user.click("Form/Run");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("build/shout/in/a.txt"), "HELLO!");
}

TEST_F(Forms, ValuesOutlastARestartButOverwriteAndAnotherProjectsFoldersDont) {
    fill_form();
    user.fill("Form/marks", "4");
    user.click("Form/Overwrite");
    user.click("Copy as command line");
    const std::string line = std::format("tickwork shout {0}/in {0}/out --marks 4", project.string());
    EXPECT_EQ(clipboard, line + " --overwrite");

    launch();
    open_project();
    menu({"Tools", "Text", "Shout…"});
    user.click("Copy as command line");
    EXPECT_EQ(clipboard, line);

    home.write("other/x.txt", "");
    shell->open_project(home / "other");
    user.until([&] { return shell->project() == home / "other"; });
    menu({"Tools", "Text", "Shout…"});
    user.click("Copy as command line");
    EXPECT_EQ(clipboard, std::format("tickwork shout {0}/other {0}/other/build/shout --marks 4", home.path().string()));
}

TEST_F(Forms, AFilterFromAnotherFolderIsInSightAndTheFilesAreCounted) {
    write("in/rock.txt", "one");
    for (const char* name : {"a.txt", "deep/b.txt", "c.png", ".hidden.txt"}) write(std::string("other/") + name, "two");
    fill_form();
    user.fill("Form/include", "rock*");
    user.until_shown("Takes 1 file");

    launch();
    open_project();
    menu({"Tools", "Text", "Shout…"});
    user.fill("Form/input", "other");
    ImGui::GetIO().DisplaySize.y = 300;
    user.until_shown("Takes no files: include 'rock*' matched nothing");
    ASSERT_EQ(user.find("Form/include"), nullptr);
    EXPECT_TRUE(user.shows("Include rock*"));
    user.click("include/Clear");
    user.until_shown("Takes 2 files");
    EXPECT_FALSE(user.shows("Include rock*"));
}

TEST_F(Forms, TheCountIsTheBatchsAndFollowsTheDisk) {
    write("in/a.txt", "one");
    run_shout();
    user.until_shown("Jobs/Shout/Done");
    menu({"View", "Form"});
    user.fill("Form/input", ".");
    user.fill("Form/output", "second");
    // What the first run wrote is no source.
    user.until_shown("Takes 1 file");
    EXPECT_FALSE(exists(project / "second"));

    ImGui::GetIO().AddFocusEvent(false);
    user.frames();
    write("in/b.txt", "two");
    user.hover("Form/Run");
    user.until_shown("Takes 2 files");
    user.click("Form/Run");
    user.until_shown("Jobs/Shout/2 done");
}

TEST_F(Forms, ThePreviewLeavesALowFormItsOptions) {
    struct Options {
        int first = 0;
        int second = 0;
    };
    tools.add(ToolOf<Options>({.name = "tint",
                               .menu = "Tint",
                               .help = std::string(200, 'w'),
                               .extensions = {".png"},
                               .is_safe_to_preview = true})
                  .option("first", &Options::first, {.help = "One."})
                  .option("second", &Options::second, {.help = "Two."})
                  .output(".png")
                  .each([](Item&, const Options&) -> Task<> { co_return; }));
    open_project();
    menu({"Tools", "Tint…"});
    user.until_shown("Nothing to preview");
    user.context().set_look(ui::Theme::dark, 2);
    user.frames(3);
    for (const char* name : {"Form/input", "Form/output", "Form/first", "Form/second", "Form/Run"})
        EXPECT_NE(user.find(name), nullptr) << name;
    user.scroll("Form/second", -2);
    user.until_shown("Nothing to preview");
}

TEST_F(Forms, AFolderIsPickedOrDropped) {
    write("in/deep/材质/a.txt", "hello");
    fill_form();
    user.click("Choose the input");
    user.double_click("Folders/deep");
    user.click("Folders/材质");
    user.click("Picker/Choose");
    user.hover("Form/output");
    shell->drop(home / "dropped");
    user.click("Form/Run");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(home.read("dropped/a.txt"), "HELLO!");
    EXPECT_EQ(shell->project(), project);
}

TEST_F(Recipes, SaveAsStepKeepsTheFileAndTheMenuListsTheStep) {
    write("in/a.txt", "hello");
    write("tickwork.toml", recipe);
    fill_form();
    user.fill("Form/output", "second");
    user.fill("Form/marks", "5");
    user.click("Save as step");
    user.until_shown("Saved as a step");
    EXPECT_THAT(read("tickwork.toml"), StartsWith(recipe));

    menu({"Tools", "Steps", "Loud ##1"});
    user.until_shown("Jobs/Loud ##1/Done");
    EXPECT_EQ(read("out/a.txt"), "HELLO!!");
    EXPECT_FALSE(exists(project / "second"));
    menu({"Tools", "Build all"});
    user.until_shown("Jobs/Build all/Done");
    EXPECT_EQ(read("second/a.txt"), "HELLO!!!!!");
}

TEST_F(Recipes, NothingRunsUntilWatchIsSwitchedOn) {
    write("in/a.txt", "one");
    write("tickwork.toml", recipe);
    open_project();
    menu({"Tools", "Steps"});
    user.press(ImGuiKey_Escape);
    EXPECT_TRUE(user.shows("No jobs yet"));
    EXPECT_FALSE(exists(project / "out"));

    menu({"Watch"});
    user.until_shown("Toast/Loud ##1");
    write("in/a.txt", "two");
    user.until([&] { return read("out/a.txt") == "TWO!!"; });
    user.until_shown("Status/Ready");
    shell->request_quit();
    EXPECT_TRUE(shell->should_quit());

    menu({"Tools", "Watch"});
    user.until_shown("Jobs/Watch/Cancelled");
}

TEST_F(Recipes, AMistakeHoldsTheWatchUntilItIsMended) {
    write("in/a.txt", "one");
    write("tickwork.toml", recipe);
    open_project();
    menu({"Tools", "Watch"});
    user.until_shown("Toast/Loud ##1");
    write("tickwork.toml", std::string(recipe) + "\nqouted = true\n");
    user.until_shown("Status/Watch is held");
    user.until_shown("Jobs/Watch/Held: ");
    write("tickwork.toml", std::string(recipe) + "\nquoted = true\n");
    user.until([&] { return read("out/a.txt") == "\"ONE!!\""; });
    user.until_shown("Status/Watching");
}

TEST_F(Recipes, AStepFromTheMenuAndItsRetryLeaveALaterStepsFileAlone) {
    write("in/a.txt", "one");
    write("in/b.txt", "bad");
    write("tickwork.toml",
          std::string(recipe) + "\n[[step]]\ntool = 'shout'\ninput = 'in/a.txt'\noutput = 'out'\nmarks = 5\n");
    open_project();
    menu({"Tools", "Steps", "Shout: a.txt"});
    user.until_shown("Jobs/Shout: a.txt/Done");
    menu({"Tools", "Steps", "Loud ##1"});
    user.until_shown("1 skipped, 1 failed");
    write("in/b.txt", "two");
    menu({"Jobs", "Retry failed"});
    user.until_shown("Jobs/Loud ##1/Done");
    EXPECT_EQ(read("out/a.txt") + read("out/b.txt"), "ONE!!!!!TWO!!");
}

TEST_F(Forms, ARunThatMatchesNothingIsAWarningAndAWindowsPathAMistake) {
    write("in/a.txt", "one");
    fill_form();
    user.fill("Form/include", "*.text");
    user.click("Form/Run");
    user.until_shown("Jobs/Shout/Warning");
    user.until_shown("include '*.text' matched nothing");
    menu({"View", "Form"});
    user.fill("Form/output", "C:/game/out");
    user.until_shown("is a Windows path");
}

TEST_F(Recipes, AMistakeIsReportedOnceWithItsLine) {
    write("tickwork.toml", "format = 1\n[[step]]\ntool = \"shot\"\ninput = \"in\"\n");
    open_project();
    user.until_shown("tickwork.toml:3");
    user.press(ImGuiMod_Ctrl | ImGuiKey_B);
    user.until_shown("Jobs/Build all/Failed");
    EXPECT_EQ(logged("Can't read the recipe"), 1);
}

}  // namespace
}  // namespace tw::test
