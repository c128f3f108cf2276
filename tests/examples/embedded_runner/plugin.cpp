#include <tickwork/coro/runner.hpp>
#include <tickwork/coro/waits.hpp>

void run_a_job() {
    tw::Runner runner;
    runner.start("Wait a frame", tw::next_frame());
    runner.run();
}
