#include <algorithm>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
namespace fs = std::filesystem;

/// Items stop at a gate once they have written their output, until it opens.
class Flow : public EngineTest {
protected:
    Flow() : EngineTest(1000) {
        before_end = [this](Item&) -> Task<> {
            ++at_gate;
            co_await gate;
        };
    }

    void write_inputs(int count) {
        for (int index = 0; index < count; ++index) folder.write("in/" + std::to_string(index) + ".txt", "x");
    }
    void finish(const AnyJob& job) {
        gate.set();
        update_until([&] { return job.is_finished(); });
    }
    static bool waits_for_memory(const AnyJob& job) { return job.waiting_on().starts_with("memory, held by \""); }
    static bool has_item_waiting_for_memory(const AnyJob& job) {
        return std::ranges::any_of(job.children(), waits_for_memory);
    }

    Event<> gate;
    int at_gate = 0;
};

TEST_F(Flow, EachItemIsARowWhoseCancelSkipsIt) {
    write_inputs(2);
    const AnyJob job = start(request());
    update_until([&] { return at_gate == 2; });
    EXPECT_EQ(job.children()[0].name(), "0.txt");
    EXPECT_EQ(job.children()[0].status(), "Writing");
    EXPECT_EQ(job.progress()->total, 2);
    EXPECT_EQ(job.progress()->units, "files");
    EXPECT_THAT(files_in("out"), IsEmpty());

    job.children()[0].cancel();
    finish(job);
    EXPECT_THAT(statuses(*batches[0]), ElementsAre(Pair("0.txt", "cancelled"), Pair("1.txt", "done")));
    EXPECT_THAT(files_in("out"), ElementsAre(Key("1.loud")));
    EXPECT_EQ(job.progress()->done, 2);
}

TEST_F(Flow, ACancelledBatchResumesWhereItStopped) {
    write_inputs(9);
    before_end = [this](Item& item) -> Task<> {
        if (item.input().stem() > "3") co_await gate;
    };
    const AnyJob job = start(request());
    update_until([&] { return !batches.empty() && batches[0]->count(ItemStatus::done) == 4; });
    job.cancel();
    finish(job);
    EXPECT_EQ(batches[0]->state(), State::cancelled);
    EXPECT_EQ(batches[0]->tally(), "4 done, 5 cancelled");
    EXPECT_THAT(batches[0]->with_status(ItemStatus::cancelled), testing::UnorderedElementsAre(4, 5, 6, 7, 8));
    EXPECT_EQ(batches[0]->item(8).status, ItemStatus::cancelled);
    EXPECT_EQ(run().tally(), "5 done, 4 fresh");
}

TEST_F(Flow, APauseStartsNoNewItemAndHoldsUpNoOtherBatch) {
    estimate = 1000;
    write_inputs(9);
    const AnyJob job = start(request());
    update_until([&] { return at_gate == 1; });
    job.pause();
    gate.set();
    BatchRequest other = request();
    other.output = folder / "other";
    EXPECT_EQ(run(other).tally(), "9 done");
    EXPECT_EQ(batches[0]->tally(), "9 to go");
    job.resume();
    finish(job);
    EXPECT_EQ(batches[0]->tally(), "9 done");
}

TEST_F(Flow, ItemsWaitUntilTheirMemoryIsFree) {
    estimate = 400;
    write_inputs(9);
    const AnyJob job = start(request());
    update_until([&] { return at_gate >= 2 && has_item_waiting_for_memory(job); });
    EXPECT_EQ(at_gate, 2);
    finish(job);
    EXPECT_EQ(batches[0]->tally(), "9 done");
}

TEST_F(Flow, ItemsThatFindTheyNeedMoreMemoryTakeTurns) {
    estimate = 400;
    before_end = [wait_at_gate = before_end](Item& item) -> Task<> {
        co_await item.add_memory(400);
        co_await wait_at_gate(item);
    };
    write_inputs(9);
    const AnyJob job = start(request());
    update_until([&] { return at_gate >= 1 && has_item_waiting_for_memory(job); });
    EXPECT_EQ(at_gate, 1);
    finish(job);
    EXPECT_EQ(batches[0]->tally(), "9 done");
}

