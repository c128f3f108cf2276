// The runner's costs, each beside Asio's and a floor's. suite_runner.py turns the results into ratios.

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <asio/co_spawn.hpp>
#include <asio/deferred.hpp>
#include <asio/detached.hpp>
#include <asio/experimental/channel.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>
#include <thread>

#include <tickwork/coro/coro.hpp>

#include "floor.hpp"

namespace {

using namespace std::chrono_literals;
using benchmark::State;

constexpr int live = 100'000;
constexpr int bulk = 10'000;
constexpr int workers = 2;

/// Reports the time of one operation, where each iteration does `count`.
void per(State& state, int count) {
    using benchmark::Counter;
    state.counters["each"] = Counter(count, Counter::kIsIterationInvariantRate | Counter::kInvert);
}

template <class F>
void repeat(int count, F action) {
    for (int index = 0; index < count; ++index) action();
}

std::size_t heap_in_use() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// The same coroutines for each runner.

template <class Task>
Task nothing() {
    co_return;
}

template <class Task>
Task await_children(int count) {
    for (int index = 0; index < count; ++index) co_await nothing<Task>();
}

template <class Task>
Task nest(int depth, Task (*innermost)()) {
    co_await (depth > 2 ? nest(depth - 1, innermost) : innermost());
}

namespace ours {

using Task = tw::Task<>;

Task tick() {
    for (;;) co_await tw::next_frame();
}

void step(State& state) {
    tw::Runner runner;
    repeat(live, [&] { runner.start("Tick", tick()); });
    for (auto _ : state) runner.update(1h);
    per(state, live);
}

void step_at_depth(State& state) {
    constexpr int jobs = 1000;
    const auto depth = static_cast<int>(state.range());
    tw::Runner runner;
    repeat(jobs, [&] { runner.start("Tick", depth > 1 ? nest(depth, tick) : tick()); });
    runner.update(1h);
    for (auto _ : state) runner.update(1h);
    per(state, jobs);
}

void start_and_finish(State& state) {
    tw::Runner runner;
    for (auto _ : state) {
        repeat(bulk, [&] { runner.start("Nothing", nothing<Task>()); });
        runner.update(1h);
    }
    per(state, bulk);
}

void await_child(State& state) {
    tw::Runner runner;
    for (auto _ : state) {
        runner.start("Parent", await_children<Task>(bulk));
        runner.update(1h);
    }
    per(state, bulk);
}

void cancel(State& state) {
    tw::Runner runner;
    for (auto _ : state) {
        state.PauseTiming();
        repeat(bulk, [&] { runner.start("Deep", nest(3, tick)); });
        runner.update(1h);
        state.ResumeTiming();
        runner.cancel_all();
        runner.update(1h);
    }
    per(state, bulk);
}

constexpr int trips = 10;

Task travel() {
    for (int trip = 0; trip < trips; ++trip) benchmark::DoNotOptimize(co_await tw::on_worker([] { return 1; }));
}

void worker_round_trip(State& state) {
    tw::Runner runner({.workers = workers});
    for (auto _ : state) {
        repeat(bulk, [&] { runner.start("Travel", travel()); });
        runner.run();
    }
    per(state, bulk * trips);
}

Task send_all(tw::Channel<int> values) {
    for (int value = 0; value < live; ++value) co_await values.send(value);
}

Task receive_all(tw::Channel<int> values) {
    for (int value = 0; value < live; ++value) benchmark::DoNotOptimize(co_await values.receive());
}

void channel(State& state) {
    tw::Runner runner;
    const tw::Channel<int> values(1);
    for (auto _ : state) {
        runner.start("Send", send_all(values));
        runner.start("Receive", receive_all(values));
        runner.run();
    }
    per(state, live);
}

void asleep(State& state) {
    tw::Runner runner;
    repeat(live, [&] { runner.start("Sleep", tw::delay(1h)); });
    runner.update(1h);
    for (auto _ : state) runner.update(4ms);
    per(state, 1);
}

void memory(State& state) {
    const auto measure = [&] {
        const std::size_t before = heap_in_use();
        tw::Runner runner;
        repeat(live, [&] { runner.start("Tick", tick()); });
        repeat(3, [&] { runner.update(1h); });
        state.counters["bytes_per_job"] = static_cast<double>(heap_in_use() - before) / live;

        tw::Runner churn;
        const auto finish_a_thousand = [&] {
            repeat(1000, [&] { churn.start("Nothing", nothing<Task>()); });
            churn.update(1h);
        };
        repeat(2, finish_a_thousand);
        const std::size_t warm = heap_in_use();
        repeat(1000, finish_a_thousand);
        state.counters["growth"] = static_cast<double>(heap_in_use()) - static_cast<double>(warm);
    };
    // A new thread has an empty frame pool, so every byte shows.
    for (auto _ : state) std::thread(measure).join();
}

/// About a microsecond of arithmetic.
[[gnu::noinline]] void work_a_little() {
    std::uint64_t value = 1;
    for (int round = 0; round < 1000; ++round) {
        value = value * 6364136223846793005U + 1;
        asm volatile("" : "+r"(value));
    }
}

void plain_loop(State& state) {
    for (auto _ : state) repeat(live, work_a_little);
    per(state, live);
}

void sliced_loop(State& state) {
    tw::Runner runner;
    std::vector<tw::Duration> overshoots;
    for (auto _ : state) {
        runner.start("Loop", []() -> Task {
            for (int index = 0; index < live; ++index) {
                work_a_little();
                co_await tw::slice();
            }
        });
        while (runner.has_work()) {
            const auto start = std::chrono::steady_clock::now();
            runner.update(4ms);
            overshoots.push_back(std::chrono::steady_clock::now() - start - 4ms);
        }
    }
    std::ranges::sort(overshoots);
    state.counters["p99_overshoot"] = std::chrono::duration<double>(overshoots[overshoots.size() * 99 / 100]).count();
    per(state, live);
}

}  // namespace ours

namespace bare {

using floor_runner::Task;

Task tick() {
    for (;;) co_await floor_runner::NextFrame{};
}

void step(State& state) {
    floor_runner::Runner runner;
    repeat(live, [&] { runner.start(tick()); });
    for (auto _ : state) runner.update();
    per(state, live);
}

void start_and_finish(State& state) {
    floor_runner::Runner runner;
    for (auto _ : state) {
        repeat(bulk, [&] { runner.start(nothing<Task>()); });
        runner.update();
    }
    per(state, bulk);
}

void await_child(State& state) {
    floor_runner::Runner runner;
    for (auto _ : state) {
        runner.start(await_children<Task>(bulk));
        runner.update();
    }
    per(state, bulk);
}

void cancel(State& state) {
    floor_runner::Runner runner;
    for (auto _ : state) {
        state.PauseTiming();
        repeat(bulk, [&] { runner.start(nest(3, tick)); });
        runner.update();
        state.ResumeTiming();
        runner.cancel_all();
    }
    per(state, bulk);
}

}  // namespace bare

namespace peer {

using Task = asio::awaitable<void>;
constexpr int one_thread = 1;

Task tick() {
    const auto executor = co_await asio::this_coro::executor;
    for (;;) co_await asio::post(executor, asio::deferred);
}

Task sleep() {
    asio::steady_timer timer(co_await asio::this_coro::executor, 1h);
    co_await timer.async_wait(asio::deferred);
}

void step(State& state) {
    asio::io_context context(one_thread);
    repeat(live, [&] { asio::co_spawn(context, tick(), asio::detached); });
    repeat(live, [&] { context.poll_one(); });
    for (auto _ : state) repeat(live, [&] { context.poll_one(); });
    per(state, live);
}

void drain(asio::io_context& context) {
    context.restart();
    context.poll();
}

void start_and_finish(State& state) {
    asio::io_context context(one_thread);
    for (auto _ : state) {
        repeat(bulk, [&] { asio::co_spawn(context, nothing<Task>(), asio::detached); });
        drain(context);
    }
    per(state, bulk);
}

void await_child(State& state) {
    asio::io_context context(one_thread);
    for (auto _ : state) {
        asio::co_spawn(context, await_children<Task>(bulk), asio::detached);
        drain(context);
    }
    per(state, bulk);
}

// Asio's own cancellation throws through each frame. Destroying the context is its quickest way to drop them.
void cancel(State& state) {
    for (auto _ : state) {
        state.PauseTiming();
        auto context = std::make_unique<asio::io_context>(one_thread);
        repeat(bulk, [&] { asio::co_spawn(*context, nest(3, tick), asio::detached); });
        repeat(bulk, [&] { context->poll_one(); });
        state.ResumeTiming();
        context.reset();
    }
    per(state, bulk);
}

Task travel(asio::thread_pool& pool) {
    const auto home = co_await asio::this_coro::executor;
    for (int trip = 0; trip < ours::trips; ++trip) {
        const auto there_and_back = [&](auto resume) {
            asio::post(pool, [&home, resume = std::move(resume)]() mutable { asio::post(home, std::move(resume)); });
        };
        co_await asio::async_initiate<const asio::deferred_t, void()>(there_and_back, asio::deferred);
    }
}

void worker_round_trip(State& state) {
    asio::io_context context(one_thread);
    asio::thread_pool pool(workers);
    for (auto _ : state) {
        repeat(bulk, [&] { asio::co_spawn(context, travel(pool), asio::detached); });
        context.restart();
        context.run();
    }
    per(state, bulk * ours::trips);
}

using Channel = asio::experimental::channel<void(asio::error_code, int)>;

Task send_all(Channel& values) {
    for (int value = 0; value < live; ++value) co_await values.async_send(asio::error_code(), value, asio::deferred);
}

Task receive_all(Channel& values) {
    for (int value = 0; value < live; ++value) benchmark::DoNotOptimize(co_await values.async_receive(asio::deferred));
}

void channel(State& state) {
    asio::io_context context(one_thread);
    Channel values(context, 1);
    for (auto _ : state) {
        asio::co_spawn(context, send_all(values), asio::detached);
        asio::co_spawn(context, receive_all(values), asio::detached);
        drain(context);
    }
    per(state, live);
}

void asleep(State& state) {
    asio::io_context context(one_thread);
    repeat(live, [&] { asio::co_spawn(context, sleep(), asio::detached); });
    context.poll();
    for (auto _ : state) context.poll();
    per(state, 1);
}

}  // namespace peer

BENCHMARK(ours::memory)->Iterations(1);
BENCHMARK(ours::step);
BENCHMARK(bare::step);
BENCHMARK(peer::step);
BENCHMARK(ours::start_and_finish);
BENCHMARK(bare::start_and_finish);
BENCHMARK(peer::start_and_finish);
BENCHMARK(ours::await_child);
BENCHMARK(bare::await_child);
BENCHMARK(peer::await_child);
BENCHMARK(ours::cancel)->Iterations(50);
BENCHMARK(bare::cancel)->Iterations(50);
BENCHMARK(peer::cancel)->Iterations(10);
BENCHMARK(ours::worker_round_trip)->UseRealTime();
BENCHMARK(peer::worker_round_trip)->UseRealTime();
BENCHMARK(ours::channel);
BENCHMARK(peer::channel);
BENCHMARK(ours::asleep);
BENCHMARK(peer::asleep);
BENCHMARK(ours::step_at_depth)->Arg(1)->Arg(100);
BENCHMARK(ours::plain_loop)->Iterations(5);
BENCHMARK(ours::sliced_loop)->Iterations(5);

}  // namespace

BENCHMARK_MAIN();
