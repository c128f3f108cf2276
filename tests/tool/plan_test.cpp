#include "recipe_fixture.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
namespace fs = std::filesystem;

using Owning = RecipeTest;
using Feeding = RecipeTest;
using Pruning = RecipeTest;

constexpr RunOptions pruning{.prune = true};

TEST_F(Owning, TheLaterStepOwnsAFileThatBothMakeEvenWhenTheEarlierRunsAlone) {
    folder.write("art/ui/a.txt", "a");
    folder.write("art/b.txt", "b");
    for (const auto& [input, output] : {std::pair("art", "out"), {"art/ui", "out/ui"}}) {
        write_recipe(shouting("All", "art", "out"));
        build();
        write_recipe(shouting("All", "art", "out") + shouting("Loud", input, output, "marks = 3\ninclude = 'a.*'"));
        EXPECT_THAT(build(), ElementsAre(Pair("All", "1 fresh, 1 skipped"), Pair("Loud", "1 done")));
        EXPECT_THAT(build({.recipe = recipe().recipe, .run = {.force = true, .prune = true}, .chosen = {{"All"}}}),
                    ElementsAre(Pair("All", "1 done, 1 skipped")));
        EXPECT_EQ(folder.read("out/ui/a.txt"), "a!!!");
        EXPECT_THAT(build(), Contains(Pair("Loud", "1 fresh")));
    }
}

TEST_F(Owning, StepsWithOneOutputFromTwoInputsBothFailAndNameEachOther) {
    folder.write("base/Rock.txt", "base");
    folder.write("dlc/rock.txt", "dlc");
    write_recipe(shouting("Base", "base", "out") + shouting("DLC", "dlc", "out"));
    build({.overwrite = true});
    EXPECT_EQ(batch_of("Base").item(0).message,
              "its output Rock.txt is also the output of dlc/rock.txt in the step 'DLC', but for letter case");
    EXPECT_THAT(batch_of("DLC").item(0).message, HasSubstr("base/Rock.txt in the step 'Base'"));
    EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Owning, AClashIsSeenThroughALinkAndBeforeAnEarlierStepHasRun) {
    folder.write("base/ui/a.txt", "base");
    folder.write("raw/a.txt", "raw");
    fs::create_directories(folder / "out/ui");
    fs::create_directory_symlink("out/ui", folder / "alias");
    write_recipe(shouting("Base", "base", "out") + shouting("Raw", "raw", "mid") + shouting("Mid", "mid", "alias"));
    EXPECT_THAT(build(), ElementsAre(Pair("Base", "1 failed"), Pair("Mid", "1 failed"), Pair("Raw", "1 done")));
    EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Owning, OutputsThatNoPlanNamesClashToo) {
    folder.write("art/a.txt", "a");
    folder.write("art/b.txt", "b");
    write_recipe(step("A", "book", "art", "out", "include = 'a*'") + step("B", "book", "art", "out", "include = 'b*'"));
    for (int round = 0; round < 3; ++round) {
        EXPECT_THAT(build(), ElementsAre(Pair("A", "1 failed"), Pair("B", "1 failed")));
        EXPECT_THAT(batch_of("A").item(0).message, HasSubstr("in the step 'B'"));
    }
}

TEST_F(Owning, AStepThatRunsAloneNeverTakesAnUnplannedOutputOfAnother) {
    folder.write("one/a.txt", "a");
    folder.write("two/b.txt", "b");
    write_recipe(step("A", "book", "one", "out") + step("B", "book", "two", "out"));
    build({.recipe = recipe().recipe, .chosen = {{"A"}}});
    build({.recipe = recipe().recipe, .chosen = {{"B"}}});
    EXPECT_EQ(batch_of("B").item(0).message, "its output page-0.txt is also the output of book in the step 'A'");
    EXPECT_EQ(folder.read("out/page-0.txt"), "a");
}

