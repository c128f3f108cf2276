// The Recipe and Asset tabs, and the forms of steps and overrides.

#include <thread>

#include <tickwork/base/text.hpp>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string top = "# Ours.\nformat = 1\n\n";
const std::string loud =
    "# First.\n[[step]]\nname = 'Loud'\ntool = 'shout'\ninput = 'in'\noutput = 'mid'\nmarks = 2 # two\n";
const std::string again = "[[step]]\nname = 'Again'\ntool = 'shout'\ninput = 'mid'\noutput = 'out'\n";
const std::string both = top + loud + "\n" + again;

class RecipeTab : public EditorTest {
protected:
    RecipeTab() {
        write("in/a.txt", "a");
        write("in/b.txt", "b");
    }

    void open(const std::string& recipe) {
        write("tickwork.toml", recipe);
        open_project();
        menu({"View", "Recipe"});
    }
    void choose(const std::string& row, const std::string& entry) {
        user.click(row + "/More");
        user.click(row + "/Menu/" + entry);
    }
    void until_recipe_is(const std::string& text) {
        user.until([&] { return read("tickwork.toml") == text; });
    }
    void until_recipe_has(const std::string& text) {
        user.until([&] { return read("tickwork.toml").find(text) != std::string::npos; });
    }
    void undo(const std::string& title) { menu({"Edit", "Undo " + title}); }
    void select(const std::string& name) {
        shell->reveal(name);
        user.until_shown("Asset/" + std::filesystem::path(name).filename().string());
    }
};

TEST_F(RecipeTab, EachStepSaysWhatFeedsItAndWhetherItIsStaleFreshOrFailed) {
    open(both);
    user.until_shown("Loud/2 stale");
    user.until_shown("Again/Reads from Loud");
    EXPECT_TRUE(user.shows("No jobs yet"));
    user.click("Loud/Build");
    user.until_shown("Recipe/Loud/Fresh");
    user.until_shown("Again/2 stale");
    write("in/b.txt", "bad");
    user.until_shown("Loud/1 stale");
    user.click("Recipe/Build all");
    user.until_shown("Recipe/Loud/1 failed");
    user.until_shown("Recipe/Loud/b.txt: 100%s bad ## {}");
    std::filesystem::remove(project / "in/b.txt");
    user.until_shown("Recipe/Loud/Fresh");
}

TEST_F(RecipeTab, AStepIsStaleOnceTheTargetOfALinkedInputChanges) {
    write("elsewhere/c.txt", "first");
    std::filesystem::create_symlink("../elsewhere/c.txt", project / "in/c.txt");
    open(top + loud);
    user.click("Loud/Build");
    user.until_shown("Recipe/Loud/Fresh");
    write("elsewhere/c.txt", "second");
    user.until_shown("Loud/1 stale");
}

TEST_F(RecipeTab, EachChangeKeepsTheRestOfTheFileAndIsUndone) {
    const std::string windows = "\xEF\xBB\xBF" + replace_all(both, "\n", "\r\n");
    open(windows);
    const auto check = [&](const std::string& title, const std::string& after) {
        until_recipe_is("\xEF\xBB\xBF" + replace_all(after, "\n", "\r\n"));
        undo(title);
        until_recipe_is(windows);
        user.until([&] { return user.shows("Recipe/Loud/2 stale") && !user.shows("Loud copy/"); });
    };
    choose("Loud", "Move down");
    check("Move Loud down", top + again + "\n" + loud);
    choose("Loud", "Disable");
    user.until_shown("Again/Its input comes from 'Loud', which is disabled");
    check("Disable Loud", top + loud + "enabled = false\n\n" + again);
    choose("Loud", "Duplicate");
    check("Duplicate Loud", top + loud + "\n" + replace_all(loud, "'Loud'", "\"Loud copy\"") + "\n" + again);
    choose("Loud", "Delete");
    check("Delete Loud", top + again);
    choose("Loud", "Rename…");
    user.fill("Naming/name", "Quiet ##");
    user.click("Naming/OK");
    user.until_shown("Recipe/Quiet ##/2 stale");
    check("Change Loud", replace_all(both, "'Loud'", "\"Quiet ##\""));
}

TEST_F(RecipeTab, AStepsFormWritesOnlyWhatWasChangedInIt) {
    open(both);
    user.click("Loud/Loud");
    user.fill("Form/marks", "4");
    const std::string outside = replace_all(both, "output = 'mid'", "output = 'mid'\nextra = ['a \"b\" it', \"'s\"]");
    write("tickwork.toml", outside);
    user.click("Form/Save and build");
    user.until_shown("Jobs/Loud/Done");
    EXPECT_EQ(read("tickwork.toml"), replace_all(outside, "marks = 2", "marks = 4"));
    EXPECT_EQ(read("mid/a.txt"), "A!!!![a \"b\" it]['s]");
}

