#pragma once

#include <cstddef>
#include <cstdio>
#include <thread>

#include <tickwork/coro/coro.hpp>

namespace tw {

enum ExitStatus : int { exit_ok = 0, exit_failed = 1, exit_wrong_call = 2, exit_cancelled = 130 };

/// The width of the terminal behind a stream, or 0 if it is a pipe, a file or a terminal that can't redraw a line.
[[nodiscard]] std::size_t terminal_columns(std::FILE* stream);

[[nodiscard]] bool has_display();

/// Makes a closed pipe, or a file over the size limit, an error to handle instead of the end of the process.
void survive_failed_writes();

/// Turns Ctrl-C, SIGTERM and a hang-up into an event. Another, a second later or more, ends the process at once.
/// Make it before any other thread starts.
class Interrupts {
public:
    Interrupts();
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    ~Interrupts();

    [[nodiscard]] const Event<>& first() const { return first_; }

private:
    Event<> first_;
    std::jthread listener_;
};

}  // namespace tw
