#include <tickwork/script/scripts.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <format>
#include <random>
#include <set>

#include <tickwork/tool/command_result.hpp>
#include <tickwork/tool/engine.hpp>

#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> places_in(std::string_view text) {
    std::vector<std::string> places;
    for (const StackFrame& frame : parse_stack(text)) places.push_back(frame.place() + " " + frame.function);
    return places;
}

TEST(Stack, TheLastTracebackOfAChainComesInnermostFirst) {
    EXPECT_THAT(places_in(R"(Traceback (most recent call last):
  File "/p/first.py", line 1, in <module>
KeyError: 1

Traceback (most recent call last):
  File "/p/a", line 2.py", line 7, in outer
    inner()
  File "/p/b.py", line 12, in inner
ValueError)"),
                ElementsAre("b.py:12 inner", R"(a", line 2.py:7 outer)"));
}

TEST(Stack, ADumpHasItsEscapesUndoneAndOurOwnFramesLeftOut) {
    EXPECT_THAT(places_in(R"(Current thread 0x01 (most recent call first):
  File "/share/tickwork/python/tickwork/_link.py", line 3 in send
  File "/p/caf\xe9\u65e5.py", line 4 in \U0001f600
  File "<string>", line 9 in <module>)"),
                ElementsAre("café日.py:4 😀"));
}

TEST(Stack, AnErrorIsPlacedInTheScriptAndNotInAPackage) {
    const ScriptError error("no good", R"(Traceback (most recent call last):
  File "/p/cut.py", line 5, in cut
  File "/env/lib/python3.13/site-packages/PIL/Image.py", line 99, in open)");
    EXPECT_STREQ(error.what(), "cut.py:5: no good");
}

class ScriptTest : public testing::Test {
protected:
    ScriptTest() { scripts.set_project(folder.path(), true); }

    void save(const std::string& body) {
        folder.write("editor-scripts/mine.py", "import os, time\nimport tickwork as tw\n" + body);
        finish(runner.start("Load", scripts.load({"mine"})));
    }

    void update_until(const std::function<bool()>& condition) {
        for (const auto limit = runner.now() + 2min; !condition(); runner.sleep(runner.update(4ms), 2ms)) {
            if (runner.now() > limit) throw std::runtime_error("gave up waiting");
        }
    }

    void finish(const AnyJob& job) {
        update_until([&] { return job.is_finished(); });
        if (job.error()) std::rethrow_exception(job.error());
    }

    void write_inputs(int count) {
        for (int number = 0; number < count; ++number)
            folder.write(std::format("in/{}.txt", number), std::to_string(number));
    }

    Job<std::shared_ptr<Batch>> start_batch(const std::string& output) {
        return runner.start(
            "Batch", engine.run({.tool = tools.find("mine"), .input = folder / "in", .output = folder / output}));
    }

    TempFolder folder;
    Registry tools;
    Commands commands;
    Runner runner{{.workers = 2, .report_failure = [](const JobView&) {}}};
    Scripts scripts{runner, tools, commands, {.cache_folder = folder / ".cache", .load_limit = 2min}};
    Engine engine{runner, {.tools = &tools}};
};

constexpr const char* doubling = R"(@tw.tool("Mine", makes=".txt")
def mine(item):
    print(os.getpid())
    item.output.write_text(2 * item.input.read_text())
)";

TEST_F(ScriptTest, ABatchReusesAProcessForEachCore) {
    write_inputs(60);
    save(doubling);
    const auto job = start_batch("out");
    finish(job);
    std::set<std::string> processes;
    for (std::size_t index = 0; index < job.result()->size(); ++index) processes.insert(job.result()->item(index).log);
    EXPECT_LE(processes.size(), 2U);
    EXPECT_EQ(folder.read("out/59.txt"), "5959");
}

