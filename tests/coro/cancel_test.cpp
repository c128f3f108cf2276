#include "fixture.hpp"

namespace tw::test {
namespace {

using Cancel = RunnerTest;
using Owner = RunnerTest;
using Worker = RunnerTest;

/// Says which thread destroyed it.
struct Tracer {
    std::shared_ptr<void> token;
    explicit Tracer(const Event<std::thread::id>& freed_on)
        : token(nullptr, [freed_on](void*) { freed_on.set(std::this_thread::get_id()); }) {}
};

TEST_F(Cancel, BeforeItsTurnInThisUpdateRunsNoFurtherAndWakesWaiters) {
    AnyJob victim;
    runner.start("waiter", [&]() -> Task<> {
        try {
            co_await victim;
        } catch (const JobCancelled& error) {
            notes.emplace_back(error.what());
        }
    });
    runner.start("killer", [&]() -> Task<> {
        co_await next_frame();
        victim.cancel();
    });
    victim = runner.start("victim", note_every_frame("step"));
    EXPECT_THAT(update(), ElementsAre("step"));
    EXPECT_THAT(update(), ElementsAre("victim was cancelled"));
    EXPECT_EQ(victim.state(), State::cancelled);
}

TEST_F(Cancel, RunsDestructorsInTheUpdateAndNoCatchSeesIt) {
    auto job = runner.start("job", [&]() -> Task<> {
        const auto guard = note_exit("outer");
        try {
            co_await hang("inner");
        } catch (...) {
            notes.emplace_back("caught");
        }
    });
    update();
    job.cancel();
    EXPECT_EQ(job.state(), State::cancelling);
    EXPECT_THAT(notes, IsEmpty());
    EXPECT_THAT(update(), ElementsAre("inner", "outer"));
    EXPECT_EQ(job.state(), State::cancelled);
}

TEST_F(Cancel, LeavesNoTimerBehind) {
    auto job = runner.start("job", delay(1s));
    runner.start("other", Event<>());
    update();
    job.cancel();
    update();
    EXPECT_EQ(last.next, NextUpdate::when_woken);
}

TEST_F(Cancel, FromInsideStopsAtTheNextAwait) {
    auto job = runner.start("job", [&]() -> Task<> {
        (co_await this_job()).cancel();
        notes.emplace_back("same step");
        co_await note("child");
    });
    auto returns = runner.start("returns", []() -> Task<int> {
        (co_await this_job()).cancel();
        co_return 1;
    });
    EXPECT_THAT(update(), ElementsAre("same step"));
    EXPECT_EQ(job.state(), State::cancelled);
    EXPECT_EQ(returns.state(), State::cancelled);
}

TEST_F(Cancel, AllFromInsideAJob) {
    runner.start("before", hang("before"));
    runner.start("killer", [&]() -> Task<> {
        runner.cancel_all();
        co_await next_frame();
    });
    runner.start("after", note("after"));
    EXPECT_THAT(update(), ElementsAre("before"));
    EXPECT_FALSE(last.has_work);
}

TEST_F(Cancel, IsSafeTwiceFromADestructorWhilePausedAndOnDeadHandles) {
    AnyJob job;
    job.cancel();
    job = runner.start("job", [&]() -> Task<> {
        const OnExit guard{[&] { job.cancel(); }};
        co_await hang("gone");
    });
    auto done = runner.start("done", next_frame());
    update();
    job.pause();
    job.cancel();
    job.cancel();
    EXPECT_THAT(update(), ElementsAre("gone"));
    done.cancel();
    EXPECT_EQ(job.state(), State::cancelled);
    EXPECT_EQ(done.state(), State::done);
}

TEST_F(Cancel, DestroysFramesInsideTheBudget) {
    for (int count = 0; count < 5; ++count) {
        runner.start("job", [&]() -> Task<> {
            const OnExit slow{[&] { spend(2ms); }};
            co_await hang("gone");
        });
    }
    update();
    runner.cancel_all();
    EXPECT_EQ(update().size(), 2);
    EXPECT_EQ(last.next, NextUpdate::now);
    EXPECT_EQ(update(0ms).size(), 1);
}

TEST_F(Cancel, KeepsLocalsUntilTheWorkerReturnsAndNeverWaitsForIt) {
    bool stop_seen = false;
    auto job = runner.start("job", [&]() -> Task<> {
        const auto guard = note_exit("locals gone");
        std::vector<int> local(100);
        co_await on_worker([&](const std::stop_token& stop) {
            gate.pass();
            local.back() = 1;
            stop_seen = stop.stop_requested();
        });
        notes.emplace_back("resumed");
    });
    update();
    gate.wait_until_reached();
    job.cancel();
    EXPECT_THAT(update(), IsEmpty());
    EXPECT_EQ(job.state(), State::cancelling);
    gate.open();
    update_until_finished(job);
    EXPECT_THAT(notes, ElementsAre("locals gone"));
    EXPECT_TRUE(stop_seen);
}

TEST_F(Cancel, DoesNotWaitForACallQueuedBehindOtherWork) {
    auto busy = runner.start("busy", on_worker([&] { gate.pass(); }));
    bool ran = false;
    auto queued = runner.start("queued", on_worker([&] { ran = true; }));
    update();
    gate.wait_until_reached();
    EXPECT_EQ(queued.waiting_on(), "a free worker");
    queued.cancel();
    update();
    EXPECT_EQ(queued.state(), State::cancelled);
    gate.open();
    update_until_finished(runner.start("after", on_worker([] {})));
    EXPECT_FALSE(ran);
}

TEST_F(Cancel, FreesUnclaimedResultsAndHeldValuesOnAWorker) {
    const Event<std::thread::id> result_freed;
    const Event<std::thread::id> held_freed;
    auto job = runner.start("job", [&]() -> Task<> {
        const Held<Tracer> held(runner.workers(), Tracer(held_freed));
        co_await on_worker([&] {
            gate.pass();
            return Tracer(result_freed);
        });
    });
    update();
    gate.wait_until_reached();
    job.cancel();
    gate.open();
    auto threads = runner.start("threads", when_all(result_freed, held_freed));
    update_until_finished(threads);
    EXPECT_NE(std::get<0>(threads.result()), std::this_thread::get_id());
    EXPECT_NE(std::get<1>(threads.result()), std::this_thread::get_id());
}

TEST_F(Owner, ADyingScopeCancelsItsJobsWithoutBlocking) {
    AnyJob working;
    {
        Scope scope(runner);
        scope.start("frames", note_every_frame("step"));
        working = scope.start("working", on_worker([&] { gate.pass(); }));
        update();
        gate.wait_until_reached();
    }
    EXPECT_THAT(update(), IsEmpty());
    EXPECT_EQ(working.state(), State::cancelling);
    gate.open();
}

TEST_F(Owner, ADyingRunnerCancelsEverythingAndWaitsForWorkers) {
    AnyJob started_late;
    bool worker_returned = false;
    std::optional<Held<int>> survivor;
    {
        Runner dying;
        survivor.emplace(dying.workers(), 1);
        dying.start("job", [&]() -> Task<> {
            const OnExit guard{[&] { started_late = dying.start("late", note("late")); }};
            co_await on_worker([&](const std::stop_token& stop) {
                const std::stop_callback on_stop(stop, [&] { gate.open(); });
                gate.pass();
                worker_returned = true;
            });
        });
        dying.update(4ms);
        gate.wait_until_reached();
    }
    EXPECT_TRUE(worker_returned);
    EXPECT_EQ(started_late.state(), State::cancelled);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Worker, GivesItsValueOrExceptionBackOnTheRunnersThread) {
    const auto here = std::this_thread::get_id();
    auto job = runner.start("job", [&]() -> Task<> {
        const auto there = co_await on_worker([] { return std::this_thread::get_id(); });
        EXPECT_NE(there, here);
        EXPECT_EQ(std::this_thread::get_id(), here);
        co_await on_worker([] { throw std::runtime_error("disk full"); });
    });
    update_until_finished(job);
    EXPECT_EQ(message_of(job.error()), "disk full");
}

TEST_F(Worker, HighPriorityWorkNeverQueuesBehindABatchEvenARaisedOne) {
    auto batch = runner.start(
        "batch", for_each(std::views::iota(0, 4), 4, [&](int) -> Task<> { co_await on_worker([&] { gate.pass(); }); }));
    batch.set_priority(Priority::high);
    update();
    gate.wait_until_reached();
    auto listing = runner.start({.name = "listing", .priority = Priority::high}, on_worker([] { return 3; }));
    update_until_finished(listing);
    EXPECT_EQ(listing.result(), 3);
    gate.open();
}

TEST_F(Worker, TakesHigherPrioritiesFirst) {
    std::string order;
    runner.start("busy", on_worker([&] { gate.pass(); }));
    update();
    gate.wait_until_reached();
    auto low = runner.start({.priority = Priority::low}, on_worker([&] { order += "low"; }));
    runner.start("normal", on_worker([&] { order += "normal "; }));
    runner.start("raised", on_worker([&] { order += "raised "; })).set_priority(Priority::high);
    update();
    gate.open();
    update_until_finished(low);
    EXPECT_EQ(order, "raised normal low");
}

TEST(ForRange, UsesIdleWorkersAndRethrows) {
    Runner runner({.workers = 3});
    auto job =
        runner.start("job", on_worker([&] {
                         // No index returns until all three have begun, so three threads must take part.
                         std::atomic<int> begun = 0;
                         runner.workers().for_range(3, [&](std::size_t) {
                             for (++begun; begun < 3;) std::this_thread::yield();
                         });
                         std::vector<int> visits(1000);
                         runner.workers().for_range(visits.size(), [&](std::size_t index) { ++visits[index]; });
                         EXPECT_THAT(visits, testing::Each(1));
                         EXPECT_THROW(runner.workers().for_range(9, [](std::size_t) { throw std::length_error(""); }),
                                      std::length_error);
                         return current_root_job();
                     }));
    runner.run();
    EXPECT_EQ(job.result(), job.id());
}

}  // namespace
}  // namespace tw::test
