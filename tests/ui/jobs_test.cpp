#include <chrono>
#include <format>
#include <thread>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

using Jobs = EditorTest;
using Results = EditorTest;

TEST_F(Jobs, AnItemInFlightIsAChildRowWithItsOwnCancel) {
    write("in/a.txt", "fast");
    write("in/b.txt", "slow");
    run_shout();
    user.until_shown("Jobs/Shout/1 of 2");
    EXPECT_THAT(shell->title(), testing::MatchesRegex("[5-9][0-9] % · game · Tickwork"));
    user.click("Jobs/b.txt/Cancel");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("out/a.txt"), "FAST!");
    EXPECT_FALSE(exists(project / "out/b.txt"));
    EXPECT_EQ(shell->title(), "game · Tickwork");
}

TEST_F(Jobs, ARowPausesResumesAndSetsThePriority) {
    const AnyJob job = start_waiting({.name = "Bake"});
    user.click("Bake/Pause");
    gate.set();
    user.click("Bake/More");
    user.click("High priority");
    EXPECT_EQ(job.state(), State::paused);
    EXPECT_EQ(job.priority(), Priority::high);
    EXPECT_TRUE(user.shows("Bake/Paused"));
    user.click("Bake/Resume");
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Jobs, CancelAllSparesTheEditorsOwnWhichShareOneRow) {
    const AnyJob mine = start_waiting({.name = "Bake"});
    const AnyJob own = start_waiting({.name = "Thumbnail", .kind = JobKind::internal});
    user.click("Tabs/Cancel all");
    EXPECT_EQ(mine.state(), State::cancelled);
    EXPECT_EQ(own.state(), State::waiting);
    EXPECT_FALSE(user.shows("Thumbnail"));
    user.click("Editor's own jobs/Open or close");
    EXPECT_TRUE(user.shows("Jobs/Thumbnail/Waiting"));
}

TEST_F(Jobs, CancelStaysUnderThePointerWhenAJobAboveEnds) {
    const Event<> first_gate;
    runner.start("Above", [&]() -> Task<> {
        co_await for_each(std::vector<std::string>{"x", "y"}, 2,
                          [&](const std::string&) -> Task<> { co_await first_gate; });
    });
    start_waiting({.name = "Below"});
    user.until_shown("Jobs/y/");
    user.hover("Below/Cancel");
    const float before = user.find("Below/Cancel")->min.y;
    first_gate.set();
    user.until_shown("Above/Done");
    user.frames(200);
    EXPECT_EQ(user.find("Below/Cancel")->min.y, before);
    user.hover("Menu/File");
    user.frames(2);
    EXPECT_LT(user.find("Below/Cancel")->min.y, before);
}

TEST_F(Jobs, AChildsQuestionShowsUnderAClosedRowAndGoesWithACancel) {
    const auto body = []() -> Task<std::size_t> {
        const std::vector<std::string> choices = {"No", "Yes"};
        co_return co_await with_timeout([&]() -> Task<std::size_t> { co_return co_await ask("Go on?", choices); }, 1h);
    };
    const Job<std::size_t> answered = runner.start("First", body);
    user.click("First/Open or close");
    EXPECT_TRUE(user.shows("Status/1 question"));
    user.click("Jobs/Question/Yes");
    EXPECT_EQ(answered.result(), 1);

    runner.start("Second", body);
    user.until_shown("Go on?");
    user.click("Second/Cancel");
    EXPECT_FALSE(user.shows("Go on?"));
    EXPECT_FALSE(user.shows("Status/1 question"));
}

TEST_F(Jobs, AForeignOutputIsReplacedOnlyAfterAYes) {
    write("in/a.txt", "hello");
    write("out/a.txt", "mine");
    run_shout();
    user.wait_for("Jobs/Question/Replace");
    EXPECT_EQ(read("out/a.txt"), "mine");
    user.click("Jobs/Question/Replace");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("out/a.txt"), "HELLO!");
}

TEST_F(Jobs, OverrunsGetABadgeAndOneLogLine) {
    runner.start("Hog", []() -> Task<> {
        for (int step = 0; step < 3; ++step) {
            std::this_thread::sleep_for(6ms);
            co_await next_frame();
        }
    });
    user.until_shown("Hog/Done");
    EXPECT_TRUE(user.shows("Hog/Overrun"));
    EXPECT_EQ(logged("Hog ran "), 1);
    EXPECT_EQ(logged("jobs_test.cpp:"), 1);
}

