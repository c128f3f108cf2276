#include <format>

#include "fixture.hpp"

namespace tw::test {
namespace {

using WrongThread = RunnerTest;

TEST_F(WrongThread, ACallOnAWorkerFailsItsJobAndSaysWhatToDo) {
    const Channel<int> channel(1);
    const AnyJob other = runner.start("other", channel.receive());
    const std::pair<const char*, std::function<void()>> calls[] = {
        {"runner.start()", [&] { runner.start("new", note("new")); }},
        {"runner.update()", [&] { runner.update(1ms); }},
        {"runner.cancel_all()", [&] { runner.cancel_all(); }},
        {"job.cancel()", [&] { other.cancel(); }},
        {"job.pause()", [&] { other.pause(); }},
        {"job.set_status()", [&] { other.set_status("busy"); }},
        {"Channel::close()", [&] { channel.close(); }},
    };
    for (const auto& [name, call] : calls) {
        const AnyJob job = runner.start("job", on_worker(call));
        update_until_finished(job);
        EXPECT_THAT(message_of(job.error()), testing::StartsWith(name + std::string(" was called on a thread other")));
    }
    EXPECT_EQ(other.state(), State::waiting);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(WrongThread, IsAnyButThatOfTheLastUpdate) {
    const AnyJob job = runner.start("job", Event<>());
    update();
    std::thread([&] {
        EXPECT_THROW(job.cancel(), std::logic_error);
        update();
        job.cancel();
    }).join();
    update();
    EXPECT_EQ(job.state(), State::cancelled);
}

using Dropped = RunnerTest;

TEST_F(Dropped, ABarOrAPermitGetsAWarningWithTheFixAndAKeptOneNone) {
    const Semaphore slots(1);
    const auto use = [](Permit /*permit*/) -> Task<> { co_return; };
    runner.start("job", [&]() -> Task<> {
        static_cast<void>(co_await progress(3));
        static_cast<void>(co_await slots.acquire());
        const Bar bar = co_await progress(3);
        co_await use(co_await slots.acquire());
        const Permit permit = co_await with_timeout(slots.acquire(), 1s);
    });
    update();
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(": keep the bar"), HasSubstr(": keep the permit")));
}

/// Each body here spins until the watchdog has spoken.
class Watchdog : public testing::Test {
protected:
    void spin() const {
        while (!heard) std::this_thread::yield();
    }

    Task<> loop_for_ever() {
        co_await next_frame();
        line = std::source_location::current().line() + 1;
        const AnyJob job = co_await this_job();
        spin();
    }

    std::atomic<bool> heard = false;
    std::atomic<unsigned> line = 0;
    std::string message;
    JobId root = 0;
    Runner runner{{.watchdog = 20ms, .warn = [this](JobId job, const std::string& text) {
                       // A slow machine may have held up an earlier step.
                       if (heard || line == 0 || text.find(std::format(":{}.", line.load())) == text.npos) return;
                       root = job;
                       message = text;
                       heard = true;
                   }}};
};

TEST_F(Watchdog, NamesTheJobAndItsLastAwaitAlsoAfterSleeping) {
    for (int round = 0; round < 2; ++round) {
        heard = false;
        const AnyJob job = runner.start("Spin", loop_for_ever());
        runner.run();
        EXPECT_EQ(root, job.id());
        EXPECT_THAT(message, testing::StartsWith("\"Spin\" has run for 20 ms without giving way, last seen in "
                                                 "loop_for_ever at misuse_test.cpp:"));
    }
}

TEST_F(Watchdog, LooksPastTheRunnersOwnFrames) {
    runner.start("Spin", [&]() -> Task<> {
        line = std::source_location::current().line() + 1;
        co_await until([&] { return spin(), true; });
    });
    runner.run();
    EXPECT_THAT(message, HasSubstr("misuse_test.cpp"));
}

}  // namespace
}  // namespace tw::test