TEST_F(Owning, TwinStepsWithOtherUnplannedOutputsLeaveEachOtherAlone) {
    folder.write("art/a.txt", "a");
    const std::string one = step("One", "book", "art", "out", "title = 'one'");
    const std::string two = step("Two", "book", "art", "out", "title = 'two'");
    for (const std::string& steps : {one + two, two + one}) {
        write_recipe(steps);
        build(pruning);
        EXPECT_THAT(build(pruning), ElementsAre(Pair("One", "1 fresh"), Pair("Two", "1 fresh")));
        EXPECT_THAT(files_in("out"), ElementsAre(Key("one-0.txt"), Key("two-0.txt")));
    }
}

TEST_F(Owning, ALinkInOrOutNeverLetsAnOutputReplaceAnInput) {
    folder.write("art/lib/a.txt", "mine");
    folder.write("out/lib/a.txt", "shared");
    fs::create_directory_symlink("../out/lib", folder / "art/shared");
    folder.write("more/ui/b.txt", "more");
    folder.write("art/sprites/b.txt", "sprite");
    fs::create_directory(folder / "other");
    fs::create_directory_symlink("../art/sprites", folder / "other/ui");
    write_recipe(shouting("Art", "art", "out") + shouting("More", "more", "other"));
    build({.overwrite = true});
    EXPECT_THAT(batch_of("Art").item(0).message, HasSubstr("is among the inputs"));
    EXPECT_THAT(batch_of("More").item(0).message, HasSubstr("is among the inputs"));
    EXPECT_EQ(folder.read("out/lib/a.txt") + folder.read("art/sprites/b.txt"), "sharedsprite");
}

TEST_F(Owning, StepsThatWouldShareANameAreNumbered) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("Same", "art", "one") + shouting("Same", "art", "two"));
    EXPECT_THAT(build({.recipe = recipe().recipe, .chosen = {{"Same (2)"}}}), ElementsAre(Pair("Same (2)", "1 done")));
    EXPECT_FALSE(fs::exists(folder / "one"));
}

TEST_F(Feeding, AStaleOutputFeedsNothingEvenIfItIsEditedAndNeverPruned) {
    for (const char* name : {"a", "wip1", "wip2"}) folder.write(std::string("art/") + name + ".txt", name);
    folder.write("mid/z.txt", "z");
    write_recipe(shouting("Mid", "art", "mid") + step("Book", "book", "mid", "out"));
    build();
    folder.write("mid/wip2.txt", "edited");
    write_recipe(shouting("Mid", "art", "mid", "exclude = 'wip*'") + step("Book", "book", "mid", "out"));
    build();
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("page-0.txt", "a!z")));
    EXPECT_THAT(notes_of("Book"), ElementsAre("left out 2 stale outputs: wip1.txt, wip2.txt"));
    EXPECT_THAT(build(pruning), ElementsAre(Pair("Book", "1 fresh"), Pair("Mid", "1 fresh, 1 pruned")));
    EXPECT_THAT(notices, ElementsAre(HasSubstr("wip2.txt is stale, but was kept")));
    EXPECT_THAT(build(), Contains(Pair("Book", "1 fresh")));
}

TEST_F(Feeding, AChangeOfFormatLeavesNoOldFileToCollideWith) {
    folder.write("art/a.txt", "a");
    for (const std::string extension : {".txt", ".md"}) {
        write_recipe(step("Mid", "shout", "art", "mid", "extension = '" + extension + "'") +
                     step("Out", "shout", "mid", "out"));
        EXPECT_THAT(build(), ElementsAre(Pair("Mid", "1 done"), Pair("Out", "1 done")));
    }
}

TEST_F(Feeding, AReaderFollowsPagesThatComeAndGo) {
    write_recipe(step("Book", "book", "art", "mid") + shouting("Next", "mid", "next") +
                 shouting("Last", "next", "out"));
    for (const char* name : {"a", "b", "c"}) folder.write(std::string("art/") + name + ".txt", name);
    build();
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("page-0.txt", "ab!!"), Pair("page-1.txt", "c!!")));
    fs::remove(folder / "art/c.txt");
    EXPECT_THAT(build(pruning), Contains(Pair("Last", "1 fresh, 1 pruned")));
}

