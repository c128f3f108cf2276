#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <tickwork/coro/coro.hpp>

namespace tw::test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Matches a text whose line numbers, after each colon, are written as N.
MATCHER_P(has_the_form, form, "") {
    std::string text;
    for (const char letter : arg) {
        const bool in_number = letter >= '0' && letter <= '9' && (text.ends_with(':') || text.ends_with(":N"));
        if (!in_number || text.ends_with(':')) text += in_number ? 'N' : letter;
    }
    return text == form;
}

/// Calls a function when it dies.
struct OnExit {
    std::function<void()> action;
    ~OnExit() { action(); }
};

/// Holds a worker until the test opens it.
class Gate {
public:
    void pass() {
        reached_ = true;
        reached_.notify_all();
        open_.wait(false);
    }
    void wait_until_reached() const { reached_.wait(false); }
    void open() {
        open_ = true;
        open_.notify_all();
    }

private:
    std::atomic<bool> reached_ = false;
    std::atomic<bool> open_ = false;
};

/// A runner with one worker, on a clock that only `spend` moves.
class RunnerTest : public testing::Test {
protected:
    void spend(Duration duration) { time += duration; }

    /// Runs an update and returns what was noted in it.
    std::vector<std::string> update(Duration budget = 4ms) {
        last = runner.update(budget);
        return std::exchange(notes, {});
    }

    void update_until_finished(const JobView& job) {
        while (!job.is_finished()) runner.sleep(runner.update(4ms), 1ms);
    }

    Task<> note(std::string text, Duration cost = {}) {
        notes.push_back(std::move(text));
        spend(cost);
        co_return;
    }

    Task<> note_every_frame(std::string text, Duration cost = {}) {
        for (;;) {
            co_await note(text, cost);
            co_await next_frame();
        }
    }

    [[nodiscard]] OnExit note_exit(std::string text) {
        return {[this, text = std::move(text)] { notes.push_back(text); }};
    }

    /// Never ends, and notes when its frame is destroyed.
    Task<> hang(std::string exit_note) {
        const auto guard = note_exit(std::move(exit_note));
        co_await Event<>();
    }

    static Task<int> value_after(Duration duration, int value) {
        co_await delay(duration);
        co_return value;
    }

    static Task<> throw_after(Duration duration, std::string message) {
        co_await delay(duration);
        throw std::runtime_error(message);
    }

    TimePoint time{1h};
    std::vector<std::string> notes;
    std::vector<std::string> failures;
    std::vector<std::string> warnings;
    std::atomic<int> wakes = 0;
    UpdateResult last;
    Gate gate;
    Runner runner{{
        .workers = 1,
        .wake = [this] { ++wakes; },
        .report_failure = [this](const JobView& job) { failures.push_back(describe_failure(job)); },
        .clock = [this] { return time; },
        .warn = [this](JobId /*root*/, const std::string& message) { warnings.push_back(message); },
    }};
};

}  // namespace tw::test
