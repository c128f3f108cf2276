#include <filesystem>

#include "fixture.hpp"

namespace tw::test {
namespace {

class Groups : public RunnerTest {
protected:
    Job<> start_items(std::size_t limit) {
        return runner.start("batch", for_each(std::vector<std::string>{"a", "b", "c"}, limit,
                                              [this](const std::string& name) -> Task<> {
                                                  co_await note(name);
                                                  co_await delay(1s);
                                                  co_await note(name + " done");
                                              }));
    }
    std::vector<std::string> update_after(Duration duration) {
        spend(duration);
        return update();
    }
};
using Control = Groups;

TEST_F(Groups, ForEachKeepsToItsLimitAndStartsChildrenInTheSameUpdate) {
    auto job = start_items(2);
    EXPECT_THAT(update(), ElementsAre("a", "b"));
    EXPECT_EQ(job.children().at(1).name(), "b");
    EXPECT_EQ(job.children().at(1).root_id(), job.id());
    EXPECT_THAT(update_after(1s), ElementsAre("a done", "b done", "c"));
    EXPECT_THAT(update_after(1s), ElementsAre("c done"));
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Groups, ForEachWithALimitOfNoneRunsOneAtATime) {
    start_items(0);
    EXPECT_THAT(update(), ElementsAre("a"));
    EXPECT_THAT(update_after(1s), ElementsAre("a done", "b"));
}

TEST_F(Groups, ForEachNamesChildrenAfterTextAndPathsOnly) {
    struct JsonObject {
        operator std::string() const { throw std::domain_error("this value is not a string"); }
    };
    const auto note_name = [this](const auto& /*item*/) -> Task<> { notes.push_back((co_await this_job()).name()); };
    runner.start("paths", for_each(std::vector<std::filesystem::path>{"art/rock.png"}, 1, note_name));
    runner.start("objects", for_each(std::vector<JsonObject>(1), 1, note_name));
    EXPECT_THAT(update(), ElementsAre("art/rock.png", "Item 1"));
}

TEST_F(Groups, ForEachFollowsALimitThatChanges) {
    std::size_t limit = 1;
    const auto item = [](int) -> Task<> { co_await delay(1s); };
    auto job = runner.start("job", for_each(std::views::iota(0, 9), [&] { return limit; }, item));
    update();
    EXPECT_EQ(job.child_count(), 1);
    limit = 3;
    update_after(1s);
    EXPECT_EQ(job.child_count(), 3);
}

TEST_F(Groups, ForEachPassesElementsInPlace) {
    std::vector<int> numbers{1, 2};
    update_until_finished(runner.start("job", for_each(numbers, 2, [](int& number) -> Task<> {
                                           co_await next_frame();
                                           number *= 10;
                                       })));
    EXPECT_THAT(numbers, ElementsAre(10, 20));
}

TEST_F(Groups, CancellingOneChildOfForEachSkipsThatItem) {
    auto job = start_items(2);
    update();
    job.children().at(0).cancel();
    EXPECT_THAT(update(), ElementsAre("c"));
    EXPECT_THAT(update_after(1s), ElementsAre("b done", "c done"));
    EXPECT_EQ(job.state(), State::done);
}

TEST_F(Groups, AFailureInForEachStartsNoMoreItems) {
    auto job = runner.start("job", for_each(std::views::iota(0, 9), 1, [&](int item) -> Task<> {
                                co_await note(std::to_string(item));
                                if (item == 1) throw std::runtime_error("bad item");
                            }));
    EXPECT_THAT(update(), ElementsAre("0", "1"));
    EXPECT_EQ(message_of(job.error()), "bad item");
    EXPECT_EQ(failures.size(), 1);
}

TEST_F(Groups, ChildrenInheritPhaseAndPriorityAndDieFirst) {
    auto job = runner.start({.phase = Phase::resources, .priority = Priority::low}, [&]() -> Task<> {
        const auto guard = note_exit("parent");
        co_await when_all(hang("child"));
    });
    update();
    EXPECT_EQ(job.children().at(0).phase(), Phase::resources);
    EXPECT_EQ(job.children().at(0).priority(), Priority::low);
    job.cancel();
    EXPECT_THAT(update(), ElementsAre("child", "parent"));
}

TEST_F(Groups, WhenAllGivesEveryValueInOrder) {
    std::vector<Task<int>> tasks;
    tasks.push_back(value_after(2s, 1));
    tasks.push_back(value_after(1s, 2));
    auto job = runner.start("job", when_all(value_after(1s, 7), delay(1s), when_all(std::move(tasks))));
    update();
    update_after(1s);
    update_after(1s);
    EXPECT_EQ(std::get<0>(job.result()), 7);
    EXPECT_THAT(std::get<2>(job.result()), ElementsAre(1, 2));
}

TEST_F(Groups, AFailureIsRethrownOnceTheSiblingsAreGone) {
    auto job = runner.start("job", when_all(on_worker([&] { gate.pass(); }), throw_after(0s, "bad"), hang("sibling")));
    update();
    gate.wait_until_reached();
    EXPECT_THAT(update(), ElementsAre("sibling"));
    EXPECT_FALSE(job.is_finished());
    gate.open();
    update_until_finished(job);
    EXPECT_EQ(message_of(job.error()), "bad");
    EXPECT_EQ(job.await_stack().at(0).function(), "throw_after");
}

TEST_F(Groups, WhenAllThrowsIfAChildIsCancelled) {
    auto job = runner.start("job", when_all(hang("a"), hang("b")));
    update();
    job.children().at(1).cancel();
    EXPECT_THAT(update(), ElementsAre("b", "a"));
    EXPECT_THROW(std::rethrow_exception(job.error()), JobCancelled);
}

TEST_F(Groups, WhenAnysLosersAreGoneBeforeTheParentResumes) {
    runner.start("job", [&]() -> Task<> {
        const auto winner = co_await when_any(hang("loser"), value_after(1s, 5), value_after(1s, 6));
        co_await note(std::to_string(std::get<1>(winner)));
    });
    update();
    EXPECT_THAT(update_after(1s), ElementsAre("loser", "5"));
}

TEST_F(Groups, WhenAnyOfAVectorNamesTheWinnerAndOfNothingThrows) {
    std::vector<Task<int>> tasks;
    tasks.push_back(value_after(2s, 1));
    tasks.push_back(value_after(1s, 2));
    auto job = runner.start("job", when_any(std::move(tasks)));
    auto empty = runner.start("empty", when_any(std::vector<Task<>>()));
    update();
    update_after(1s);
    EXPECT_EQ(job.result().index, 1);
    EXPECT_EQ(job.result().value, 2);
    EXPECT_THROW(std::rethrow_exception(empty.error()), JobCancelled);
}

TEST_F(Groups, ATimeoutIsAnErrorOfItsOwnType) {
    auto slow = runner.start("slow", with_timeout(hang("gone"), 2s));
    auto quick = runner.start("quick", with_timeout(value_after(1s, 3), 1h));
    runner.start("other", Event<>());
    update();
    update_after(1s);
    EXPECT_EQ(quick.result(), 3);
    EXPECT_THAT(update_after(1s), ElementsAre("gone"));
    EXPECT_THROW(std::rethrow_exception(slow.error()), Timeout);
    EXPECT_EQ(last.next, NextUpdate::when_woken);
}

TEST_F(Control, PausedTimeDoesNotCountTowardATimeout) {
    auto job = runner.start("job", with_timeout(hang("gone"), 2s));
    update();
    spend(1s);
    job.pause();
    update_after(1h);
    job.resume();
    update();
    EXPECT_THAT(update_after(999ms), IsEmpty());
    EXPECT_THAT(update_after(1ms), ElementsAre("gone"));
}

TEST_F(Control, APausedBatchStartsNoNewItemsAndNeedsNoUpdates) {
    auto job = start_items(1);
    update();
    job.pause();
    EXPECT_THAT(update_after(1s), IsEmpty());
    EXPECT_EQ(job.children().at(0).state(), State::paused);
    EXPECT_EQ(last.next, NextUpdate::when_woken);
    job.resume();
    EXPECT_THAT(update(), ElementsAre("a done", "b"));
}

TEST_F(Control, AChildPausedOnItsOwnStaysPaused) {
    auto job = start_items(2);
    update();
    job.children().at(0).pause();
    job.pause();
    job.resume();
    EXPECT_THAT(update_after(1s), ElementsAre("b done", "c"));
}

TEST_F(Control, PauseAndResumeBetweenUpdatesAddNoStep) {
    auto job = runner.start("job", note_every_frame("step"));
    job.pause();
    job.resume();
    EXPECT_THAT(update(), ElementsAre("step"));
}

TEST_F(Control, PriorityReachesChildren) {
    auto job = start_items(1);
    update();
    job.set_priority(Priority::high);
    EXPECT_EQ(job.children().at(0).priority(), Priority::high);
}

TEST_F(Control, AStartWithAKeyCancelsItsHolder) {
    runner.start({.key = "preview"}, note_every_frame("first"));
    update();
    runner.start({.key = "preview"}, note_every_frame("second"));
    EXPECT_THAT(update(), ElementsAre("second"));
    runner.start({.key = "preview"}, note_every_frame("third"));
    runner.start({.key = "other"}, note_every_frame("other"));
    EXPECT_THAT(update(), ElementsAre("third", "other"));
}

Task<std::size_t> ask_to_replace() { co_return co_await ask("Replace?", {"Replace", "Keep"}, 1); }

TEST_F(Control, AQuestionHoldsItsJobAloneUntilAnsweredOrCancelled) {
    auto job = runner.start("asks", ask_to_replace());
    auto dropped = runner.start("dropped", ask_to_replace());
    runner.start("other", note("other"));
    EXPECT_THAT(update(), ElementsAre("other"));
    EXPECT_EQ(job.question()->text, "Replace?");
    job.answer(0);
    dropped.cancel();
    EXPECT_EQ(job.question(), nullptr);
    EXPECT_EQ(dropped.question(), nullptr);
    update();
    EXPECT_EQ(job.result(), 0);
}

TEST(Unattended, AQuestionTakesItsSafeChoice) {
    Runner runner({.unattended = true});
    auto job = runner.start("asks", ask_to_replace());
    runner.run();
    EXPECT_EQ(job.result(), 1);
}

}  // namespace
}  // namespace tw::test