TEST_F(RecipeTab, AKeyThatWasChangedOutsideTooIsNotOverwrittenUnseen) {
    open(both);
    user.click("Loud/Loud");
    user.fill("Form/marks", "4");
    const std::string outside = replace_all(both, "marks = 2", "marks = 7");
    write("tickwork.toml", outside);
    user.until_shown("marks is now 7 in the file");
    user.until([&] { return user.find("Form/Save") != nullptr; });
    EXPECT_FALSE(user.find("Form/Save")->enabled);
    EXPECT_EQ(read("tickwork.toml"), outside);
    user.click("Form/Keep mine");
    user.click("Form/Save");
    until_recipe_is(replace_all(both, "marks = 2", "marks = 4"));
}

TEST_F(RecipeTab, SavingAFormTwiceMendsItsStepAndAddsNoOther) {
    fill_form();
    user.click("Save as step");
    user.wait_for("Form/name");
    user.fill("Form/marks", "3");
    user.click("Form/Save");
    until_recipe_is("format = 1\n\n[[step]]\ntool = \"shout\"\ninput = \"in\"\noutput = \"out\"\nmarks = 3\n");
}

TEST_F(RecipeTab, AnAssetShowsItsSettingsWithTheirReasonsAndTakesAnOverride) {
    open(both);
    user.click("Recipe/Build all");
    user.until_shown("Recipe/Again/Fresh");
    select("in/a.txt");
    user.until_shown("Asset/Loud/Fresh");
    EXPECT_TRUE(user.shows("Loud/marks/from the step"));
    EXPECT_TRUE(user.shows("Loud/mid/a.txt"));
    EXPECT_FALSE(user.shows("Asset/Again"));

    user.click("Loud/Override…");
    user.fill("Form/marks", "5");
    user.click("Form/Save");
    until_recipe_is(top + loud + "\n[[step.override]]\nfiles = \"./a.txt\"\nmarks = 5\n\n" + again);
    menu({"View", "Asset"});
    user.until_shown("Loud/The setting marks changed");
    EXPECT_TRUE(user.shows("Loud/marks/for a.txt"));
    user.click("Asset/Loud/Build");
    user.until_shown("Asset/Loud/Fresh");
    EXPECT_EQ(read("mid/a.txt"), "A!!!!!");

    // The same file's override is opened again, rather than joined by another.
    user.click("Loud/Override…");
    user.fill("Form/marks", "6");
    user.click("Form/Save");
    until_recipe_is(top + loud + "\n[[step.override]]\nfiles = \"./a.txt\"\nmarks = 6\n\n" + again);
    menu({"View", "Asset"});
    select("mid/a.txt");
    user.until_shown("Loud/Maker/in/a.txt");
    user.until_shown("Asset/Again/Stale");
}

TEST_F(RecipeTab, ASelectionTakesOneOverride) {
    write("in/c.txt", "c");
    open(both);
    select("in/a.txt");
    user.click("Assets/c.txt", ImGuiMod_Ctrl);
    user.click("Loud/Override the 2 selected…");
    user.click("Form/quoted");
    user.click("Form/Save and build");
    user.until_shown("Jobs/Loud/Done");
    EXPECT_EQ(read("mid/a.txt") + read("mid/b.txt") + read("mid/c.txt"), R"("A!!"B!!"C!!")");
}

TEST_F(RecipeTab, ProfilesAreAddedChosenRememberedRenamedAndDeleted) {
    open(top + loud);
    user.click("Add a profile…");
    user.fill("Naming/name", "pc");
    user.press(ImGuiKey_Enter);
    user.click("Profiles");
    user.click("Add a profile…");
    user.fill("Naming/name", "web");
    user.press(ImGuiKey_Enter);
    until_recipe_has(R"(profiles = ["pc", "web"])");
    menu({"Tools", "Profile", "web"});
    choose("Loud", "Add an override…");
    user.fill("Form/marks", "0");
    user.click("Form/Save");
    user.until_shown("Its profiles share this output folder");
    user.click("Loud/Loud");
    user.fill("Form/output", "out/{profile}");
    user.click("Form/Save and build");
    user.until_shown("Jobs/Loud (web)/Done");
    EXPECT_EQ(read("out/web/a.txt"), "A");

    launch();
    open_project();
    menu({"View", "Recipe"});
    user.until_shown("out/web");
    choose("Loud", "Disable only in web");
    user.until_shown("Loud/Disabled");
    choose("Loud", "Enable only in web");
    user.until_shown("Loud/Fresh");
    EXPECT_THAT(read("tickwork.toml"), Not(HasSubstr("enabled")));
    user.click("Profiles");
    user.click("Rename web…");
    user.fill("Naming/name", "www");
    user.press(ImGuiKey_Enter);
    user.until_shown("out/www");
    EXPECT_THAT(read("tickwork.toml"), HasSubstr(R"(profile = "www")"));
    for (const std::string name : {"www", "pc"}) {
        user.click("Profiles");
        user.click("Delete " + name);
    }
    until_recipe_is(top + replace_all(loud, "'mid'", "\"out/pc\""));
}

TEST_F(RecipeTab, AFormNeverSavesIntoAnotherStepThatTookItsTitle) {
    const std::string full = "[[step]]\ntool = 'shout'\ninput = 'in'\noutput = 'full'\n";
    open(top + replace_all(full, "full", "small") + "\n" + full);
    user.click("Shout: in/Shout: in");
    user.fill("Form/marks", "8");
    choose("Shout: in", "Delete");
    user.until_shown("It is no longer in the recipe");
    user.click("Form/Save");
    until_recipe_is(top + full + "\n[[step]]\ntool = \"shout\"\ninput = \"in\"\noutput = \"small\"\nmarks = 8\n");
}