TEST_F(Flow, AllBatchesAndPreviewsShareTheMemory) {
    estimate = 600;
    write_inputs(1);
    BatchRequest other = request();
    other.output = folder / "other";
    const AnyJob first = start(request());
    update_until([&] { return at_gate == 1; });
    const AnyJob second = start(other);
    const AnyJob preview = runner.start("Preview", engine.preview(&shout, {}, folder / "in/0.txt"));
    update_until([&] { return at_gate > 1 || (waits_for_memory(preview) && has_item_waiting_for_memory(second)); });
    EXPECT_EQ(at_gate, 1);
    for (const AnyJob& job : {first, second, preview}) finish(job);
    EXPECT_EQ(at_gate, 3);
}

TEST_F(Flow, APreviewThatWouldNotFitIsRefused) {
    estimate = 1001;
    write_inputs(1);
    const AnyJob preview = runner.start("Preview", engine.preview(&shout, {}, folder / "in/0.txt"));
    finish(preview);
    EXPECT_THAT(message_of(preview.error()), HasSubstr("of memory"));
    EXPECT_EQ(at_gate, 0);
}

TEST_F(Flow, ACancelDuringReplaceReportsEachFileAsItIs) {
    gate.set();
    write_inputs(3);
    for (int updates = 0; updates < 12; ++updates) {
        for (const char* name : {"out/0.loud", "out/1.loud", "out/2.loud"}) folder.write(name, "theirs");
        const AnyJob job = start(request());
        update_until([&] { return job.question() != nullptr; });
        job.answer(1);
        for (int update = 0; update <= updates; ++update) runner.sleep(runner.update(4ms), 5ms);
        job.cancel();
        finish(job);
        for (const auto& [input, status] : statuses(*batches.back())) {
            EXPECT_EQ(status, folder.read("out/" + input.substr(0, 1) + ".loud") == "x!" ? "done" : "cancelled");
        }
    }
}

TEST_F(Flow, AnItemLargerThanAllMemoryStillRuns) {
    estimate = 5000;
    write_inputs(3);
    finish(start(request()));
    EXPECT_EQ(batches[0]->tally(), "3 done");
}

TEST_F(Flow, TwoRunsIntoOneFolderTakeTurns) {
    write_inputs(2);
    const AnyJob first = start(request());
    update_until([&] { return at_gate == 2; });
    const AnyJob second = start(request());
    update_until([&] { return second.status().starts_with("Waiting for another run"); });
    finish(second);
    EXPECT_EQ(batches[0]->tally(), "2 done");
    EXPECT_EQ(batches[1]->tally(), "2 fresh");
}

TEST_F(Flow, RunsIntoNestedFoldersTakeTurnsWhicheverIsFirst) {
    folder.write("in/ui/icons/a.txt", "outer");
    folder.write("more/icons/a.txt", "inner");
    for (const bool is_outer_first : {true, false}) {
        fs::remove_all(folder / "out");
        gate = {};
        at_gate = 0;
        const BatchRequest inner{.tool = &shout, .input = folder / "more", .output = folder / "out/ui"};
        start(is_outer_first ? request() : inner);
        update_until([&] { return at_gate == 1; });
        const AnyJob second = start(is_outer_first ? inner : request());
        update_until([&] { return at_gate == 2 || second.status().starts_with("Waiting for another run"); });
        EXPECT_EQ(at_gate, 1);
        gate.set();
        update_until([&] { return second.question() != nullptr; });
        second.answer(0);
        finish(second);
        EXPECT_EQ(folder.read("out/ui/icons/a.loud"), is_outer_first ? "outer!" : "inner!");
    }
}

TEST_F(Flow, StepsIntoNestedFoldersGoAtOnce) {
    folder.write("in/ui/a.txt", "a");
    folder.write("more/b.txt", "b");
    const BatchRequest inner{.tool = &shout, .input = folder / "more", .output = folder / "out/ui"};
    const AnyJob job = runner.start("Build", engine.build({.steps = {request(), inner}}));
    update_until([&] { return at_gate == 2; });
    finish(job);
    EXPECT_EQ(folder.read("out/ui/a.loud") + folder.read("out/ui/b.loud"), "a!b!");
}