Task<> load_level(Event<> gate) { co_await gate; }

TEST_F(Jobs, DetailsShowTheAwaitStackAndOnlyTheJobsOwnLog) {
    for (const std::string name : {"Level", "Other"}) {
        runner.start(name, [this, name]() -> Task<> {
            log.add(ui::LogLevel::info, current_root_job(), name + " began");
            co_await load_level(gate);
        });
    }
    user.click("Jobs/Level/Level");
    EXPECT_FALSE(user.shows("Details/Await stack") || user.shows("Details/Phase"));
    user.click("Details/For programmers");
    EXPECT_TRUE(user.shows("Details/Await stack/load_level()"));
    EXPECT_TRUE(user.shows("Details/Await stack/jobs_test.cpp:"));
    EXPECT_TRUE(user.shows("Details/an event"));
    EXPECT_TRUE(user.shows("Details/Log/Level began"));
    EXPECT_FALSE(user.shows("Other began"));

    launch();
    shell->show_job(start_waiting({.name = "Later"}));
    user.until_shown("Details/Phase");
}

TEST_F(Jobs, AFailuresStackShowsOnlyForProgrammers) {
    shell->show_job(runner.start("Bake", []() -> Task<> {
        co_await next_frame();
        throw std::runtime_error("no light");
    }));
    user.until_shown("Details/Log/Bake failed: no light");
    EXPECT_FALSE(user.shows("jobs_test.cpp:"));
    user.click("Details/For programmers");
    EXPECT_TRUE(user.shows("jobs_test.cpp:"));
}

TEST_F(Jobs, AFailureStaysUntilClearedWhileOldSuccessesGo) {
    runner.start("Broken %s ## {} \xff", []() -> Task<> {
        co_await next_frame();
        throw std::runtime_error("no %n disk");
    });
    for (int job = 0; job < 500; ++job) runner.start(std::format("Fine {}", job), []() -> Task<> { co_return; });
    user.until([&] { return !runner.has_work(); });
    user.frames(3);
    EXPECT_TRUE(user.shows("Jobs/Broken %s ## {} \xff/no %n disk"));
    EXPECT_FALSE(user.shows("Jobs/Fine 0/"));
    EXPECT_TRUE(user.shows("Status/1 failed"));
    user.click("Tabs/Clear finished");
    EXPECT_TRUE(user.shows("No jobs yet"));
    EXPECT_FALSE(user.shows("Status/1 failed"));
}

TEST_F(Jobs, OnlyTheRowsInViewAreDrawn) {
    AnyJob last;
    for (int job = 0; job < 5000; ++job) last = start_waiting({.name = std::format("Job {}", job)});
    shell->show_job(last);
    user.click("Jobs/Job 4999/Cancel");
    user.until([&] { return last.state() == State::cancelled; });
    EXPECT_LT(user.context().widgets().size(), 200);
}

TEST_F(Jobs, TheKeyboardReachesARowAndCancelsIt) {
    const AnyJob first = start_waiting({.name = "First"});
    const AnyJob second = start_waiting({.name = "Second"});
    user.press(ImGuiMod_Ctrl | ImGuiKey_2);
    user.press(ImGuiKey_DownArrow);
    user.press(ImGuiKey_Delete);
    EXPECT_EQ(first.state(), State::waiting);
    EXPECT_EQ(second.state(), State::cancelled);
}

TEST_F(Jobs, AFinishedBatchShowsItsFolderAndRunsAgain) {
    write("in/a.txt", "hello");
    run_shout();
    user.click("Jobs/Shout/Show output folder");
    EXPECT_THAT(opened_outside, ElementsAre(project / "out"));
    user.click("Jobs/Shout/Run again");
    user.until_shown("Jobs/Shout/1 fresh");
}

