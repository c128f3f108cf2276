#include "terminal/system.hpp"

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

namespace tw {
namespace {

using namespace std::chrono_literals;

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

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
    if (::ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") return 0;
    return size.ws_col != 0 ? size.ws_col : 80;
}

bool has_display() { return !variable("DISPLAY").empty() || !variable("WAYLAND_DISPLAY").empty(); }

void survive_failed_writes() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

Interrupts::Interrupts() {
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    listener_ = std::jthread([this, signals](const std::stop_token& stop) {
        int signal = 0;
        sigwait(&signals, &signal);
        if (stop.stop_requested()) return;
        first_.set();
        // One key press can arrive twice, from the terminal and from a wrapper that passes it on.
        const auto patience_ends = std::chrono::steady_clock::now() + 1s;
        while (sigwait(&signals, &signal) == 0 && !stop.stop_requested()) {
            if (std::chrono::steady_clock::now() > patience_ends) std::_Exit(exit_cancelled);
        }
    });
}

Interrupts::~Interrupts() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace tw
