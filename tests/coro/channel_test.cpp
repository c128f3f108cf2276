#include <memory>
#include <numeric>

#include "fixture.hpp"

namespace tw::test {
namespace {

class Channels : public RunnerTest {
protected:
    Task<> send_all(int from, int to, Duration cost = {}) {
        for (int value = from; value < to; ++value) {
            co_await channel.send(value);
            spend(cost);
        }
    }

    Task<> receive_all() {
        while (const auto value = co_await channel.receive()) received.push_back(*value);
    }

    static std::vector<int> numbers(int count) {
        std::vector<int> all(count);
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    Channel<int> channel{1};
    std::vector<int> received;
};

TEST_F(Channels, AHundredThousandValuesTakeAsFewUpdatesAsTheBudgetAllows) {
    runner.start("send", send_all(0, 100'000, 1us));
    runner.start("receive", receive_all());
    int updates = 0;
    for (; received.size() < 100'000; ++updates) update(4ms);
    // 100 ms of work fills 25 budgets, and the last value is received after the last of them is spent.
    EXPECT_EQ(updates, 26);
    EXPECT_EQ(received, numbers(100'000));
}

TEST_F(Channels, ABusyPairStarvesNoOtherJob) {
    runner.start("send", send_all(0, 100'000, 10us));
    runner.start("receive", receive_all());
    runner.start("other", note_every_frame("other"));
    update();
    for (int frame = 0; frame < 5; ++frame) EXPECT_THAT(update(), ElementsAre("other"));
    runner.shut_down();
}

TEST_F(Channels, SeveralSendersAndReceiversPassEachValueOnce) {
    for (int receiver = 0; receiver < 3; ++receiver) runner.start("receive", receive_all());
    runner.start("send", [&]() -> Task<> {
        co_await when_all(send_all(0, 10), send_all(10, 20), send_all(20, 30));
        channel.close();
    });
    update();
    EXPECT_FALSE(last.has_work);
    EXPECT_THAT(received, testing::UnorderedElementsAreArray(numbers(30)));
}

TEST_F(Channels, ClosingFailsBlockedSendersAndKeepsWhatWasSent) {
    const AnyJob sender = runner.start("send", send_all(0, 5));
    update();
    EXPECT_EQ(sender.waiting_on(), "room in a channel");
    channel.close();
    channel.close();
    runner.start("receive", receive_all());
    update();
    EXPECT_THROW(std::rethrow_exception(sender.error()), ChannelClosed);
    EXPECT_THAT(received, ElementsAre(0));
    EXPECT_FALSE(last.has_work);
    EXPECT_THROW(Channel<int>(0), std::invalid_argument);
}

TEST_F(Channels, AReceiverThatIsCancelledOrPausedAfterItsValueCameLeavesItForTheNext) {
    for (const auto stop : {&AnyJob::cancel, &AnyJob::pause}) {
        const AnyJob first = runner.start("first", channel.receive());
        const auto second = runner.start("second", channel.receive());
        update();
        EXPECT_EQ(first.waiting_on(), "a value from a channel");
        runner.start("send", [&]() -> Task<> {
            co_await channel.send(7);
            (first.*stop)();
        });
        update();
        EXPECT_EQ(second.result(), 7);
    }
}

TEST_F(Channels, ASenderThatIsCancelledAfterRoomCameHasSentNothing) {
    const AnyJob first = runner.start("first", send_all(0, 2));
    runner.start("second", send_all(5, 6));
    runner.start("receive", [&]() -> Task<> {
        received.push_back(*co_await channel.receive());
        first.cancel();
        co_await receive_all();
    });
    update();
    EXPECT_THAT(received, ElementsAre(0, 5));
}

TEST_F(Channels, TheLoserOfARaceKeepsItsValue) {
    const Channel<int> other(1);
    const auto race = runner.start("race", when_any(channel.receive(), other.receive()));
    update();
    runner.start("send", [&]() -> Task<> {
        co_await channel.send(1);
        co_await other.send(2);
    });
    const auto rest = runner.start("rest", other.receive());
    update();
    EXPECT_EQ(std::get<0>(race.result()), 1);
    EXPECT_EQ(rest.result(), 2);
}

TEST_F(Channels, TheLastCopyClosesItAndValuesNeedOnlyMove) {
    std::optional<Channel<std::unique_ptr<int>>> boxes(std::in_place, 1);
    runner.start("send", boxes->send(std::make_unique<int>(3)));
    const auto full = runner.start("receive", boxes->receive());
    const auto empty = runner.start("receive", boxes->receive());
    update();
    EXPECT_EQ(**full.result(), 3);
    EXPECT_FALSE(empty.is_finished());
    boxes.reset();
    update();
    EXPECT_EQ(empty.result(), std::nullopt);
}

class Streams : public RunnerTest {
protected:
    Stream<int> two_numbers() {
        const auto guard = note_exit("producer gone");
        co_yield 1;
        co_await next_frame();
        co_yield 2;
    }

    Task<> read(Stream<int>& stream) {
        while (const auto number = co_await stream.next()) notes.push_back(std::to_string(*number));
    }
};

TEST_F(Streams, RunInsideTheJobThatReadsThem) {
    auto stream = two_numbers();
    const AnyJob job = runner.start("read", read(stream));
    EXPECT_THAT(update(), ElementsAre("1"));
    EXPECT_EQ(job.child_count(), 0);
    EXPECT_EQ(job.await_stack().front().function(), "two_numbers");
    EXPECT_THAT(update(), ElementsAre("2", "producer gone"));
    const auto again = runner.start("again", stream.next());
    update();
    EXPECT_EQ(again.result(), std::nullopt);
}

TEST_F(Streams, DroppedHalfWayDestroyTheirLocalsEvenAfterTheJob) {
    const auto produce = [&]() -> Stream<std::unique_ptr<int>> {
        const auto guard = note_exit("producer gone");
        const Bar bar = co_await progress(2);
        const auto part = bar.part(1);
        co_yield co_await on_worker([] { return std::make_unique<int>(4); });
        notes.emplace_back("too far");
    };
    auto stream = produce();
    {
        const auto first = runner.start("read", stream.next());
        update_until_finished(first);
        EXPECT_EQ(**first.result(), 4);
    }
    stream = {};
    EXPECT_THAT(notes, ElementsAre("producer gone"));
}

TEST_F(Streams, AProducersExceptionReachesTheReaderOnce) {
    const auto produce = [&]() -> Stream<int> {
        co_yield 1;
        throw std::runtime_error("bad row");
    };
    auto stream = produce();
    runner.start("read", read(stream));
    const AnyJob again = runner.start("again", read(stream));
    EXPECT_THAT(update(), ElementsAre("1"));
    EXPECT_THAT(failures, ElementsAre(HasSubstr("read failed: bad row")));
    EXPECT_EQ(again.state(), State::done);
}

TEST_F(Streams, ASecondReaderFailsAndACancelDoesNotPassForTheEnd) {
    auto stream = two_numbers();
    const AnyJob first = runner.start("first", read(stream));
    const AnyJob second = runner.start("second", read(stream));
    update();
    EXPECT_THROW(std::rethrow_exception(second.error()), std::logic_error);
    first.cancel();
    const AnyJob third = runner.start("third", read(stream));
    EXPECT_THAT(update(), ElementsAre("producer gone"));
    EXPECT_THROW(std::rethrow_exception(third.error()), std::logic_error);
}

TEST_F(Streams, AFinallyInsideCleansUpWhenTheReaderIsCancelled) {
    const auto produce = [&]() -> Stream<int> {
        const auto guard = note_exit("producer gone");
        co_yield co_await finally(value_after(1h, 1), note("clean-up"));
    };
    auto stream = produce();
    const AnyJob job = runner.start("read", read(stream));
    update();
    job.cancel();
    EXPECT_THAT(update(), ElementsAre("clean-up", "producer gone"));
}

}  // namespace
}  // namespace tw::test
