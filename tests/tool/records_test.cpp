#include <filesystem>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
namespace fs = std::filesystem;

/// One file, a.txt, is already built.
class Built : public EngineTest {
protected:
    Built() {
        folder.write("in/a.txt", "a");
        run();
    }

    const ItemResult& rerun(RunOptions options = {}) { return run(request(options)).item(0); }
};

TEST_F(Built, ASecondRunIsFreshAndKeepsTheDetails) {
    const ItemResult& item = rerun();
    EXPECT_EQ(item.status, ItemStatus::fresh);
    EXPECT_THAT(item.outputs, ElementsAre("a.loud"));
    EXPECT_THAT(item.details, ElementsAre(Pair("length", Value(std::int64_t{1}))));
    EXPECT_EQ(item.output_size, 2);
}

TEST_F(Built, ADeletedOutputIsRebuilt) {
    fs::remove(folder / "out/a.loud");
    EXPECT_EQ(rerun().reason, "the output a.loud is missing");
    EXPECT_EQ(folder.read("out/a.loud"), "a!");
}

TEST_F(Built, AnInputReplacedByAnOlderOneIsRebuilt) {
    const auto time = fs::last_write_time(folder / "in/a.txt");
    fs::last_write_time(folder.write("in/a.txt", "b"), time - 24h);
    EXPECT_EQ(rerun().reason, "the input changed");
    EXPECT_EQ(folder.read("out/a.loud"), "b!");
}

TEST_F(Built, AnEditThatKeepsSizeAndTimeIsRebuilt) {
    const auto time = fs::last_write_time(folder / "in/a.txt");
    fs::last_write_time(folder.write("in/a.txt", "b"), time);
    EXPECT_EQ(rerun().status, ItemStatus::done);
}

TEST_F(Built, ASettingOrTheToolsVersionRebuildsButSpellingOutADefaultDoesNot) {
    BatchRequest changed = request();
    changed.values["marks"] = std::int64_t{1};
    EXPECT_EQ(run(changed).item(0).status, ItemStatus::fresh);
    changed.values["marks"] = std::int64_t{3};
    EXPECT_EQ(run(changed).item(0).reason, "the setting marks changed");
    EXPECT_EQ(folder.read("out/a.loud"), "a!!!");
    ++shout.info.version;
    EXPECT_EQ(run(changed).item(0).reason, "the tool changed");
    shout.info.libraries = "libshout 2";
    EXPECT_EQ(run(changed).item(0).reason, "the tool changed");
}

TEST_F(Built, TouchingEveryFileRebuildsNothing) {
    for (const char* name : {"in/a.txt", "out/a.loud"})
        fs::last_write_time(folder / name, fs::last_write_time(folder / name) + 1h);
    EXPECT_EQ(rerun().status, ItemStatus::fresh);
}

TEST_F(Built, ACopiedProjectIsFreshAndSoIsAMovedInput) {
    fs::create_directory(folder / "copy");
    for (const char* name : {"in", "out"}) fs::copy(folder / name, folder / "copy" / name, fs::copy_options::recursive);
    BatchRequest copy = request();
    copy.input = folder / "copy/in";
    copy.output = folder / "copy/out";
    EXPECT_EQ(run(copy).item(0).status, ItemStatus::fresh);

    copy.input = folder / "elsewhere";
    fs::rename(folder / "copy/in", copy.input);
    EXPECT_EQ(run(copy).item(0).status, ItemStatus::fresh);
}

TEST_F(Built, ForceRebuildsWithoutTouchingAnOutputThatIsRight) {
    const auto time = fs::last_write_time(folder / "out/a.loud");
    EXPECT_EQ(rerun({.force = true}).status, ItemStatus::done);
    EXPECT_EQ(fs::last_write_time(folder / "out/a.loud"), time);
}

TEST_F(Built, ADryRunSaysWhyAndChangesNothing) {
    folder.write("in/a.txt", "b");
    const std::string records = folder.read("out/.tickwork/records.db");
    EXPECT_EQ(rerun({.dry_run = true}).reason, "the input changed");
    EXPECT_EQ(folder.read("out/a.loud"), "a!");
    EXPECT_EQ(folder.read("out/.tickwork/records.db"), records);

    BatchRequest elsewhere = request({.dry_run = true});
    elsewhere.output = folder / "new";
    EXPECT_EQ(run(elsewhere).tally(), "1 to build");
    EXPECT_FALSE(fs::exists(folder / "new"));
}

