#include <tickwork/tool/process.hpp>

#include <cassert>
#include <thread>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// Waits for a program on a thread of its own: on a worker, a slow one would hold up everyone's short calls.
struct Attendant {
    void attend(const std::stop_token& stop) {
        try {
            result = run_program(options, stop);
        } catch (...) {
            error = std::current_exception();
        }
        ended.set();
    }

    ProcessOptions options;
    ProcessResult result;
    std::exception_ptr error;
    Event<> ended;
    std::jthread thread;
};

}  // namespace

Task<ProcessResult> run_process(ProcessOptions options) {
    assert(!options.command.empty() && "run_process needs a program: make it the first word of the command");
    const AnyJob job = co_await this_job();
    const Held<Attendant> attendant(job.runner().workers(), {std::move(options)});
    // A thread that a worker starts has that worker's priority, and so does its program.
    co_await on_worker([&](std::stop_token stop) {
        attendant->thread = std::jthread([&self = *attendant, stop = std::move(stop)] { self.attend(stop); });
    });
    co_await attendant->ended.as_work("a program");
    if (attendant->error) std::rethrow_exception(std::exchange(attendant->error, nullptr));
    if (!attendant->result.timed_out) co_return std::move(attendant->result);
    const ProcessOptions& asked = attendant->options;
    const std::string limit = duration_text(std::chrono::duration<double>(*asked.timeout).count());
    throw ProcessTimeout(asked.command.front() + " timed out after " + limit, std::move(attendant->result.output));
}

}  // namespace tw
