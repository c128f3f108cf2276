#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <thread>

namespace tw {

/// The width of the terminal behind a stream, or 0 if it is a pipe, a file or a terminal that can't redraw a line.
[[nodiscard]] std::size_t terminal_columns(std::FILE* stream);

/// Makes a closed pipe, or a file over the size limit, an error to handle instead of the end of the process.
void survive_failed_writes();

/// Hears Ctrl-C, SIGTERM and a hang-up. Make it before any other thread starts.
class Interrupts {
public:
    /// `on_first` is called on another thread. A further one, a second later or more, exits at once with the status.
    Interrupts(std::function<void()> on_first, int exit_status);
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    ~Interrupts();

private:
    std::jthread listener_;
};

}  // namespace tw
