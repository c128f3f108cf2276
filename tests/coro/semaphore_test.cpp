#include "fixture.hpp"

namespace tw::test {
namespace {

class Permits : public RunnerTest {
protected:
    /// Notes its name once it has the permit, and keeps that until it is cancelled.
    AnyJob hold(const std::string& name, const Semaphore& semaphore, std::uint64_t count = 1) {
        return runner.start(name, [this, name, wait = semaphore.acquire(count)]() mutable -> Task<> {
            const Permit permit = co_await wait;
            notes.push_back(name);
            co_await Event<>();
        });
    }

    Semaphore one{1};
};

TEST_F(Permits, GoToWaitersInTheOrderInWhichTheyCameAndInTheSameUpdate) {
    Permit first;
    runner.start("first", [&]() -> Task<> { first = co_await one.acquire(); });
    const auto take = [&](std::string name, int frames) -> Task<> {
        for (int frame = 0; frame < frames; ++frame) co_await next_frame();
        const Permit permit = co_await one.acquire();
        notes.push_back(name);
    };
    runner.start("late", take("late", 1));
    runner.start("early", take("early", 0));
    update();
    EXPECT_THAT(update(), IsEmpty());
    EXPECT_EQ(last.next, NextUpdate::when_woken);
    const int wakes_before = wakes;
    first.release();
    EXPECT_EQ(wakes, wakes_before + 1);
    EXPECT_THAT(update(), ElementsAre("early", "late"));
}

TEST_F(Permits, ALargeCountIsNotOvertakenAndOneAboveTheTotalTakesAll) {
    const Semaphore ten(10);
    const AnyJob six = hold("six", ten, 6);
    const AnyJob huge = hold("huge", ten, 1000);
    hold("two", ten, 2);
    hold("none", ten, 0);
    EXPECT_THAT(update(), ElementsAre("six", "none"));
    six.cancel();
    EXPECT_THAT(update(), ElementsAre("huge"));
    huge.cancel();
    EXPECT_THAT(update(), ElementsAre("two"));
    EXPECT_THROW(Semaphore(0), std::invalid_argument);
}

TEST_F(Permits, ACancelledWaiterNoLongerBlocksThoseBehindIt) {
    const Semaphore ten(10);
    hold("six", ten, 6);
    const AnyJob five = hold("five", ten, 5);
    hold("four", ten, 4);
    update();
    five.cancel();
    EXPECT_THAT(update(), ElementsAre("four"));
}

TEST_F(Permits, AWaiterThatIsCancelledOrPausedAfterItsTurnCamePassesItOn) {
    Permit first;
    runner.start("first", [&]() -> Task<> { first = co_await one.acquire(); });
    const AnyJob cancelled = hold("cancelled", one);
    const AnyJob paused = hold("paused", one);
    const AnyJob third = hold("third", one);
    hold("fourth", one);
    update();
    first.release();
    paused.pause();
    cancelled.cancel();
    EXPECT_THAT(update(), ElementsAre("third"));

    paused.resume();
    third.cancel();
    EXPECT_THAT(update(), ElementsAre("paused")) << "it kept its place";
}

TEST_F(Permits, AnOfferToAJobThatIsThenPausedGoesToTheNext) {
    Permit first;
    runner.start("first", [&]() -> Task<> { first = co_await one.acquire(); });
    const AnyJob paused = hold("paused", one);
    const AnyJob next = hold("next", one);
    update();
    first.release();
    paused.pause();
    EXPECT_THAT(update(), ElementsAre("next"));
    paused.resume();
    EXPECT_THAT(update(), IsEmpty());
    next.cancel();
    EXPECT_THAT(update(), ElementsAre("paused"));
}

TEST_F(Permits, OfPausedHoldersAreKeptLentOrLetOnePass) {
    const auto admitted = [&](PausedHolders rule) {
        const Semaphore two(2, {.paused_holders = rule});
        const AnyJob holder = hold("holder", two, 2);
        for (int waiter = 0; waiter < 3; ++waiter) hold("waiter", two);
        update();
        holder.pause();
        return update().size();
    };
    EXPECT_EQ(admitted(PausedHolders::keep), 0);
    EXPECT_EQ(admitted(PausedHolders::let_one_pass), 1);
    EXPECT_EQ(admitted(PausedHolders::lend), 2);
}

TEST_F(Permits, WaitersAndPermitsOutliveTheSemaphoreAndTheRunner) {
    std::optional<Semaphore> semaphore(std::in_place, 1);
    const AnyJob first = hold("first", *semaphore);
    hold("second", *semaphore);
    update();
    semaphore.reset();
    first.cancel();
    EXPECT_THAT(update(), ElementsAre("second"));

    Job<Permit> result;
    {
        Runner brief;
        result = brief.start("take", one.acquire());
        brief.run();
    }
    const AnyJob waiter = hold("waiter", one);
    EXPECT_THAT(update(), IsEmpty());
    EXPECT_EQ(waiter.waiting_on(), "a permit, held by a job that has finished");
    result = {};
    EXPECT_THAT(update(), ElementsAre("waiter"));
}

TEST_F(Permits, AWaiterSaysWhoHoldsThem) {
    const Semaphore memory(5, {.name = "memory"});
    runner.start("b", [&]() -> Task<> {
        const Permit permit = co_await with_timeout(memory.acquire(), 1s);
        co_await Event<>();
    });
    update();
    const AnyJob c = hold("c", memory);
    const AnyJob waiter = hold("waiter", memory, 5);
    update();
    c.pause();
    EXPECT_EQ(waiter.state(), State::waiting);
    EXPECT_EQ(waiter.waiting_on(), R"x(memory, held by "b", "c" (paused))x");

    const Semaphore five(5);
    for (const char* name : {"1", "2", "3", "4", "5"}) hold(name, five);
    const AnyJob sixth = hold("6", five);
    update();
    EXPECT_EQ(sixth.waiting_on(), R"(a permit, held by "1", "2", "3" and 2 more)");
}

}  // namespace
}  // namespace tw::test
