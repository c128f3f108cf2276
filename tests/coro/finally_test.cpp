#include "fixture.hpp"

namespace tw::test {
namespace {

class CleanUps : public RunnerTest {
protected:
    Task<> clean_slowly(std::string name = "clean") {
        notes.push_back(name + " begins");
        co_await next_frame();
        notes.push_back(name + " ends");
    }

    static Task<> fail(std::string message) {
        throw std::runtime_error(message);
        co_return;
    }
};

TEST_F(CleanUps, RunAfterAReturnInTheSameUpdateAndKeepTheValue) {
    const auto make = []() -> Task<std::unique_ptr<int>> { co_return std::make_unique<int>(5); };
    const auto job = runner.start("job", [&] { return finally(make, note("clean")); });
    EXPECT_THAT(update(), ElementsAre("clean"));
    EXPECT_EQ(*job.result(), 5);
}

TEST_F(CleanUps, RunAfterAThrowWhichKeepsItsAwaitStack) {
    runner.start("job", finally(fail("bad"), note("clean")));
    EXPECT_THAT(update(), ElementsAre("clean"));
    EXPECT_THAT(failures, ElementsAre(has_the_form("job failed: bad\n    in fail at finally_test.cpp:N")));
}

TEST_F(CleanUps, RunAfterACancelInnermostFirstBetweenTheFramesAroundThem) {
    const AnyJob job = runner.start("job", [&]() -> Task<> {
        const auto guard = note_exit("caller gone");
        co_await finally(finally(hang("body gone"), clean_slowly("inner")), clean_slowly("outer"));
        notes.emplace_back("carried on");
    });
    update();
    job.cancel();
    EXPECT_THAT(update(), ElementsAre("body gone", "inner begins"));
    EXPECT_EQ(job.state(), State::cancelling);
    EXPECT_EQ(job.waiting_on(), "its clean-up");
    EXPECT_THAT(update(), ElementsAre("inner ends", "outer begins"));
    EXPECT_THAT(update(), ElementsAre("outer ends", "caller gone"));
    EXPECT_EQ(job.state(), State::cancelled);
}

TEST_F(CleanUps, AreNotStoppedByACancelOfTheJobOrOfThemselves) {
    const AnyJob job = runner.start("job", finally(note("body"), clean_slowly()));
    EXPECT_THAT(update(), ElementsAre("body", "clean begins"));
    EXPECT_EQ(job.state(), State::running);
    job.children().front().cancel();
    EXPECT_EQ(job.state(), State::cancelling);
    job.cancel();
    runner.cancel_all();
    EXPECT_THAT(update(), ElementsAre("clean ends"));
    EXPECT_EQ(job.state(), State::cancelled);
}

TEST_F(CleanUps, RunInAJobThatHasJustCancelledItselfButNotInOneThatNeverBegan) {
    runner.start("never", finally(note("never"), note("never"))).cancel();
    runner.start("job", [&]() -> Task<> {
        (co_await this_job()).cancel();
        co_await finally(note("body"), note("clean"));
    });
    EXPECT_THAT(update(), ElementsAre("clean"));
}

TEST_F(CleanUps, ArePausedWithTheirJobUntilItIsCancelled) {
    const AnyJob job = runner.start("job", finally(finally(note("body"), clean_slowly()), note("outer")));
    update();
    job.pause();
    EXPECT_THAT(update(), IsEmpty());
    job.cancel();
    job.pause();
    EXPECT_THAT(update(), ElementsAre("clean ends", "outer"));
}

TEST_F(CleanUps, WaitForTheBodysWorkerAndMayUseWorkersAndGroups) {
    const auto clean = [&]() -> Task<> {
        const auto is_stopped = [](const std::stop_token& stop) { return stop.stop_requested(); };
        const auto [stopped, nothing] = co_await when_all(on_worker(is_stopped), note("part"));
        notes.emplace_back(stopped ? "stopped" : "not stopped");
    };
    const AnyJob job = runner.start("job", finally(on_worker([&] { gate.pass(); }), clean));
    update();
    gate.wait_until_reached();
    job.cancel();
    EXPECT_THAT(update(), IsEmpty());
    gate.open();
    update_until_finished(job);
    EXPECT_THAT(notes, ElementsAre("part", "not stopped"));
}

TEST_F(CleanUps, OfAChildEndBeforeItsGroupDoes) {
    const AnyJob job = runner.start("job", with_timeout(finally(Event<>(), clean_slowly()), 1s));
    update();
    spend(1s);
    EXPECT_THAT(update(), ElementsAre("clean begins"));
    EXPECT_FALSE(job.is_finished());
    update();
    EXPECT_THROW(std::rethrow_exception(job.error()), Timeout);
}

TEST_F(CleanUps, ThatThrowFailTheJobOrElseWarn) {
    runner.start("returned", finally(note("body"), fail("locked")));
    runner.start("threw", finally(fail("bad"), fail("locked")));
    const AnyJob cancelled = runner.start("cancelled", finally(Event<>(), fail("locked")));
    update();
    cancelled.cancel();
    update();
    EXPECT_THAT(failures, ElementsAre(has_the_form("returned failed: locked\n    in fail at finally_test.cpp:N"),
                                      HasSubstr("threw failed: bad")));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("In \"threw\": Clean-up failed: locked"),
                                      HasSubstr("In \"cancelled\": Clean-up failed: locked")));
    EXPECT_EQ(cancelled.state(), State::cancelled);
}

TEST_F(CleanUps, AreWaitedForByADyingRunnerAndTakeTheSafeAnswer) {
    {
        Runner brief;
        brief.start("job", finally(Event<>(), [&]() -> Task<> {
                        const std::vector<std::string> choices{"Yes", "No"};
                        notes.push_back(choices[co_await ask("Keep it?", choices, 1)]);
                        co_await clean_slowly();
                    }));
        brief.update(4ms);
    }
    EXPECT_THAT(notes, ElementsAre("No", "clean begins", "clean ends"));
}

TEST_F(CleanUps, AreCutOffWithAWarningWhenTimeIsUpAndOuterOnesStillGetAStep) {
    const AnyJob job = runner.start("Edit", finally(finally(Event<>(), hang("cut")), note("outer")));
    update();
    EXPECT_TRUE(runner.shut_down(5ms));
    EXPECT_THAT(notes, ElementsAre("cut", "outer"));
    EXPECT_THAT(warnings, ElementsAre(has_the_form("The clean-up of \"Edit\" was cut off while it waited for an event, "
                                                   "at fixture.hpp:N")));
    EXPECT_EQ(job.state(), State::cancelled);
}

TEST_F(CleanUps, ShuttingDownSaysWhenAWorkerHoldsAJobBack) {
    const AnyJob job = runner.start("job", finally(on_worker([&] { gate.pass(); }), note("clean")));
    update();
    gate.wait_until_reached();
    EXPECT_FALSE(runner.shut_down(0s));
    gate.open();
    while (!runner.shut_down()) std::this_thread::yield();
    EXPECT_THAT(notes, ElementsAre("clean"));
    EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace tw::test