TEST_F(Feeding, AnInputThatAnEarlierStepFailedToMakeSkipsItsItemAndFailsTheBook) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("Mid", "art", "mid") + shouting("Each", "mid", "each") + step("Book", "book", "mid", "out"));
    build();
    folder.write("art/b.txt", "bad");
    EXPECT_THAT(build(), ElementsAre(Pair("Book", "1 failed"), Pair("Each", "1 fresh, 1 skipped"),
                                     Pair("Mid", "1 fresh, 1 failed")));
    EXPECT_EQ(batch_of("Book").item(0).message, "the step 'Mid' has not built b.txt");
}

TEST_F(Feeding, ASkippedItemsOutputIsStale) {
    folder.write("art/a.txt", "a");
    folder.write("art/b.txt", "b");
    write_recipe(shouting("Mid", "art", "mid") + step("Book", "book", "mid", "out"));
    build();
    folder.write("art/b.txt", "later");
    before_end = [](Item& item) -> Task<> {
        item.skip("not yet");
        co_return;
    };
    build();
    EXPECT_EQ(folder.read("out/page-0.txt"), "a!");
    EXPECT_THAT(build({.recipe = recipe().recipe, .chosen = {{"Book"}}}), ElementsAre(Pair("Book", "1 fresh")));
    EXPECT_THAT(build(pruning), Contains(Pair("Mid", "1 fresh, 1 skipped, 1 pruned")));
}

TEST_F(Feeding, ADryRunSeesWhatAnEarlierStepWouldChange) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("Mid", "art", "mid") + shouting("Out", "mid", "out") + shouting("One", "mid/a.txt", "one"));
    const auto all = [](const char* tally) {
        return ElementsAre(Pair("Mid", tally), Pair("One", tally), Pair("Out", tally));
    };
    EXPECT_THAT(build({.dry_run = true}), all("1 to build"));
    EXPECT_THAT(files_in(""), ElementsAre(Key("art/a.txt"), Key("tickwork.toml")));
    EXPECT_THAT(build(), all("1 done"));
    EXPECT_THAT(build(), all("1 fresh"));
    folder.write("art/a.txt", "b");
    EXPECT_THAT(build({.dry_run = true}), all("1 to build"));
}

TEST_F(Feeding, AStepWaitsForOutputsThatItReadsThroughALink) {
    folder.write("raw/a.txt", "a");
    fs::create_directory(folder / "art");
    fs::create_directory_symlink("../mid", folder / "art/made");
    write_recipe(step("Book", "book", "art", "out") + shouting("Mid", "raw", "mid"));
    build();
    EXPECT_EQ(folder.read("out/page-0.txt"), "a!");
}

TEST_F(Feeding, AScanOfTheWholeProjectLeavesOutOtherRunsOutputsButNotTheSourcesAmongThem) {
    folder.write("art/a.txt", "a");
    folder.write("build/loud/by-hand.txt", "h");
    run({.tool = &shout, .input = folder.path(), .output = folder / "build/loud", .values = {{"extension", ".txt"}}});
    for (int round = 0; round < 2; ++round) {
        run({.tool = tools.find("book"), .input = folder.path(), .output = folder / "build/book"});
        EXPECT_THAT(files_in("build/book"), ElementsAre(Pair("page-0.txt", "ah")));
    }
}

TEST_F(Feeding, ASelectionNarrowsTheInputsAndARetryTheItems) {
    for (const char* name : {"a", "b", "c"}) folder.write(std::string("art/") + name + ".txt", name);
    const BatchRequest whole{.tool = tools.find("book"), .input = folder / "art", .output = folder / "out"};
    BatchRequest selected = whole;
    selected.only = {"a.txt", "c.txt"};
    run(selected);
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("page-0.txt", "ac")));
    build({.steps = {whole}, .chosen = {{"book", {"a.txt"}}}});
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("page-0.txt", "ab"), Pair("page-1.txt", "c")));
}