TEST_F(Built, AnInputThatChangesDuringItsOwnProcessingIsNotFresh) {
    before_end = [&](Item&) -> Task<> {
        folder.write("in/a.txt", "changed");
        co_return;
    };
    rerun({.force = true});
    before_end = nullptr;
    folder.write("in/a.txt", "a");
    EXPECT_EQ(rerun().reason, "a file changed while it was last being built");
    EXPECT_EQ(rerun().status, ItemStatus::fresh);
}

TEST_F(Built, ADependencyThatAppearsChangesOrGoesRebuilds) {
    before_end = [&](Item& item) -> Task<> {
        item.depends_on(folder / "palette");
        co_return;
    };
    rerun({.force = true});
    for (const char* content : {"red", "blue", ""}) {
        EXPECT_EQ(rerun().status, ItemStatus::fresh);
        folder.write("palette", content);
        if (*content == 0) fs::remove(folder / "palette");
        EXPECT_EQ(rerun().reason, "../palette changed");
    }
}

TEST_F(Built, LostOrDamagedRecordsCostOnlyARebuild) {
    const std::string good = folder.read("out/.tickwork/records.db");
    std::string future = good;
    future[63] = 9;  // The last byte of SQLite's user_version.
    std::string flipped = good;
    flipped[good.rfind("length")] ^= 1;
    for (const std::string& bad : {std::string(), std::string(9000, 'x'), good.substr(0, 5000), future, flipped}) {
        folder.write("out/.tickwork/records.db", bad);
        EXPECT_EQ(rerun().status, ItemStatus::done);
        EXPECT_EQ(rerun().status, ItemStatus::fresh);
    }
    fs::remove_all(folder / "out/.tickwork");
    EXPECT_EQ(rerun().status, ItemStatus::done);
}

TEST_F(Built, AnEditedOutputIsKeptEvenWithForceUntilOverwrite) {
    folder.write("out/a.loud", "by hand");
    EXPECT_THAT(rerun({.force = true}).message, HasSubstr("a.loud was edited"));
    EXPECT_EQ(folder.read("out/a.loud"), "by hand");
    EXPECT_EQ(rerun({.overwrite = true}).status, ItemStatus::done);
    EXPECT_EQ(folder.read("out/a.loud"), "a!");

    folder.write("out/a.loud", "by hand");
    EXPECT_EQ(rerun().status, ItemStatus::failed) << "a yes holds for one run";
}

TEST_F(Built, AnOldOutputThatAKillLeftInPlaceIsStillOurs) {
    folder.write("in/a.txt", "b");
    rerun();
    folder.write("out/a.loud", "a!");
    folder.write("in/a.txt", "c");
    EXPECT_EQ(rerun().status, ItemStatus::done);
    EXPECT_EQ(folder.read("out/a.loud"), "c!");
}

TEST_F(Built, AnOutputThatAPowerCutLeftEmptyOrShortIsRebuiltEvenWithoutItsRecord) {
    // A small output waits in memory, and a large one on the disk.
    for (const std::size_t size : {10'000, 400'000}) {
        const std::string text(size, 'x');
        folder.write("in/a.txt", text);
        rerun();
        for (const bool loses_records : {false, true}) {
            for (const std::size_t left : {0, 8192}) {
                if (loses_records) fs::remove_all(folder / "out/.tickwork");
                fs::resize_file(folder / "out/a.loud", left);
                EXPECT_EQ(rerun().status, ItemStatus::done);
                EXPECT_TRUE(folder.read("out/a.loud") == text + "!");
            }
        }
    }
}

TEST_F(Built, AnOutputThatWasShortenedByHandIsKept) {
    folder.write("in/a.txt", std::string(10'000, 'x'));
    rerun();
    for (const std::string& edit : {std::string(5000, 'x'), std::string(4095, 'x') + "y"}) {
        folder.write("out/a.loud", edit);
        EXPECT_THAT(rerun().message, HasSubstr("was edited"));
        EXPECT_TRUE(folder.read("out/a.loud") == edit);
    }
}

TEST_F(Built, PruneRemovesTheOutputOfAnInputWhoseNameChangedOnlyInLetterCase) {
    fs::rename(folder / "in/a.txt", folder / "in/A.txt");
    EXPECT_THAT(run(request({.prune = true})).pruned(), ElementsAre("a.loud"));
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("A.loud", "a!")));
}

