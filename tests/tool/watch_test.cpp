#include "recipe_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
namespace fs = std::filesystem;

class Watch : public RecipeTest {
protected:
    void watch(BuildRequest request) {
        job = runner.start("Watch", engine.watch(std::move(request)));
        await_rest();
    }
    void watch(const std::string& steps) {
        write_recipe(steps);
        watch(recipe());
    }
    void await_rest() {
        update_until(
            [&] { return job.is_finished() || (job.status() == "Watching" && job.waiting_on() == "an event"); });
        ASSERT_FALSE(job.is_finished()) << message_of(job.error());
    }
    void await_file(const std::string& name, const std::string& content) {
        update_until([&] { return fs::exists(folder / name) && folder.read(name) == content; });
        await_rest();
    }
    /// Saves a file and waits for its output, twice: the first may be found by a round that something else started.
    void expect_live(const std::string& input, const std::string& output) {
        for (int save = 0; save < 2; ++save) {
            const std::string text = std::to_string(++saves);
            folder.write(input, text);
            await_file(output, text + "!");
        }
    }
    void depend_on(fs::path file) {
        before_end = [file = std::move(file)](Item& item) -> Task<> {
            item.depends_on(file);
            co_return;
        };
    }

    AnyJob job;
    int saves = 0;
};

TEST_F(Watch, AStepThatAsksForSideFilesFollowsThem) {
    shout.info.extensions = {".import"};
    folder.write("in/a.import", "a");
    watch(BuildRequest{.steps = {request()}});
    expect_live("in/a.import", "out/a.loud");
}

TEST_F(Watch, OurOwnOutputsAndStrangeFilesStartNoRound) {
    folder.write("in/a.txt", "a");
    watch(shouting("Mid", "in", "in/mid") + shouting("Out", "in/mid", "out"));
    folder.write("in/notes.doc", "not for this tool");
    const AnyJob pause = runner.start("Pause", delay(300ms));
    update_until([&] { return pause.is_finished(); });
    EXPECT_EQ(batches.size(), 2);
}

TEST_F(Watch, OnlyTheStepsThatAChangeConcernsRunAndALaterOwnerKeepsItsFile) {
    for (const char* name : {"art/a.txt", "art/b.txt", "more/c.txt"}) folder.write(name, "x");
    watch(shouting("All", "art", "out") + shouting("Loud", "art", "out", "marks = 3\ninclude = 'a.*'") +
          shouting("More", "more", "other"));
    const Batch* more = &batch_of("More");
    expect_live("art/b.txt", "out/b.txt");
    EXPECT_EQ(folder.read("out/a.txt"), "x!!!");
    EXPECT_EQ(&batch_of("More"), more);
}

TEST_F(Watch, NewAndMovedFoldersAreWatchedToo) {
    folder.write("in/a.txt", "a");
    watch(shouting("In", "in", "out"));
    expect_live("in/new/deep/b.txt", "out/new/deep/b.txt");
    fs::rename(folder / "in/new", folder / "in/moved");
    expect_live("in/moved/deep/b.txt", "out/moved/deep/b.txt");
}

TEST_F(Watch, ItSurvivesAFolderAboveItsInputBeingRemovedOrReplaced) {
    folder.write("art/deep/tex/a.txt", "a");
    watch(shouting("Tex", "art/deep/tex", "out"));
    fs::remove_all(folder / "art");
    update_until([&] { return batches.back()->state() == State::failed; });
    expect_live("art/deep/tex/a.txt", "out/a.txt");
    fs::rename(folder / "art", folder / "old");
    expect_live("art/deep/tex/a.txt", "out/a.txt");
}

TEST_F(Watch, ItFollowsLinksThatAreAddedRetargetedOrMended) {
    for (const char* name : {"one/a.txt", "two/a.txt", "library/b.txt", "loose.txt"}) folder.write(name, "x");
    fs::create_directory_symlink("one", folder / "in");
    watch(shouting("In", "in", "out"));
    fs::remove(folder / "in");
    fs::create_directory_symlink("two", folder / "in");
    expect_live("two/a.txt", "out/a.txt");
    fs::create_directory_symlink("../library", folder / "two/lib");
    fs::create_directory_symlink("../later/on", folder / "two/broken");
    fs::create_symlink("../loose.txt", folder / "two/c.txt");
    expect_live("library/b.txt", "out/lib/b.txt");
    expect_live("later/on/d.txt", "out/broken/d.txt");
    expect_live("loose.txt", "out/c.txt");
}

