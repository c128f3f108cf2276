#include "fixture.hpp"

namespace tw::test {
namespace {

class Order : public RunnerTest {
protected:
    Task<> slice_for_ever(int& count, Duration cost) {
        for (;;) {
            ++count;
            spend(cost);
            co_await slice();
        }
    }
};
using Budget = Order;
using Waits = RunnerTest;
using Idle = RunnerTest;

TEST_F(Order, ResourcesThenLogicThenSlicers) {
    runner.start("slicer", [&]() -> Task<> {
        spend(1ms);
        co_await slice();
        co_await note("slicer");
    });
    runner.start("logic", note("logic"));
    runner.start({.name = "load", .phase = Phase::resources}, note("load"));
    EXPECT_THAT(update(), ElementsAre("load", "logic", "slicer"));
}

TEST_F(Order, IsStartOrderWhateverHasEnded) {
    auto a = runner.start("A", note_every_frame("A"));
    runner.start("B", note_every_frame("B"));
    runner.start("C", note_every_frame("C"));
    update();
    a.cancel();
    update();
    runner.start("D", note_every_frame("D"));
    EXPECT_THAT(update(), ElementsAre("B", "C", "D"));
}

TEST_F(Order, IsStartOrderHoweverJobsWereWoken) {
    std::vector<std::string> expected;
    for (int index = 0; index < 200; ++index) {
        expected.push_back(std::to_string(index));
        runner.start("job", [this, index]() -> Task<> {
            co_await delay(1ms * (index * 37 % 101));
            co_await note(std::to_string(index));
        });
    }
    update();
    spend(1s);
    EXPECT_EQ(update(), expected);
}

TEST_F(Order, EveryDueResourceStepRunsOverBudget) {
    for (const char* name : {"a", "b", "c"}) runner.start({.phase = Phase::resources}, note(name, 3ms));
    runner.start("logic", note("first logic"));
    runner.start("logic", note("second logic"));
    EXPECT_THAT(update(), ElementsAre("a", "b", "c", "first logic"));
}

TEST_F(Budget, ACutPassContinuesWhereItStopped) {
    for (const char* name : {"A", "B", "C"}) runner.start(name, note_every_frame(name, 2ms));
    EXPECT_THAT(update(), ElementsAre("A", "B"));
    EXPECT_EQ(last.next, NextUpdate::now);
    EXPECT_THAT(update(), ElementsAre("C", "A"));
    EXPECT_THAT(update(1s), ElementsAre("B", "C", "A"));
    EXPECT_THAT(update(1s), ElementsAre("A", "B", "C"));
}

TEST_F(Budget, AWaiterThatDoesNotFitContinuesInTheNextUpdate) {
    Job<> target;
    runner.start("waiter", [&]() -> Task<> {
        co_await target;
        co_await note("waiter");
    });
    target = runner.start("target", note("target", 5ms));
    EXPECT_THAT(update(), ElementsAre("target"));
    EXPECT_THAT(update(), ElementsAre("waiter"));
}

TEST_F(Budget, SlicersSplitItByPriority) {
    int high = 0;
    int normal = 0;
    int low = 0;
    runner.start({.priority = Priority::low}, slice_for_ever(low, 10us));
    runner.start({.priority = Priority::high}, slice_for_ever(high, 10us));
    runner.start({.priority = Priority::normal}, slice_for_ever(normal, 10us));
    update();
    high = normal = low = 0;
    update(7ms);
    EXPECT_THAT((std::vector{high, normal, low}), ElementsAre(400, 200, 100));
}

TEST_F(Budget, FiftySlicersTogetherTakeOneBudgetAndAllAdvance) {
    std::vector<int> counts(50);
    for (int& count : counts) runner.start("slicer", slice_for_ever(count, 10us));
    update();
    update();
    std::ranges::fill(counts, 0);
    update();
    EXPECT_EQ(last.used, 4ms);
    EXPECT_THAT(counts, testing::Each(8));
}

TEST_F(Budget, SlicersTooCoarseToShareAnUpdateRotate) {
    std::vector<int> counts(3);
    for (int& count : counts) runner.start("slicer", slice_for_ever(count, 5ms));
    for (int round = 0; round < 3; ++round) update();
    std::ranges::fill(counts, 0);
    for (int round = 0; round < 6; ++round) update();
    EXPECT_THAT(counts, ElementsAre(2, 2, 2));
}

TEST_F(Budget, OutsideItsTurnASliceLastsATenthOfAMillisecond) {
    int count = 0;
    runner.start("slicer", slice_for_ever(count, 10us));
    runner.start("logic", [&]() -> Task<> { co_await note(std::to_string(count)); });
    EXPECT_THAT(update(), ElementsAre("10"));
}

TEST_F(Budget, OneLogicStepAndOneSlicerRunWithNone) {
    int count = 0;
    runner.start("slicer", slice_for_ever(count, 1ms));
    update();
    runner.start("A", note_every_frame("A"));
    runner.start("B", note_every_frame("B"));
    count = 0;
    EXPECT_THAT(update(0ms), ElementsAre("A"));
    EXPECT_THAT(update(0ms), ElementsAre("B"));
    EXPECT_EQ(count, 2);
}

TEST_F(Budget, AnEndlessGroupStarvesNobody) {
    runner.start("churn", for_each(std::views::iota(0), 2, [&](int) -> Task<> { co_return spend(1ms); }));
    runner.start("other", note_every_frame("other"));
    std::size_t steps = 0;
    for (int round = 0; round < 5; ++round) steps += update().size();
    EXPECT_EQ(steps, 5);
}

TEST_F(Waits, ADelayEndsAfterItsTimeNotAfterAFrame) {
    auto job = runner.start("job", value_after(1s, 1));
    update();
    spend(999ms);
    update();
    EXPECT_EQ(job.state(), State::waiting);
    spend(1ms);
    update();
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Waits, ADelayTakesAnyDurationWithoutOverflow) {
    auto never = runner.start("never", delay(std::chrono::hours::max()));
    auto soon = runner.start("soon", delay(0.5s));
    update();
    spend(500ms);
    update();
    EXPECT_EQ(never.state(), State::waiting);
    EXPECT_EQ(soon.state(), State::done);
}

TEST(RealClock, ADelayNeverEndsEarly) {
    Runner runner;
    auto job = runner.start("job", []() -> Task<Duration> {
        const auto start = std::chrono::steady_clock::now();
        for (int count = 0; count < 5; ++count) co_await delay(3ms);
        co_return std::chrono::steady_clock::now() - start;
    });
    runner.run();
    EXPECT_GE(job.result(), 15ms);
}

TEST_F(Waits, AnEventSetOnAnotherThreadWakesEveryWaiterWithItsFirstValue) {
    const Event<std::string> event;
    const auto waiter = [&]() -> Task<> { co_await note(co_await event); };
    runner.start("a", waiter);
    runner.start("b", waiter);
    update();
    EXPECT_EQ(last.next, NextUpdate::when_woken);
    wakes = 0;
    std::thread([event] { event.set("first"); }).join();
    EXPECT_FALSE(event.set("second"));
    EXPECT_EQ(wakes, 1);
    runner.start("late", waiter);
    EXPECT_THAT(update(), ElementsAre("first", "first", "first"));
}

TEST(Events, MayBeSetWhileTheirRunnerDies) {
    for (int round = 0; round < 200; ++round) {
        const Event<> event;
        std::jthread setter;
        Runner runner;
        auto job = runner.start("waiter", event);
        runner.update(1h);
        EXPECT_EQ(job.state(), State::waiting);
        setter = std::jthread([event] { event.set(); });
    }
}

TEST_F(Waits, UntilLooksOncePerUpdate) {
    int looks = 0;
    auto job = runner.start("job", until([&] { return ++looks == 3; }));
    update();
    update();
    EXPECT_EQ(looks, 2);
    EXPECT_EQ(job.state(), State::waiting);
    update();
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Waits, WaitTakesAnythingWithIsDone) {
    struct Download {
        bool complete = false;
        [[nodiscard]] bool is_done() const { return complete; }
    } download;
    auto job = runner.start("job", wait(download));
    auto temporary = runner.start("temporary", wait(Download{true}));
    update();
    EXPECT_EQ(job.state(), State::waiting);
    EXPECT_EQ(temporary.state(), State::done);
    download.complete = true;
    update();
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Idle, SaysWhenTheNextUpdateIsNeeded) {
    update();
    EXPECT_FALSE(last.has_work);

    runner.start("event", Event<>());
    update();
    EXPECT_TRUE(last.has_work);
    EXPECT_EQ(last.next, NextUpdate::when_woken);

    runner.start("delay", delay(2s));
    update();
    EXPECT_EQ(last.next, NextUpdate::at_time);
    EXPECT_EQ(last.time, time + 2s);

    runner.start("frames", note_every_frame("frame"));
    update();
    EXPECT_EQ(last.next, NextUpdate::next_frame);

    runner.start("slicer", [&]() -> Task<> {
        for (;; co_await slice()) spend(1ms);
    });
    update();
    EXPECT_EQ(last.next, NextUpdate::now);
}

TEST_F(Idle, AStartWakesAHostThatPassedOverAWakeWhileItHadNoWork) {
    runner.workers().dispose(std::shared_ptr<void>(nullptr, [this](void*) { gate.pass(); }));
    auto queued = runner.start("queued", on_worker([] {}));
    update();
    queued.cancel();
    update();
    EXPECT_FALSE(last.has_work);
    wakes = 0;
    gate.open();
    while (wakes == 0) std::this_thread::yield();  // The worker hands the withdrawn call back.
    runner.start("next", next_frame());
    EXPECT_EQ(wakes, 2);
}

TEST_F(Idle, ACommandBetweenUpdatesWakesTheHostOnce) {
    auto job = runner.start("a", hang("a"));
    runner.start("b", hang("b"));
    EXPECT_EQ(wakes, 1);
    update();
    job.cancel();
    EXPECT_EQ(wakes, 2);
}

}  // namespace
}  // namespace tw::test