TEST_F(Built, ARenamedInputTakesOverItsOutput) {
    fs::remove(folder / "in/a.txt");
    folder.write("in/a.md", "b");
    EXPECT_EQ(rerun({.prune = true}).status, ItemStatus::done);
    EXPECT_EQ(folder.read("out/a.loud"), "b!");
}

TEST_F(Built, TwoSettingsWithOtherOutputsBothStayFresh) {
    BatchRequest other = request();
    other.values["extension"] = ".other";
    run(other);
    EXPECT_EQ(rerun({.prune = true}).status, ItemStatus::fresh);
    EXPECT_EQ(run(other).item(0).status, ItemStatus::fresh);
}

TEST_F(Built, AnotherInputFolderSharesTheOutputButNeverTakesItsFiles) {
    folder.write("more/a.txt", "other");
    folder.write("more/b.txt", "b");
    BatchRequest more = request({.prune = true});
    more.input = folder / "more";
    const Batch& batch = run(more);
    EXPECT_THAT(batch.item(0).message, HasSubstr("in/a.txt"));
    EXPECT_EQ(rerun({.prune = true}).status, ItemStatus::fresh);
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("a.loud", "a!"), Pair("b.loud", "b!")));
}

TEST_F(Built, PruneRemovesOnlyOurUneditedOutputsWhoseInputIsGone) {
    for (const char* name : {"in/deep/gone.txt", "in/edited.txt", "in/excluded.txt"}) folder.write(name, "x");
    run();
    for (const char* name : {"in/deep/gone.txt", "in/edited.txt"}) fs::remove(folder / name);
    folder.write("out/edited.loud", "mine");
    folder.write("out/strange.loud", "theirs");
    EXPECT_THAT(run().pruned(), IsEmpty());
    EXPECT_THAT(run(request({.dry_run = true, .prune = true})).pruned(), ElementsAre("deep/gone.loud"));

    BatchRequest pruning = request({.prune = true});
    pruning.exclude = {"excluded.*"};
    EXPECT_THAT(run(pruning).pruned(), ElementsAre("deep/gone.loud"));
    EXPECT_FALSE(fs::exists(folder / "out/deep"));
    EXPECT_EQ(files_in("out").size(), 4);
}

TEST_F(Built, PruneRemovesNothingWhenTheInputFolderIsMissing) {
    fs::remove_all(folder / "in");
    EXPECT_THROW(rerun({.prune = true}), UsageError);
    EXPECT_EQ(folder.read("out/a.loud"), "a!");
}

TEST_F(Built, PruneRemovesNothingThatCameFromALinkedFolderThatIsMissing) {
    folder.write("share/deep/b.txt", "b");
    fs::create_directory_symlink("../share", folder / "in/linked");
    run();
    fs::remove_all(folder / "share");
    EXPECT_THAT(run(request({.prune = true})).pruned(), IsEmpty());
    fs::create_directory(folder / "share");
    EXPECT_THAT(run(request({.prune = true})).pruned(), ElementsAre("linked/deep/b.loud"));
}

/// Writes one page for each input.
Task<> write_pages(Item& item, const NoOptions& /*options*/) {
    for (std::size_t page = 0; page < item.inputs().size(); ++page) {
        co_await item.write_as("page-" + std::to_string(page),
                               [&](Sink& sink, Work& work) { sink.write(read_file(item.inputs()[page], work)); });
    }
}

TEST_F(EngineTest, AnItemOfManyInputsFollowsThemAndDropsPagesThatItNoLongerWrites) {
    const Tool book = ToolOf<>({.name = "book"})
                          .plan([](const NoOptions&, std::span<const std::string> inputs) {
                              return std::vector<PlannedItem>{{"book", {inputs.begin(), inputs.end()}}};
                          })
                          .each(write_pages);
    BatchRequest pages = request();
    pages.tool = &book;
    for (const char* name : {"a", "b", "c"}) folder.write(fs::path("in") / name, name);
    run(pages);
    EXPECT_EQ(run(pages).tally(), "1 fresh");
    fs::remove(folder / "in/a");
    EXPECT_EQ(run(pages).item(0).reason, "it has other inputs");
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("page-0", "b"), Pair("page-1", "c")));
    EXPECT_EQ(run(pages).tally(), "1 fresh");
}

}  // namespace
}  // namespace tw::test
