#include <tickwork/platform/terminal.hpp>

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include <tickwork/platform/user.hpp>

namespace tw {
namespace {

using namespace std::chrono_literals;

sigset_t stop_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hang_up{};
    sigaction(SIGHUP, nullptr, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // Under nohup it is ignored, and stays so.
    return signals;
}

}  // namespace

std::size_t terminal_columns(std::FILE* stream) {
    winsize size{};
    if (::ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || environment_variable("TERM") == "dumb") return 0;
    return size.ws_col != 0 ? size.ws_col : 80;
}

void survive_failed_writes() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

Interrupts::Interrupts(std::function<void()> on_first, int exit_status) {
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    listener_ = std::jthread([signals, on_first = std::move(on_first), exit_status](const std::stop_token& stop) {
        int signal = 0;
        sigwait(&signals, &signal);
        if (stop.stop_requested()) return;
        on_first();
        // One key press can arrive twice, from the terminal and from a wrapper that passes it on.
        const auto patience_ends = std::chrono::steady_clock::now() + 1s;
        while (sigwait(&signals, &signal) == 0 && !stop.stop_requested()) {
            if (std::chrono::steady_clock::now() > patience_ends) std::_Exit(exit_status);
        }
    });
}

Interrupts::~Interrupts() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace tw