TEST_F(Flow, ItemsOfOneNameTakeTurnsEvenIfTheirOutputsAreNotPlanned) {
    shout.plan = [](const std::any&, std::span<const std::string> inputs) {
        return std::vector<PlannedItem>{{"all", {inputs.begin(), inputs.end()}}};
    };
    folder.write("in/a.txt", "first");
    folder.write("more/a.txt", "second");
    start(request());
    update_until([&] { return at_gate == 1; });
    const AnyJob second = start({.tool = &shout, .input = folder / "more", .output = folder / "out"});
    update_until([&] { return at_gate == 2 || second.status().starts_with("Waiting for another run"); });
    EXPECT_EQ(at_gate, 1);
    gate.set();
    update_until([&] { return second.question() != nullptr; });
    EXPECT_THAT(second.question()->text, HasSubstr("is the output of"));
}

TEST_F(Flow, ARunDoesNotWaitForItselfThroughALink) {
    folder.write("in/self/a.txt", "a");
    fs::create_directory(folder / "out");
    fs::create_directory_symlink(".", folder / "out/self");
    finish(start(request()));
    EXPECT_EQ(folder.read("out/a.loud"), "a!");
}

TEST_F(Flow, TwoStepsShareAFolderAtOnce) {
    write_inputs(1);
    BatchRequest other = request();
    other.values["extension"] = ".other";
    const AnyJob job = runner.start("Build", engine.build({.steps = {request(), other}}));
    update_until([&] { return at_gate == 2; });
    finish(job);
    EXPECT_EQ(run().tally(), "1 fresh");
    EXPECT_EQ(run(other).tally(), "1 fresh");
}

TEST_F(Flow, AStepThatReadsAnothersOutputWaitsForIt) {
    write_inputs(1);
    BatchRequest first = request();
    first.values["extension"] = ".txt";
    const BatchRequest second{.tool = &shout, .input = folder / "out", .output = folder / "final"};
    const AnyJob job = runner.start("Build", engine.build({.steps = {second, first}}));
    update_until([&] { return at_gate == 1; });
    EXPECT_THAT(job.children(), Contains(testing::Property(&AnyJob::status, "Waiting for Shout (2)")));
    finish(job);
    EXPECT_EQ(folder.read("final/0.loud"), "x!!");
}

TEST_F(Flow, AStepThatCannotRunHoldsBackOnlyItsReaders) {
    write_inputs(1);
    folder.write("middle/old.txt", "old");
    const BatchRequest broken{.tool = &shout, .input = folder / "missing", .output = folder / "middle"};
    const BatchRequest reader{.tool = &shout, .input = folder / "middle", .output = folder / "final"};
    const AnyJob job = runner.start("Build", engine.build({.steps = {broken, reader, request()}}));
    finish(job);
    EXPECT_THAT(message_of(job.error()), HasSubstr("missing"));
    EXPECT_FALSE(fs::exists(folder / "final"));
    EXPECT_EQ(folder.read("out/0.loud"), "x!");
}

TEST_F(Flow, StepsInACircleAreRefused) {
    write_inputs(1);
    const BatchRequest back{.tool = &shout, .name = "Back", .input = folder / "out", .output = folder / "in"};
    const AnyJob job = runner.start("Build", engine.build({.steps = {request(), back}}));
    finish(job);
    EXPECT_THAT(message_of(job.error()), HasSubstr("circle"));
    EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Flow, TwoStepsOverTheWholeProjectDoNotFeedOnEachOther) {
    write_inputs(1);
    BatchRequest one{
        .tool = &shout, .input = folder.path(), .output = folder / "one", .values = {{"extension", ".txt"}}};
    BatchRequest two = one;
    two.output = folder / "two";
    for (int round = 0; round < 2; ++round) finish(runner.start("Build", engine.build({.steps = {one, two}})));
    EXPECT_EQ(batches[2]->tally(), "1 fresh");
    EXPECT_EQ(batches[3]->tally(), "1 fresh");
}

}  // namespace
}  // namespace tw::test