TEST_F(Feeding, ABrokenLinkFailsTheBookAndKeepsAllThatCameFromIt) {
    folder.write("art/a.txt", "a");
    folder.write("share/b.txt", "b");
    fs::create_directory_symlink("../share", folder / "art/v1.2");
    fs::create_symlink("nowhere", folder / "art/readme.pdf");
    write_recipe(step("Book", "book", "art", "book") + shouting("Mid", "art", "mid") + shouting("Out", "mid", "out"));
    build();
    const Files before = files_in("out");
    fs::remove_all(folder / "share");
    build(pruning);
    EXPECT_EQ(batch_of("Book").item(0).message, "part of its folder can't be read: v1.2 is a broken link");
    EXPECT_EQ(folder.read("book/page-0.txt"), "ab");
    EXPECT_THAT(notes_of("Mid"), ElementsAre("passed over the broken link v1.2"));
    EXPECT_EQ(files_in("out"), before);
}

TEST_F(Feeding, AGapReachesABookThroughEarlierStepsThatHaveNoRecordOfIt) {
    folder.write("art/a.txt", "a");
    folder.write("share/b.txt", "b");
    fs::create_directory_symlink("../share", folder / "art/shared");
    write_recipe(shouting("Mid", "art", "mid") + shouting("Next", "mid", "next") + step("Book", "book", "next", "out"));
    build();
    for (const char* name : {"share", "mid", "next"}) fs::remove_all(folder / name);
    EXPECT_THAT(build(pruning), Contains(Pair("Book", "1 failed")));
    EXPECT_EQ(folder.read("out/page-0.txt"), "a!!b!!");
}

TEST_F(Pruning, AFileThatMovesToAnotherStepKeepsItsOutput) {
    folder.write("base/a.txt", "a");
    fs::create_directory(folder / "dlc");
    write_recipe(shouting("Base", "base", "out") + shouting("DLC", "dlc", "out"));
    build();
    fs::rename(folder / "base/a.txt", folder / "dlc/a.txt");
    build({.recipe = recipe().recipe, .run = pruning, .chosen = {{"Base"}}});
    EXPECT_THAT(build(pruning), Contains(Pair("DLC", "1 fresh")));
}

TEST_F(Pruning, ReachesTheFolderOfAStepThatHasGone) {
    folder.write("art/ui/a.txt", "a");
    write_recipe(shouting("Old", "art", "old/deep") + shouting("Shared", "art", "shared"));
    build();
    folder.write("shared/theirs.txt", "theirs");
    write_recipe("");
    build();
    EXPECT_TRUE(fs::exists(folder / "old/deep/ui/a.txt"));
    build(pruning);
    EXPECT_THAT(notices, ElementsAre(HasSubstr("old/deep/ui/a.txt"), HasSubstr("shared/ui/a.txt")));
    EXPECT_FALSE(fs::exists(folder / "old") || fs::exists(folder / "shared/.tickwork"));
    EXPECT_THAT(files_in("shared"), ElementsAre(Key("theirs.txt")));
}

TEST_F(Pruning, SparesWhatAToolRunAloneOrAnotherRecipeWrote) {
    folder.write("art/a.txt", "a");
    folder.write("other.toml", "format = 1\n" + step("Other", "shout", "art", "out", "extension = '.other'"));
    build({.recipe = folder / "other.toml"});
    run({.tool = &shout, .input = folder / "art", .output = folder / "out"});
    write_recipe(shouting("Ours", "art", "out"));
    build(pruning);
    EXPECT_THAT(files_in("out"), ElementsAre(Key("a.loud"), Key("a.other"), Key("a.txt")));
}

TEST_F(Pruning, AFileThatTwoRecipesMakeGoesWithTheLastOfThem) {
    folder.write("art/a.txt", "a");
    const auto build_both = [&](const std::string& ours, const std::string& theirs) {
        write_recipe(shouting("Ours", "art", "out", ours));
        folder.write("other.toml", "format = 1\n" + shouting("Other", "art", "out", theirs));
        build(pruning);
        build({.recipe = folder / "other.toml", .run = pruning});
        return files_in("out").size();
    };
    EXPECT_EQ(build_both("", ""), 1);
    EXPECT_EQ(build_both("", "exclude = 'a*'"), 1);
    EXPECT_EQ(build_both("exclude = 'a*'", "exclude = 'a*'"), 0);
}