TEST_F(ScriptTest, ARunningJobKeepsTheCodeThatItStartedWith) {
    write_inputs(5);
    save(doubling);
    const auto job = start_batch("out");
    const ToolRef first = tools.find("mine");
    job.pause();
    save("@tw.command('Mine')\ndef mine(): pass");
    EXPECT_EQ(tools.find("mine"), nullptr);
    // With no loader, the engine takes a script's tool from its registry.
    tools.add(Tool(*first));
    job.resume();
    finish(job);
    EXPECT_EQ(folder.read("out/4.txt"), "44");
}

TEST_F(ScriptTest, APausedBatchLeavesItsCoresToAnother) {
    write_inputs(8);
    save(R"(@tw.tool("Mine", makes=".txt")
def mine(item):
    while "held" in str(item.output) and not os.path.exists(tw.project() / "go"):
        (tw.project() / f"{item.input.stem}.began").touch()
        time.sleep(0.01)
    item.output.write_text("done")
)");
    const auto held = start_batch("held");
    update_until([&] { return std::ranges::distance(std::filesystem::directory_iterator(folder.path())) == 6; });
    held.pause();
    finish(start_batch("free"));
    EXPECT_EQ(folder.read("free/7.txt"), "done");
    folder.write("go", "");
    held.resume();
    finish(held);
    EXPECT_EQ(held.result()->count(ItemStatus::done), 8U);
}

TEST_F(ScriptTest, PausesAndCancelsAtAnyPointLeaveOnlyWholeOutputs) {
    write_inputs(30);
    save(R"(@tw.tool("Mine", makes=".txt")
def mine(item):
    item.output.write_text("half")
    item.output.write_text("".join(tw.for_each("ab", str.upper) if item.input.stem < "2" else tw.progress("AB")))
)");
    std::mt19937 random(7);
    for (int round = 0; round < 6; ++round) {
        const std::string output = std::format("out{}", round);
        const auto job = start_batch(output);
        for (unsigned updates = random() % 150; updates > 0 && !job.is_finished(); --updates) {
            random() % 8 == 0 ? job.pause() : job.resume();
            std::ignore = scripts.stack_of(job);
            runner.sleep(runner.update(4ms), 1ms);
        }
        round == 0 ? job.resume() : job.cancel();
        finish(job);
        int whole = 0;
        for (int number = 0; number < 30; ++number) {
            const std::string name = std::format("{}/{}.txt", output, number);
            if (!exists(folder / name)) continue;
            EXPECT_EQ(folder.read(name), "AB");
            ++whole;
        }
        EXPECT_TRUE(round != 0 || whole == 30);
    }
}

TEST_F(ScriptTest, ItemsThatWaitInForEachHoldNoCoreAfterAPause) {
    write_inputs(2);
    save(R"(@tw.tool("Mine")
def mine(item):
    def wait(name):
        while not (tw.project() / name).exists(): time.sleep(0.01)
    (tw.project() / item.input.stem).touch()
    wait("0"), wait("1")
    tw.for_each(["go"] * 20, wait)
)");
    const auto job = runner.start("Batch", engine.run({.tool = tools.find("mine"), .input = folder / "in"}));
    update_until([&] { return job.child_count() == 2 && std::ranges::all_of(job.children(), &AnyJob::child_count); });
    job.pause();
    runner.update(4ms);
    folder.write("go", "");
    job.resume();
    finish(job);
    EXPECT_EQ(job.result()->count(ItemStatus::done), 2U);
}

TEST_F(ScriptTest, CancellingOneCallOfForEachFailsTheCommandRatherThanLoseItsResult) {
    save("@tw.command('Mine')\ndef mine():\n    tw.for_each(range(50), lambda number: time.sleep(999 * (number < 2)))");
    const auto job = runner.start("Mine", engine.command({.command = commands.find("mine"), .project = folder.path()}));
    update_until([&] { return job.child_count() > 2; });
    for (const AnyJob& child : job.children(2)) child.cancel();
    update_until([&] { return job.is_finished(); });
    EXPECT_THAT(message_of(job.error()), HasSubstr("mine.py:5: a call of for_each was c"));
}

}  // namespace
}  // namespace tw::test