TEST_F(Results, FailedItemsAreListedCopiedAndRetriedAlone) {
    write("in/good.txt", "hello");
    write("in/坏 %s##.txt", "bad");
    run_shout();
    user.until_shown("Jobs/坏 %s##.txt/100%s bad ## {}");
    user.until_shown("Jobs/Shout/Failed");
    user.click("Toast/Shout failed");
    EXPECT_TRUE(user.shows("Results/坏 %s##.txt/Failed"));
    EXPECT_FALSE(user.shows("Results/good.txt"));
    user.click("Results/All 2");
    EXPECT_TRUE(user.shows("Results/good.txt/Done"));

    user.right_click("Results/坏 %s##.txt/坏 %s##.txt");
    user.click("Copy error");
    EXPECT_EQ(clipboard, (project / "in/坏 %s##.txt: 100%s bad ## {}\n").string());

    write("in/坏 %s##.txt", "mended");
    write("in/good.txt", "changed");
    user.click("Results/Retry failed");
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("out/坏 %s##.txt"), "MENDED!");
    EXPECT_EQ(read("out/good.txt"), "HELLO!");
}

TEST_F(Results, FindingsSortByAnyColumnAndSummariesShowSizes) {
    write("in/a.txt", "todo");
    write("in/b.txt", "bad");
    open_project();
    menu({"Tools", "Lint…"});
    user.click("Form/Run");
    user.until_shown("Toast/1 done, 1 failed, 2 with findings");
    user.click("Details/Show results");
    const auto top_of = [&](const char* name) { return user.wait_for(name).min.y; };
    EXPECT_LT(top_of("in/b.txt/Error"), top_of("in/a.txt/Warning"));
    user.click("Findings/File");
    user.until([&] { return top_of("in/a.txt/Warning") < top_of("in/b.txt/Error"); });

    user.click("in/a.txt/Warning");
    user.wait_for("a.txt");
    user.click("Results/Totals");
    EXPECT_TRUE(user.shows("Results/Summary/4.2 kB"));
}

class Lessons : public EditorTest {
protected:
    void start(const std::string& title) {
        menu({"Help", "Coroutine tour"});
        user.click("Loop length");
        user.click("Loop length/Loop over 50,000 assets");
        if (user.find(title + "/Start") == nullptr) user.scroll("Nesting/Start", -30);
        user.click(title + "/Start");
    }
    /// Lets the lesson's delays pass at once.
    void wait_for(const std::string& words) {
        user.until([&] {
            skipped += 100ms;
            return user.shows(words);
        });
    }
};

TEST_F(Lessons, NestingShowsEachLevelAndReturnsTheSum) {
    start("Nesting");
    EXPECT_TRUE(user.shows("Await stack/load_mesh()"));
    EXPECT_TRUE(user.shows("Await stack/nesting()"));
    wait_for("Jobs/Nesting/Loaded 25,000 triangles");
}

TEST_F(Lessons, CancellingTheAwaitedJobFailsItsWaiter) {
    start("Waiting on another job");
    user.click("Load the scene/Cancel");
    wait_for("Waiting on another job/Failed");
    user.click("Waiting on another job/Retry");
    wait_for("Baked 20,000 triangles");
}

TEST_F(Lessons, ResourcesRunFirst) {
    start("Resources before logic");
    wait_for("Ran resources, then logic");
}

TEST_F(Lessons, BothLoopsFindTheSameNames) {
    start("A long loop, sliced");
    wait_for("Jobs/A long loop, sliced/10,000 names with a space");
    start("The same loop, unsliced");
    wait_for("Jobs/The same loop, unsliced/10,000 names with a space");
}

TEST_F(Lessons, TheTimeoutIsCaught) {
    start("A timeout");
    wait_for("Jobs/A timeout/Gave up");
}

TEST_F(Lessons, TheQuestionTakesItsAnswerInDetailsToo) {
    start("A question");
    user.click("Details/Question/Replace");
    wait_for("You chose Replace");
}

TEST_F(Lessons, AWaitersRowSaysWhoHoldsTheSemaphore) {
    start("Taking turns");
    wait_for(R"(Waits for a licence, held by "Cave", "Dock")");
    wait_for("Baked the levels");
}

TEST_F(Lessons, TheChannelPassesEveryValue) {
    start("A channel");
    wait_for("Waits for room in a channel");
    wait_for("The rows add up to 78");
}

TEST_F(Lessons, TheStreamGivesItsLastValue) {
    start("A stream");
    wait_for("Found the keep");
}

TEST_F(Lessons, ACancelledJobWaitsForItsCleanUp) {
    start("Cleaning up");
    user.click("Jobs/Cleaning up/Cancel");
    wait_for("Waits for its clean-up");
    wait_for("Jobs/Cleaning up/Cancelled");
    EXPECT_TRUE(user.shows("Unlocked the scene"));
}

}  // namespace
}  // namespace tw::test