TEST_F(Watch, ADependencyIsFollowedThroughTheLossOfItsFolder) {
    folder.write("in/a.txt", "a");
    folder.write("tools/deep/.palette", "red");
    depend_on("tools/deep/.palette");
    watch(shouting("In", "in", "out"));
    for (const std::string colour : {"", "blue", "green"}) {
        const std::size_t rounds = batches.size();
        if (colour.empty()) fs::remove_all(folder / "tools");
        if (!colour.empty()) folder.write("tools/deep/.palette", colour);
        update_until([&] { return batches.size() > rounds && batches.back()->tally() == "1 done"; });
        await_rest();
    }
}

TEST_F(Watch, ADependencyThatWasSavedDuringTheFirstRoundRebuilds) {
    folder.write("in/a.txt", "a");
    folder.write("shared/palette", "red");
    before_end = [this](Item& item) -> Task<> {
        co_await item.stage("Depending", [&](Work&) { item.depends_on(folder / "shared/palette"); });
        if (batches.size() == 1) folder.write("shared/palette", "blue");
    };
    watch(shouting("In", "in", "out"));
    update_until([&] { return batches.size() == 2 && batches[1]->tally() == "1 done"; });
}

TEST_F(Watch, ANewRecipeAppliesAndAMistakeInItHoldsTheWatch) {
    folder.write("in/a.txt", "a");
    watch(shouting("In", "in", "out"));
    write_recipe(shouting("In", "in", "out", "marks = 2"));
    await_file("out/a.txt", "a!!");
    EXPECT_TRUE(batches[1]->replaces(*batches[0]));

    write_recipe(shouting("In", "in", "out", "mraks = 3"));
    folder.write("in/a.txt", "b");
    update_until([&] { return job.status().starts_with("Held"); });
    EXPECT_THAT(notices, ElementsAre(HasSubstr("tickwork.toml:8: unknown key 'mraks'")));
    EXPECT_EQ(folder.read("out/a.txt"), "a!!");
    write_recipe(shouting("In", "in", "out", "marks = 2"));
    await_file("out/a.txt", "b!!");
}

TEST_F(Watch, AToolThatFeedsItselfIsHeldAndTheFileNamed) {
    folder.write("in/a.txt", "a");
    before_end = [this](Item& item) -> Task<> {
        folder.write(item.input().string() + ".txt", "backup");
        co_return;
    };
    watch(shouting("In", "in", "out"));
    update_until([&] { return job.status().starts_with("Held"); });
    EXPECT_THAT(notices, ElementsAre(HasSubstr(".txt.txt changes in every round")));
    before_end = nullptr;
    expect_live("in/a.txt", "out/a.txt");
}

TEST_F(Watch, FilesThatArriveDuringEveryRoundAreNoLoop) {
    folder.write("in/f0.txt", "x");
    before_end = [this](Item&) -> Task<> {
        if (++saves < 8) folder.write("in/f" + std::to_string(saves) + ".txt", "x");
        co_return;
    };
    watch(shouting("In", "in", "out"));
    await_file("out/f7.txt", "x!");
}

TEST_F(Watch, AStepThatWasCutShortGoesOnInTheNextRound) {
    folder.write("in/a.txt", "a");
    folder.write("more/b.txt", "b");
    before_end = [this](Item& item) -> Task<> {
        if (item.input().filename() == "a.txt" && ++saves == 1) job.children().front().cancel();
        co_return;
    };
    watch(shouting("In", "in", "out") + shouting("More", "more", "other"));
    EXPECT_FALSE(fs::exists(folder / "out/a.txt"));
    folder.write("more/b.txt", "c");
    await_file("out/a.txt", "a!");
}

TEST_F(Watch, AStepOfManyFilesChecksOnlyTheSavedOne) {
    const auto first = folder.write("in/many/first.txt", "a");
    for (int index = 0; index < 10'000; ++index)
        fs::create_hard_link(first, folder / "in/many" / (std::to_string(index) + ".txt"));
    watch({.steps = {request()}, .run = {.dry_run = true}});
    folder.write("in/saved.txt", "b");
    update_until([&] { return batches.size() == 2 && job.status() == "Watching"; });
    EXPECT_THAT(statuses(*batches[1]), ElementsAre(Key("saved.txt")));
}

}  // namespace
}  // namespace tw::test