TEST_F(Pruning, ARecipeKnowsItsOutputsAfterARunAloneAMoveOrANewName) {
    folder.write("art/wip.txt", "wip");
    for (const std::string event : {"alone", "move", "rename"}) {
        write_recipe(shouting("Art", "art", "out"));
        build();
        const std::string output = event == "move" ? "art2/out" : "out";
        const fs::path file = folder / (event == "rename" ? "new.toml" : "tickwork.toml");
        if (event == "alone")
            run({.tool = &shout,
                 .input = folder / "art",
                 .output = folder / "out",
                 .values = {{"extension", ".txt"}},
                 .run = {.force = true}});
        fs::create_directories(folder / "art2");
        fs::rename(folder / "out", folder / output);
        write_recipe(shouting("Art", "art", output, "exclude = 'wip*'"));
        fs::rename(folder / "tickwork.toml", file);
        EXPECT_THAT(build({.recipe = file, .run = pruning}), ElementsAre(Pair("Art", "1 pruned"))) << event;
    }
}

TEST_F(Pruning, AStepThatRunsAloneLeavesTheOthersOldOutputs) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("A", "art", "old") + shouting("B", "art", "b"));
    build();
    write_recipe(shouting("A", "art", "new") + shouting("B", "art", "b"));
    build({.recipe = recipe().recipe, .run = pruning, .chosen = {{"B"}}});
    EXPECT_EQ(files_in("old").size(), 1);
    build(pruning);
    EXPECT_FALSE(fs::exists(folder / "old"));
}

TEST_F(Pruning, WaitsUntilEveryStepCanRun) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("Art", "art", "out"));
    build();
    write_recipe(shouting("Art", "atr", "out") + shouting("More", "art", "more"));
    EXPECT_THAT(build(pruning), Contains(Pair("Art", HasSubstr("atr: No such file"))));
    EXPECT_THAT(notices, ElementsAre(HasSubstr("Nothing was pruned")));
    EXPECT_THAT(files_in("out"), ElementsAre(Key("a.txt")));
}

TEST_F(Pruning, SparesWhatComesFromPagesThatNobodyKnowsOfJustNow) {
    for (const char* name : {"a", "b", "c"}) folder.write(std::string("art/") + name + ".txt", name);
    write_recipe(step("Book", "book", "art", "mid") + shouting("Out", "mid", "out") +
                 shouting("Other", "art", "other"));
    build();
    fs::remove_all(folder / "mid");
    build({.recipe = recipe().recipe, .run = pruning, .chosen = {{"Other"}}});
    EXPECT_EQ(files_in("out").size(), 2);
}

TEST_F(Pruning, ClearsTheWayWhenAFileBecomesAFolderAndBack) {
    write_recipe(shouting("Art", "art", "out"));
    for (const char* name : {"a.txt", "a.txt/b.txt", "a.txt"}) {
        fs::remove_all(folder / "art");
        folder.write(fs::path("art") / name, "x");
        build(pruning);
        EXPECT_THAT(files_in("out"), ElementsAre(Key(name)));
    }
}

TEST_F(RecipeTest, ABatchKeepsItsToolWhenThatIsReplaced) {
    folder.write("art/a.txt", "a");
    write_recipe(shouting("Art", "art", "out"));
    before_end = [this](Item&) -> Task<> {
        tools.remove("shout");
        co_await next_frame();
    };
    EXPECT_THAT(build(), ElementsAre(Pair("Art", "1 done")));
    EXPECT_EQ(batch_of("Art").request().tool->info.name, "shout");
    EXPECT_THAT([&] { build(); },
                testing::ThrowsMessage<UsageError>(AllOf(HasSubstr("unknown tool"), HasSubstr(":4:"))));
}

}  // namespace
}  // namespace tw::test
