#include <sys/stat.h>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
namespace fs = std::filesystem;

using Files = EngineTest;

TEST_F(Files, TheOutputMirrorsTheInputWhateverTheNames) {
    for (const char* name :
         {"a/rock.txt", "b/rock.txt", "ROCK.TXT", "100%d.txt", "a[1].txt", "-x.txt", "v1.2/石.txt", "\xff.txt"}) {
        folder.write(fs::path("in") / name, "x");
    }
    EXPECT_EQ(run().tally(), "8 done");
    EXPECT_THAT(files_in("out"),
                ElementsAre(Key("-x.loud"), Key("100%d.loud"), Key("ROCK.loud"), Key("a/rock.loud"), Key("a[1].loud"),
                            Key("b/rock.loud"), Key("v1.2/石.loud"), Key("\xff.loud")));
    EXPECT_EQ(run().tally(), "8 fresh");
}

TEST_F(Files, LitterLoopsAndPipesArePassedOver) {
    shout.info.extensions.clear();
    for (const char* name :
         {"in/a.txt", "in/.git/b.txt", "in/Thumbs.db", "in/._a.txt", "in/a.txt.meta", "in/a.txt~", "beside.txt"}) {
        folder.write(name, "x");
    }
    fs::create_directory_symlink(".", folder / "in/here");
    fs::create_directory_symlink("..", folder / "in/up");
    fs::create_symlink("self.txt", folder / "in/self.txt");
    ASSERT_EQ(mkfifo((folder / "in/pipe.txt").c_str(), 0600), 0);
    EXPECT_THAT(statuses(run()), ElementsAre(Pair("a.txt", "done")));
}

TEST_F(Files, SideFilesAreTakenOnlyWhereTheyAreAskedFor) {
    shout.info.extensions.clear();
    for (const char* name : {"in/fluid/a.txt", "in/fluid/b.png.import", "in/fluid/c.gd.UID", "in/fluid/d.png.meta"}) {
        folder.write(name, "x");
    }
    EXPECT_THAT(statuses(run()), ElementsAre(Key("fluid/a.txt")));

    BatchRequest asking = request();
    asking.include = {"fluid"};
    EXPECT_THAT(statuses(run(asking)), ElementsAre(Key("fluid/a.txt")));
    asking.include = {"*.{txt,uid}"};
    EXPECT_THAT(statuses(run(asking)), ElementsAre(Key("fluid/a.txt"), Key("fluid/c.gd.UID")));
    asking.include.clear();
    asking.only = {"fluid/d.png.meta"};
    EXPECT_THAT(statuses(run(asking)), ElementsAre(Key("fluid/d.png.meta")));
    shout.info.extensions = {".import"};
    EXPECT_THAT(statuses(run()), ElementsAre(Key("fluid/b.png.import")));
}

TEST_F(Files, LinksAreFollowed) {
    folder.write("library/a.txt", "a");
    fs::create_directory(folder / "in");
    fs::create_directory_symlink("../library", folder / "in/shared");
    fs::create_directory_symlink("../in", folder / "library/back");
    fs::create_symlink("../library/a.txt", folder / "in/b.txt");
    EXPECT_THAT(statuses(run()), ElementsAre(Key("b.txt"), Key("shared/a.txt")));
}

TEST_F(Files, InputsWithOneOutputBothFailNamingEachOther) {
    for (const char* name : {"rock.md", "rock.txt", "École.txt", "école.txt", "safe.txt"})
        folder.write(fs::path("in") / name, "x");
    const Batch& batch = run();
    EXPECT_THAT(batch.item(0).message, HasSubstr("rock.txt"));
    EXPECT_THAT(batch.item(1).message, HasSubstr("rock.md"));
    EXPECT_THAT(batch.item(3).message, HasSubstr("école.txt"));
    EXPECT_THAT(batch.item(4).message, HasSubstr("École.txt"));
    EXPECT_THAT(files_in("out"), ElementsAre(Key("safe.loud")));
}

