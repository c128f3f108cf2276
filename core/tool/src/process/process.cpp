#include <tickwork/tool/process.hpp>

#include <uv.h>

#include <array>
#include <cassert>
#include <system_error>
#include <thread>

#include <tickwork/base/text.hpp>

#include "disk/disk.hpp"
#include "process/process_tree.hpp"

namespace tw {
namespace {

constexpr std::size_t output_limit = 64 << 10;
/// How long a daemon that the program left behind may keep its output open.
constexpr std::uint64_t linger_ms = 100;

/// One program's run, on an event loop of its own.
class Child {
public:
    explicit Child(const ProcessOptions& options) : options_(options) {
        check(uv_loop_init(&loop_));
        loop_.data = this;
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        uv_walk(&loop_, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
        uv_run(&loop_, UV_RUN_DEFAULT);
        uv_loop_close(&loop_);
    }

    ProcessResult run(const std::stop_token& stop) {
        check(uv_async_init(&loop_, &cancel_, [](uv_async_t* handle) { of(handle).kill(); }));
        uv_timer_init(&loop_, &timer_);
        uv_pipe_init(&loop_, &pipe_, 0);
        spawn();
        if (options_.timeout) {
            const auto limit = std::chrono::ceil<std::chrono::milliseconds>(*options_.timeout);
            uv_update_time(&loop_);
            uv_timer_start(&timer_, [](uv_timer_t* handle) { of(handle).time_out(); }, limit.count(), 0);
        }
        const std::stop_callback on_stop(stop, [this] { uv_async_send(&cancel_); });
        while (is_running_ || is_reading_) uv_run(&loop_, UV_RUN_ONCE);

        trim_output(output_limit);
        if (!timed_out_) return std::move(result_);
        const std::string limit = duration_text(std::chrono::duration<double>(*options_.timeout).count());
        throw ProcessTimeout(options_.command.front() + " timed out after " + limit, std::move(result_.output));
    }

private:
    template <class Handle>
    static Child& of(Handle* handle) {
        return *static_cast<Child*>(handle->loop->data);
    }

    void check(int code) const {
        if (code == 0) return;
        throw FileError(options_.command.front(), "can't be started: " + std::generic_category().message(-code));
    }

    void spawn() {
        std::array<uv_file, 2> ends{};
        check(uv_pipe(ends.data(), UV_NONBLOCK_PIPE, 0));
        const Descriptor write_end(ends[1]);
        uv_pipe_open(&pipe_, ends[0]);

        check(uv_async_init(&loop_, &exit_, [](uv_async_t* handle) { of(handle).end(); }));
        check(-start_process(options_, write_end.get(), id_));
        watcher_ = std::jthread([this] {
            await_exit(id_);
            uv_async_send(&exit_);
        });
        is_running_ = is_reading_ = true;
        uv_read_start(
            reinterpret_cast<uv_stream_t*>(&pipe_),
            [](uv_handle_t* handle, std::size_t, uv_buf_t* buffer) {
                *buffer = uv_buf_init(of(handle).buffer_.data(), of(handle).buffer_.size());
            },
            [](uv_stream_t* handle, ssize_t count, const uv_buf_t*) { of(handle).receive(count); });
    }

    void receive(ssize_t count) {
        if (count < 0) {
            is_reading_ = false;
            return;
        }
        result_.output.append(buffer_.data(), count);
        trim_output(2 * output_limit);
    }

    void trim_output(std::size_t above) {
        if (result_.output.size() > above) result_.output.erase(0, result_.output.size() - output_limit);
    }

    void end() {
        is_running_ = false;
        watcher_.join();
        kill_process_group(id_);
        reap(id_, result_);
        uv_timer_start(&timer_, [](uv_timer_t* handle) { of(handle).is_reading_ = false; }, linger_ms, 0);
    }

    void time_out() {
        timed_out_ = true;
        kill();
    }

    void kill() const {
        if (is_running_) kill_process_tree(id_);
    }

    const ProcessOptions& options_;
    uv_loop_t loop_{};
    int id_ = 0;
    std::jthread watcher_;
    uv_async_t exit_{};
    uv_pipe_t pipe_{};
    uv_timer_t timer_{};
    uv_async_t cancel_{};
    std::array<char, output_limit> buffer_{};
    ProcessResult result_;
    bool is_running_ = false;
    bool is_reading_ = false;
    bool timed_out_ = false;
};

/// Waits for a program on a thread of its own: on a worker, a slow one would hold up everyone's short calls.
struct Attendant {
    void attend(const std::stop_token& stop) {
        try {
            result = Child(options).run(stop);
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

std::string ProcessResult::describe() const {
    return signal != 0 ? "crashed (" + signal_name(signal) + ")" : "exited with status " + std::to_string(status);
}

Task<ProcessResult> run_process(ProcessOptions options) {
    assert(!options.command.empty() && "run_process needs a program: make it the first word of the command");
    const AnyJob job = co_await this_job();
    const Held<Attendant> attendant(job.runner().workers(), {std::move(options)});
    // A thread that a worker starts has that worker's priority, and so does its program.
    co_await on_worker([&](std::stop_token stop) {
        attendant->thread = std::jthread([&self = *attendant, stop = std::move(stop)] { self.attend(stop); });
    });
    co_await attendant->ended;
    if (attendant->error) std::rethrow_exception(std::exchange(attendant->error, nullptr));
    co_return std::move(attendant->result);
}

}  // namespace tw
