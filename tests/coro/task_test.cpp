#include <pthread.h>

#include "fixture.hpp"

namespace tw::test {
namespace {

using Tasks = RunnerTest;
using Nesting = RunnerTest;
using Start = RunnerTest;
using Join = RunnerTest;
using Errors = RunnerTest;

static_assert(!std::is_copy_constructible_v<Task<int>> && std::is_nothrow_move_constructible_v<Task<int>>);
static_assert(!detail::Awaitable<std::suspend_always>);

Task<int> constant(int value) { co_return value; }

TEST_F(Tasks, DoNothingUntilStarted) {
    {
        const Task<> dropped = note("ran");
    }
    EXPECT_THAT(update(), IsEmpty());
}

TEST_F(Tasks, ACallableIsKeptAliveUntilItsJobEnds) {
    auto text = std::make_shared<std::string>("captured");
    const std::weak_ptr<std::string> watch = text;
    auto job = runner.start("job", [text = std::move(text)]() -> Task<std::string> {
        co_await next_frame();
        co_return *text;
    });
    update();
    update();
    EXPECT_EQ(job.result(), "captured");
    EXPECT_TRUE(watch.expired());
}

TEST_F(Tasks, AnEmptyOneCountsAsFinished) {
    EXPECT_EQ(runner.start("empty", Task<>()).state(), State::done);
    EXPECT_THROW(runner.start("no value", Task<int>()).result(), std::logic_error);
    runner.start("awaits", [&]() -> Task<> {
        co_await Task<>();
        co_await note("after");
    });
    EXPECT_THAT(update(), ElementsAre("after"));
}

TEST_F(Nesting, RunsDepthFirstAndCostsNoFrame) {
    auto job = runner.start("parent", [&]() -> Task<std::unique_ptr<int>> {
        co_await note("child");
        const int sum = co_await constant(2) + co_await constant(3);
        co_await note("parent");
        co_return std::make_unique<int>(sum);
    });
    runner.start("other", note("other"));
    EXPECT_THAT(update(), ElementsAre("child", "parent", "other"));
    EXPECT_EQ(*job.result(), 5);
}

void on_small_stack(std::function<void()> body) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    const auto entry = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, entry, &body), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST(SmallStack, TakesAMillionAwaitsThatReturnAtOnce) {
    on_small_stack([] {
        Runner runner;
        auto job = runner.start("sum", []() -> Task<int> {
            int sum = 0;
            for (int count = 0; count < 1'000'000; ++count) sum += co_await constant(1);
            co_return sum;
        });
        runner.run();
        EXPECT_EQ(job.result(), 1'000'000);
    });
}

Task<int> descend(int depth, int& next_to_die) {
    const OnExit guard{[&] { next_to_die += next_to_die == depth ? 1 : 0; }};
    if (depth > 0) co_return 1 + co_await descend(depth - 1, next_to_die);
    co_await next_frame();
    co_return 0;
}

TEST(SmallStack, TakesNesting100000DeepRunAndCancelledInnermostFirst) {
    on_small_stack([] {
        Runner runner;
        int ran = 0;
        int cancelled = 0;
        auto job = runner.start("run", descend(100'000, ran));
        auto victim = runner.start("cancel", descend(100'000, cancelled));
        runner.update(1h);
        victim.cancel();
        runner.run();
        EXPECT_EQ(job.result(), 100'000);
        EXPECT_EQ(ran, 100'001);
        EXPECT_EQ(cancelled, 100'001);
    });
}

Task<> nest_groups(int depth) {
    if (depth > 0) co_await when_all(nest_groups(depth - 1));
    co_await Event<>();
}

TEST(SmallStack, TakesGroupsNestedDeep) {
    on_small_stack([] {
        Runner runner;
        auto job = runner.start("groups", nest_groups(20'000));
        runner.update(1h);
        job.pause();
        job.resume();
        EXPECT_EQ(job.progress()->total, 1);
        job.cancel();
        runner.run();
        EXPECT_EQ(job.state(), State::cancelled);
    });
}

TEST_F(Start, InsideAnUpdateFirstStepsInTheNextAndKeepsHasWork) {
    runner.start("first", [&]() -> Task<> {
        runner.start({.name = "second", .phase = Phase::resources}, note("second"));
        runner.start("third", note("third"));
        co_return;
    });
    EXPECT_THAT(update(), IsEmpty());
    EXPECT_TRUE(last.has_work);
    EXPECT_EQ(last.next, NextUpdate::now);
    EXPECT_THAT(update(), ElementsAre("second", "third"));
    EXPECT_FALSE(last.has_work);
}

TEST_F(Start, AHundredJobsEachStepOncePerUpdate) {
    for (int count = 0; count < 100; ++count) runner.start("job", note_every_frame("step"));
    EXPECT_EQ(update().size(), 100);
    EXPECT_EQ(update().size(), 100);
}

TEST_F(Join, WaitersShareOneResultInTheUpdateInWhichItEnds) {
    Job<int> target;
    std::vector<const int*> seen;
    const auto waiter = [&]() -> Task<> { seen.push_back(&co_await target); };
    runner.start("earlier", waiter);
    target = runner.start("target", value_after(1s, 7));
    runner.start("later", waiter);
    update();
    spend(1s);
    update();
    EXPECT_THAT(seen, ElementsAre(&target.result(), &target.result()));
    EXPECT_EQ(target.result(), 7);
}

TEST_F(Join, NeverStepsTheJobTwice) {
    runner.start("waiter", [&]() -> Task<> { co_await runner.start("target", note_every_frame("step")); });
    update();
    EXPECT_THAT(update(), ElementsAre("step"));
    EXPECT_THAT(update(), ElementsAre("step"));
}

TEST_F(Join, ATemporaryHandleGivesAResultThatCannotDangle) {
    auto job = runner.start("waiter", [&]() -> Task<int> {
        const auto& value = co_await runner.start("target", constant(4));
        co_await next_frame();
        co_return value;
    });
    update_until_finished(job);
    EXPECT_EQ(job.result(), 4);
}

TEST_F(Join, AResultThatCannotBeCopiedIsAwaitedOnlyThroughANamedHandle) {
    using Unique = std::unique_ptr<int>;
    static_assert(!detail::Awaitable<Job<Unique>> && !detail::Awaitable<Event<Unique>>);
    auto job = runner.start("waiter", [&]() -> Task<int> {
        const Event<Unique> event;
        event.set(std::make_unique<int>(3));
        const auto target = runner.start("target", []() -> Task<Unique> { co_return std::make_unique<int>(4); });
        const Unique& first = co_await event;
        const Unique& second = co_await target;
        co_return (*first) * (*second);
    });
    update_until_finished(job);
    EXPECT_EQ(job.result(), 12);
}

TEST_F(Join, AJobWith50000WaitersJoins50000Others) {
    const std::vector<Event<>> arrivals(50'000);
    std::vector<Job<>> loads;
    loads.reserve(arrivals.size());
    for (const Event<>& arrival : arrivals) loads.push_back(runner.start("load", arrival));
    auto all = runner.start("all", [&]() -> Task<> {
        for (const Job<>& load : loads) co_await load;
    });
    for (std::size_t count = 0; count < arrivals.size(); ++count) runner.start("waiter", all);
    for (const Event<>& arrival : arrivals) {
        update();
        arrival.set();
    }
    update();
    EXPECT_EQ(all.state(), State::done);
    EXPECT_FALSE(last.has_work);
}

TEST_F(Join, ThrowsIfTheJobFailedOrWasCancelled) {
    auto fails = runner.start("fails", throw_after(0s, "no disk"));
    auto cancelled = runner.start("victim", note("never"));
    auto first = runner.start("first", [&]() -> Task<> { co_await fails; });
    auto second = runner.start("second", [&]() -> Task<> { co_await cancelled; });
    cancelled.cancel();
    update_until_finished(first);
    EXPECT_THROW(std::rethrow_exception(first.error()), JobFailed);
    EXPECT_EQ(message_of(first.error()), "fails failed: no disk");
    EXPECT_THROW(std::rethrow_exception(second.error()), JobCancelled);
}

TEST_F(Join, CancellingAWaiterLeavesTheJobRunning) {
    auto target = runner.start("target", value_after(1s, 1));
    auto waiter = runner.start("waiter", [&]() -> Task<> { co_await target; });
    update();
    waiter.cancel();
    update();
    spend(1s);
    update();
    EXPECT_EQ(waiter.state(), State::cancelled);
    EXPECT_EQ(target.state(), State::done);
}

TEST_F(Join, ACycleThrowsAlsoThroughAGroup) {
    AnyJob a;
    AnyJob b;
    a = runner.start("a", [&]() -> Task<> { co_await when_all(b); });
    b = runner.start("b", [&]() -> Task<> { co_await a; });
    auto self = runner.start("self", []() -> Task<> { co_await (co_await this_job()); });
    update();
    EXPECT_THROW(std::rethrow_exception(a.error()), JoinCycle);
    EXPECT_THROW(std::rethrow_exception(self.error()), JoinCycle);
    EXPECT_FALSE(last.has_work);
}

TEST_F(Join, WorksAcrossRunners) {
    Runner other;
    auto target = other.start("target", constant(3));
    auto waiter = runner.start("waiter", [&]() -> Task<int> { co_return co_await target; });
    update();
    wakes = 0;
    other.run();
    EXPECT_EQ(wakes, 1);
    update();
    EXPECT_EQ(waiter.result(), 3);
}

Task<> decode() {
    throw std::runtime_error("bad header");
    co_return;
}

Task<> import(std::vector<std::string>& notes) {
    co_await decode();
    notes.emplace_back("carried on");
}

TEST_F(Errors, FailThatJobAloneAndAreReportedWithTheAwaitStack) {
    auto job = runner.start("Import", import(notes));
    runner.start("other", note("other"));
    EXPECT_THAT(update(), ElementsAre("other"));
    EXPECT_EQ(job.state(), State::failed);
    EXPECT_THAT(failures, ElementsAre(has_the_form("Import failed: bad header\n"
                                                   "    in decode at task_test.cpp:N\n"
                                                   "    in import at task_test.cpp:N")));
}

TEST_F(Errors, CanBeCaughtByTheParent) {
    auto job = runner.start("job", [&]() -> Task<int> {
        try {
            co_await decode();
        } catch (const std::runtime_error& error) {
            notes.emplace_back(error.what());
        }
        co_return co_await constant(1);
    });
    EXPECT_THAT(update(), ElementsAre("bad header"));
    EXPECT_EQ(job.result(), 1);
    EXPECT_EQ(job.error(), nullptr);
}

TEST_F(Errors, AReportThatThrowsCostsNoJobItsStepAndLeavesTheRunnerUsable) {
    Runner strict({.report_failure = [](const JobView& job) { std::rethrow_exception(job.error()); }});
    auto bad = strict.start("bad", until([]() -> bool { throw std::length_error("first"); }));
    strict.start("worse", until([]() -> bool { throw std::domain_error("second"); }));
    strict.start("other", note_every_frame("step"));
    EXPECT_THROW(strict.update(1h), std::length_error);
    EXPECT_EQ(bad.state(), State::failed);
    EXPECT_TRUE(strict.update(1h).has_work);
    EXPECT_THAT(notes, ElementsAre("step", "step"));
}

TEST_F(Errors, UpdateInsideUpdateIsReported) {
    runner.start("job", [&]() -> Task<> {
        runner.update(1ms);
        co_return;
    });
    runner.start("other", note("other"));
    EXPECT_THAT(update(), ElementsAre("other"));
    EXPECT_THAT(failures, ElementsAre(HasSubstr("inside an update")));
}

}  // namespace
}  // namespace tw::test