TEST_F(Files, ARetriedFileStillCollidesWithOneThatIsNotRetried) {
    folder.write("in/UI/a.txt", "x");
    folder.write("in/ui/a.md", "x");
    const AnyJob job = runner.start("Retry", engine.build({.steps = {request()}, .chosen = {{"Shout", {"ui/a.md"}}}}));
    update_until([&] { return job.is_finished(); });
    EXPECT_THAT(statuses(*batches.back()), ElementsAre(Pair("ui/a.md", "failed")));
}

TEST_F(Files, AToolThatWritesNoneOfItsOutputsFails) {
    folder.write("in/a.txt", "a");
    shout.process = [](const std::any&, Item&) -> Task<> { co_return; };
    EXPECT_EQ(run().item(0).message, "shout wrote no output for it");
}

TEST_F(Files, ABadFileFailsAloneAndKeepsItsPreviousOutput) {
    folder.write("in/a.txt", "a");
    run();
    folder.write("in/a.txt", "bad");
    folder.write("in/b.txt", "b");
    const Batch& batch = run();
    EXPECT_EQ(batch.tally(), "1 done, 1 failed");
    EXPECT_EQ(batch.item(0).message, "is bad");
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("a.loud", "a!"), Pair("b.loud", "b!")));
}

TEST_F(Files, AnItemThatFailsAfterWritingLeavesNothing) {
    folder.write("in/a.txt", std::string(1 << 20, 'a'));
    before_end = [](Item& item) -> Task<> {
        item.add({Finding::Severity::error, "late", "found too late"});
        co_return;
    };
    EXPECT_EQ(run().item(0).message, "found too late");
    EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Files, TheOutputMayNotBeTheInputByAnyName) {
    folder.write("in/a.txt", "a");
    fs::create_directory_symlink("in", folder / "alias");
    for (const char* output : {"in", "in/", "in/sub/..", "alias"}) {
        BatchRequest same = request();
        same.output = folder / output;
        EXPECT_THROW(run(same), UsageError) << output;
    }
    EXPECT_FALSE(fs::exists(folder / "in/.tickwork"));
}

TEST_F(Files, InputsAreNeverChangedEvenWithOverwrite) {
    folder.write("in/sub/a.txt", "a");
    BatchRequest onto = request({.overwrite = true});
    onto.values["extension"] = ".txt";

    fs::create_directory(folder / "out");
    fs::create_directory_symlink("../in/sub", folder / "out/sub");
    EXPECT_THAT(run(onto).item(0).message, HasSubstr("never changed"));

    onto.input = folder / "in/sub/a.txt";
    onto.output = folder / "in/sub";
    EXPECT_THAT(run(onto).item(0).message, HasSubstr("never changed"));

    folder.write("in/sub/sub/new.txt", "b");
    onto.input = folder / "in/sub";
    onto.output = folder / "in";
    EXPECT_THAT(run(onto).item(1).message, HasSubstr("never changed"));
    EXPECT_EQ(folder.read("in/sub/a.txt"), "a");
    EXPECT_FALSE(fs::exists(folder / "in/sub/new.txt"));
}

TEST_F(Files, AnOutputFolderInsideTheInputIsLeftOutOfTheScan) {
    folder.write("in/a.txt", "a");
    BatchRequest inside = request();
    inside.output = folder / "in/built";
    inside.values["extension"] = ".txt";
    run(inside);
    EXPECT_EQ(run(inside).tally(), "1 fresh");
}

TEST_F(Files, StrangeFilesGetOneQuestionAndOnesWithTheRightBytesAreAdopted) {
    for (const char* name : {"a", "b", "c"}) folder.write(std::string("in/") + name + ".txt", name);
    folder.write("out/a.loud", "theirs");
    folder.write("out/b.loud", "theirs");
    folder.write("out/c.loud", "c!");
    EXPECT_THAT(statuses(run()), ElementsAre(Pair("a.txt", "failed"), Pair("b.txt", "failed"), Pair("c.txt", "done")));
    EXPECT_EQ(folder.read("out/a.loud"), "theirs");

    const AnyJob job = start(request());
    update_until([&] { return job.question() != nullptr; });
    EXPECT_THAT(job.question()->text, HasSubstr("1 more file"));
    job.answer(1);
    update_until([&] { return job.is_finished(); });
    EXPECT_THAT(files_in("out"), ElementsAre(Pair("a.loud", "a!"), Pair("b.loud", "b!"), Pair("c.loud", "c!")));
    EXPECT_EQ(run().tally(), "3 fresh");
}