TEST_F(RecipeTab, WhatWasTypedOutlastsAnotherFormAndARename) {
    open(both);
    user.click("Loud/Loud");
    user.fill("Form/marks", "8");
    user.click("Again/Again");
    user.until_shown("Not saved");
    const std::string renamed = replace_all(both, "'Loud'", "'Louder'");
    write("tickwork.toml", renamed);
    user.click("Louder/Louder");
    user.click("Form/Save");
    until_recipe_is(replace_all(renamed, "marks = 2", "marks = 8"));
}

TEST_F(RecipeTab, DisablingAndEnablingLeavesEachProfilesOwnChoice) {
    const std::string recipe = "format = 1\nprofiles = ['pc', 'web']\n" + loud +
                               "\n[[step.override]] # too large\nprofile = 'web'\nenabled = false\n";
    open(recipe);
    choose("Loud", "Disable");
    choose("Loud", "Enable");
    user.until_shown("Loud/2 stale");
    EXPECT_EQ(read("tickwork.toml"), recipe);
    menu({"Tools", "Profile", "web"});
    choose("Loud", "Enable only in web");
    until_recipe_is(replace_all(recipe, "false", "true"));
}

TEST_F(RecipeTab, AnOverrideThatALaterOneWouldBeatIsNotReusedAndSaysSo) {
    const std::string recipe = "format = 1\nprofiles = ['pc']\n" + loud +
                               "[[step.override]]\nfiles = './a.txt'\nmarks = 8\n" +
                               "[[step.override]]\nprofile = 'pc'\nmarks = 4\n";
    open(recipe);
    user.click("For a.txt:  marks = 8");
    user.until_shown("The later override for all files in pc sets marks too, and wins.");
    menu({"View", "Asset"});
    select("in/a.txt");
    user.click("Loud/Override…");
    user.fill("Form/marks", "0");
    user.click("Form/Save");
    until_recipe_is(recipe + "\n[[step.override]]\nfiles = \"./a.txt\"\nmarks = 0\n");
}

TEST_F(RecipeTab, AFailureLastsThroughARenameAndEndsWithANewSource) {
    write("in/b.txt", "bad");
    open(top + loud);
    user.click("Loud/Build");
    user.until_shown("Recipe/Loud/1 failed");
    write("tickwork.toml", top + replace_all(loud, "'Loud'", "'Louder'"));
    user.until_shown("Recipe/Louder/1 failed");
    // Times on files are coarse.
    user.until([&] {
        if (user.shows("Louder/1 stale")) return true;
        write("in/b.txt", "good");
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        return false;
    });
}

TEST_F(RecipeTab, AFinishedStepHasItsStateWhileAnotherRuns) {
    write("other/a.txt", "slow");
    open(top + loud + replace_all(again, "'mid'", "'other'"));
    user.click("Recipe/Build all");
    user.until([&] { return user.shows("Recipe/Loud/Fresh") && user.shows("Recipe/Again/Building"); });
}

TEST_F(RecipeTab, ALeftOutFileSaysWhyAndItsStaleOutputCanBePruned) {
    open(top + loud);
    user.click("Loud/Build");
    user.until_shown("Recipe/Loud/Fresh");
    write("tickwork.toml", top + loud + "[[step.override]]\nfiles = 'a.*'\nenabled = false\n");
    select("in/a.txt");
    user.until_shown("Loud/enabled/for a.*");
    select("mid/a.txt");
    user.until_shown("It is a stale output");
    menu({"View", "Recipe"});
    user.click("Prune 1 stale output");
    user.until_shown("Jobs/Build and prune/Done");
    EXPECT_FALSE(exists(project / "mid/a.txt"));
    EXPECT_TRUE(exists(project / "mid/b.txt"));
}

TEST_F(RecipeTab, AChangeThatWouldBreakTheRecipeIsRefused) {
    open(both);
    choose("Loud", "Rename…");
    user.fill("Naming/name", "Again");
    user.press(ImGuiKey_Enter);
    user.until_shown("another step is named Again");
    user.click("Add a profile…");
    user.fill("Naming/name", "a/b");
    user.press(ImGuiKey_Enter);
    user.until_shown("can't name a folder");
    EXPECT_EQ(read("tickwork.toml"), both);
}

TEST_F(RecipeTab, MistakesAndOverridesThatMatchNothingShowWithTheirLines) {
    open(top + loud + "[[step.override]]\nfiles = 'sky/*'\nmarks = 1\n");
    user.until_shown("Loud/tickwork.toml:11: the override's 'sky/*' matched nothing");
    write("tickwork.toml", top + loud + "qouted = true");
    user.until_shown("Recipe/tickwork.toml:11: unknown key 'qouted'");
    write("tickwork.toml", "# Nothing yet");
    user.until_shown("No steps yet");
}

}  // namespace
}  // namespace tw::test
