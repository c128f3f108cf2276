#include <format>

#include "fixture.hpp"

namespace tw::test {
namespace {

using Seeing = RunnerTest;

Task<> count_by_frames(int total) {
    auto bar = co_await progress(total, "pages");
    for (int done = 0; done < total; ++done) {
        co_await next_frame();
        bar.advance();
    }
}

TEST_F(Seeing, ListsJobsAsATreeWithStatesAndWaits) {
    auto group = runner.start("group", when_all(delay(2s), Event<>()));
    auto joiner = runner.start("joiner", group);
    runner.start("ends", next_frame());
    auto frames = runner.start("frames", note_every_frame("step"));
    EXPECT_EQ(frames.state(), State::queued);
    update();
    update();
    EXPECT_TRUE(runner.jobs() == (std::vector<AnyJob>{group, joiner, frames}));
    EXPECT_EQ(group.state(), State::waiting);
    EXPECT_EQ(group.waiting_on(), "2 children");
    EXPECT_EQ(group.children().at(0).waiting_on(), "a delay of 2000 ms");
    EXPECT_EQ(group.children().at(1).waiting_on(), "an event");
    EXPECT_EQ(joiner.waiting_on(), "the job \"group\"");
    EXPECT_EQ(frames.state(), State::running);
    EXPECT_EQ(frames.waiting_on(), "the next frame");
}

TEST_F(Seeing, AJobRunsWhileAWorkerWorksForItsChild) {
    auto job = runner.start("job", when_all(on_worker([&] { gate.pass(); })));
    update();
    gate.wait_until_reached();
    EXPECT_EQ(job.state(), State::running);
    EXPECT_EQ(job.children().at(0).waiting_on(), "a worker");
    gate.open();
}

constexpr int inner_line = __LINE__ + 2;
Task<> inner(const std::vector<int>& /*unused*/) {
    co_await with_timeout(Event<>(), 1h);
    co_return;
}

TEST_F(Seeing, TheAwaitStackHasFunctionFileAndLine) {
    const int outer_line = __LINE__ + 1;
    auto job = runner.start("job", []() -> Task<> { co_await inner({}); });
    update();
    const auto stack = job.await_stack();
    ASSERT_EQ(stack.size(), 2);
    EXPECT_EQ(stack[0].function(), "inner");
    EXPECT_EQ(stack[0].place(), std::format("seeing_test.cpp:{}", inner_line));
    EXPECT_EQ(stack[1].function(), "lambda in TestBody");
    EXPECT_EQ(stack[1].location.line(), outer_line);
}

TEST_F(Seeing, BusyAndWallTimeAndLongestStep) {
    auto job = runner.start("job", [&]() -> Task<> {
        spend(1ms);
        co_await delay(1s);
        spend(2ms);
        co_await when_all(note("child", 500us));
    });
    spend(1h);
    update();
    spend(1s);
    update();
    spend(1h);
    EXPECT_EQ(job.busy_time(), 3500us);
    EXPECT_EQ(job.wall_time(), 1s + 3500us);
    EXPECT_EQ(job.longest_step(), 2ms);
    EXPECT_FALSE(job.overrun());
}

TEST_F(Seeing, AnOverrunIsBlamedOnTheAwaitPointsAroundIt) {
    const int line = __LINE__;
    auto job = runner.start("job", [&]() -> Task<> {
        co_await next_frame();
        co_await slice();
        spend(31ms);
        co_await slice();
    });
    auto innocent = runner.start("innocent", note_every_frame("step"));
    update();
    update();
    update();
    EXPECT_EQ(job.overrun()->describe(),
              std::format("ran 31 ms between seeing_test.cpp:{} and :{}", line + 3, line + 5));
    EXPECT_FALSE(innocent.overrun());
}

TEST_F(Seeing, AChildsOverrunShowsOnItsRootAndNamesNoLineOfTheRunner) {
    auto job = runner.start("job", for_each(std::views::iota(0, 1), 1, [&](int) -> Task<> { co_return spend(9ms); }));
    update();
    EXPECT_EQ(job.longest_step(), 9ms);
    EXPECT_THAT(job.overrun()->describe(), has_the_form("ran 9 ms between seeing_test.cpp:N and :N"));
}

TEST_F(Seeing, TimeLeftStandsStillWhileAJobOrItsChildAsks) {
    const auto half_then = [&](Task<> rest) -> Task<> {
        const Bar bar = co_await progress(2);
        co_await delay(10s);
        bar.advance();
        co_await rest;
        co_await Event<>();
    };
    const auto asking = []() -> Task<> {
        const std::vector<std::string> choices{"Yes"};
        co_await ask("Go on?", choices);
    };
    const AnyJob job = runner.start("job", half_then(asking()));
    const AnyJob parent = runner.start("parent", half_then(for_each(std::array{1}, 1, [&](int) { return asking(); })));
    update();
    spend(10s);
    update();
    spend(1min);
    job.pause();
    spend(1min);
    job.resume();
    EXPECT_EQ(job.time_left(), 10s);
    EXPECT_EQ(parent.time_left(), 10s);
    job.answer(0);
    parent.children().front().cancel();
    spend(1s);
    EXPECT_EQ(job.time_left(), 11s);
    EXPECT_EQ(parent.time_left(), 11s);
}

TEST_F(Seeing, NoJobIsChargedForTheEndOfTheJobBeforeIt) {
    struct SlowObserver : Observer {
        TimePoint* time = nullptr;
        void on_finish(const AnyJob& /*job*/) override { *time += 10ms; }
    } observer;
    observer.time = &time;
    Runner slow({.report_failure = [&](const JobView&) { spend(20ms); }, .clock = [&] { return time; }});
    const auto busy_time_of_the_next = [&] {
        auto next = slow.start("next", note("next"));
        slow.update(1h);
        EXPECT_EQ(next.state(), State::done);
        return next.busy_time();
    };

    slow.start("unclaimed result", [&]() -> Task<std::shared_ptr<void>> {
        co_return std::shared_ptr<void>(nullptr, [&](void*) { spend(25ms); });
    });
    EXPECT_EQ(busy_time_of_the_next(), 0ms);

    slow.start("reported", until([]() -> bool { throw std::runtime_error("bad"); }));
    EXPECT_EQ(busy_time_of_the_next(), 0ms);

    slow.add_observer(observer);
    slow.start("cancelled", next_frame()).cancel();
    EXPECT_EQ(busy_time_of_the_next(), 0ms);
}

TEST_F(Seeing, AnOverrunInTheLastStretchIsBlamedUpToTheClosingBraceWhicheverWayItReturns) {
    for (const int way : {0, 1, 2}) {
        const int line = __LINE__;
        auto job = runner.start("job", [&]() -> Task<> {
            co_await slice();
            spend(31ms);
            if (way == 0) co_return;
            if (way == 1) co_return;
        });
        update();
        EXPECT_EQ(job.overrun()->from.location.line(), line + 2);
#ifndef __clang__
        EXPECT_EQ(job.overrun()->to.location.line(), line + 6);
#endif
    }
}

TEST_F(Seeing, ASlicerThatFillsTheBudgetIsNotBlamed) {
    auto job = runner.start("job", [&]() -> Task<> {
        for (;; co_await slice()) spend(300us);
    });
    update();
    update();
    EXPECT_GT(job.longest_step(), 4ms);
    EXPECT_FALSE(job.overrun());
}

TEST_F(Seeing, TimeLeftFollowsThePaceAndIgnoresPausedTime) {
    auto job = runner.start("job", count_by_frames(4));
    update();
    EXPECT_FALSE(job.time_left());
    spend(10s);
    update();
    EXPECT_EQ(job.progress()->done, 1);
    EXPECT_EQ(job.progress()->units, "pages");
    EXPECT_EQ(job.time_left(), 30s);
    job.pause();
    spend(1h);
    EXPECT_EQ(job.time_left(), 30s);
    job.resume();
    EXPECT_EQ(job.time_left(), 30s);
}

TEST_F(Seeing, ProgressNestsByWeightAndSurvivesACancel) {
    auto job = runner.start("job", []() -> Task<> {
        auto bar = co_await progress(100, "%");
        {
            const auto part = bar.part(20);
            co_await count_by_frames(2);
        }
        const auto part = bar.part(80);
        co_await when_all(count_by_frames(1), count_by_frames(4));
    });
    std::vector<double> percent;
    for (int round = 0; round < 5; ++round) {
        update();
        percent.push_back(job.progress()->fraction * 100);
    }
    EXPECT_THAT(percent, testing::Pointwise(testing::DoubleEq(), {0.0, 10.0, 20.0, 70.0, 80.0}));
    job.cancel();
    update();
    EXPECT_EQ(job.progress()->done, 20);
}

TEST_F(Seeing, AWorkerMayAdvanceABar) {
    auto job = runner.start("job", [&]() -> Task<> {
        auto bar = co_await progress(10, "rows");
        co_await on_worker([&] {
            bar.advance(3);
            gate.pass();
        });
    });
    update();
    gate.wait_until_reached();
    EXPECT_EQ(job.progress()->done, 3);
    gate.open();
}

TEST_F(Seeing, AnObserverHearsAJobsWholeLife) {
    struct Listener : Observer {
        std::string heard;
        void on_start(const AnyJob& /*job*/) override { heard += "start "; }
        void on_step(const AnyJob& /*job*/, TimeSpan /*span*/) override { heard += "step "; }
        void on_overrun(const AnyJob& /*job*/, const Overrun& /*overrun*/) override { heard += "overrun "; }
        void on_work(const AnyJob& /*job*/, std::size_t /*worker*/, TimeSpan /*span*/) override { heard += "work "; }
        void on_finish(const AnyJob& job) override { heard += to_string(job.state()); }
    } listener;
    runner.add_observer(listener);
    update_until_finished(runner.start("job", [&]() -> Task<> {
        co_await on_worker([] {});
        spend(5ms);
    }));
    runner.remove_observer(listener);
    EXPECT_EQ(listener.heard, "start step work overrun step done");
}

}  // namespace
}  // namespace tw::test