TEST_F(Files, AToolCannotWriteOutsideTheOutputFolder) {
    folder.write("in/a.txt", "a");
    before_end = [](Item& item) { return item.write_as("../escaped", [](Sink&, Work&) {}); };
    EXPECT_EQ(run().tally(), "1 failed");
    EXPECT_FALSE(fs::exists(folder / "escaped"));
}

TEST_F(Files, AHeaderCanBeOverwrittenInSmallAndLargeOutputs) {
    folder.write("in/a.txt", "a");
    for (const std::size_t size : {10, 300'000, 5'000'000}) {
        before_end = [size](Item& item) {
            return item.write(".loud", [size](Sink& sink) {
                sink.write("??");
                sink.write(std::string(size, 'x'));
                sink.write("end");
                sink.overwrite(0, to_bytes("ok"));
            });
        };
        EXPECT_EQ(run(request({.force = true})).item(0).output_size, size + 5);
        EXPECT_TRUE(folder.read("out/a.loud") == "ok" + std::string(size, 'x') + "end");
        EXPECT_EQ(run().tally(), "1 fresh");
    }
}

TEST_F(Files, GlobsAndSelectionsChooseTheItems) {
    for (const char* name : {"a[1].txt", "B.MD", "ui/c.txt", "ui/wip/d.txt", "x/ui/e.txt"})
        folder.write(fs::path("in") / name, "x");
    const auto chosen = [&](std::vector<std::string> include, std::vector<std::string> exclude,
                            std::vector<Name> only = {}) {
        BatchRequest some = request({.dry_run = true});
        some.working_folder = folder.path();
        some.include = std::move(include);
        some.exclude = std::move(exclude);
        some.only = std::move(only);
        std::string names;
        for (const auto& [name, status] : statuses(run(some))) names += name + " ";
        return names;
    };
    EXPECT_EQ(chosen({"*.md", "a[1].txt"}, {}), "B.MD a[1].txt ");
    EXPECT_EQ(chosen({"ui"}, {"wip/"}), "ui/c.txt x/ui/e.txt ");
    EXPECT_EQ(chosen({"ui/*.txt"}, {}), "ui/c.txt ");
    EXPECT_EQ(chosen({"./ui/**/*.txt"}, {}), "ui/c.txt ui/wip/d.txt ");
    EXPECT_EQ(chosen({}, {"**/ui/**", "[ab]*"}), "");
    EXPECT_EQ(chosen({}, {}, {"B.MD", "ui/wip"}), "B.MD ui/wip/d.txt ");

    for (const std::string& glob :
         std::vector<std::string>{"in/ui/wip", "./in/*/wip/", "in/**/d.txt", "ui\\wip\\*", folder / "in/ui/wip"}) {
        EXPECT_EQ(chosen({glob}, {}), "ui/wip/d.txt ") << glob;
    }
    EXPECT_EQ(chosen({"*.{md, doc}", "{ui,x/ui}/[!e].{t{xt,ga}}"}, {}), "B.MD ui/c.txt ");
    for (const char* name : {"in/é.txt", "in/e\u0301e.txt", "in/in/ui/f.txt"}) folder.write(name, "x");
    EXPECT_EQ(chosen({"/?.txt", "/?e.txt"}, {}), "e\u0301e.txt é.txt ");
    EXPECT_EQ(chosen({"in/ui"}, {}), "in/ui/f.txt ") << "a path from IN comes first";
}

TEST_F(Files, APreviewGivesTheBytesAndWritesNothing) {
    const auto job =
        runner.start("Preview", engine.preview(&shout, {{"marks", std::int64_t{2}}}, folder.write("in/a.txt", "a")));
    update_until([&] { return job.is_finished(); });
    ASSERT_EQ(job.result()->size(), 1);
    EXPECT_EQ(job.result()->front().name, "a.loud");
    EXPECT_EQ(to_text(job.result()->front().bytes), "a!!");
    EXPECT_THAT(files_in(""), ElementsAre(Key("in/a.txt")));
}

}  // namespace
}  // namespace tw::test
