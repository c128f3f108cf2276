#include <tickwork/platform/crash.hpp>

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <memory>
#include <string_view>
#include <utility>

namespace tw {
namespace {

struct FatalSignal {
    int number;
    std::string_view words;
    struct sigaction usual{};
};

// A signal handler can reach only globals, and they must last through the program's exit.
auto fatal_signals = std::to_array<FatalSignal>({{SIGSEGV, "Segmentation fault"},
                                                 {SIGBUS, "Bus error"},
                                                 {SIGFPE, "Arithmetic error"},
                                                 {SIGILL, "Illegal instruction"},
                                                 {SIGABRT, "Aborted"}});
std::array<char, NAME_MAX + 1> program_name{};
std::array<char, PATH_MAX> log_file{};
std::atomic_flag is_reported;
thread_local const std::string* note = nullptr;

/// A handler needs a stack of its own to report that the thread's has overflowed.
class HandlerStack {
public:
    HandlerStack() {
        stack_t present{};
        if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
        memory_ = std::make_unique_for_overwrite<Memory>();
        const stack_t stack{.ss_sp = memory_->data(), .ss_size = memory_->size()};
        sigaltstack(&stack, nullptr);
    }
    HandlerStack(const HandlerStack&) = delete;
    HandlerStack& operator=(const HandlerStack&) = delete;
    ~HandlerStack() {
        const stack_t none{.ss_flags = SS_DISABLE};
        if (memory_) sigaltstack(&none, nullptr);
    }

private:
    using Memory = std::array<char, 64 << 10>;
    std::unique_ptr<Memory> memory_;
};

void write_line(int descriptor, std::string_view cause) {
    const auto part = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
    const std::array parts{part(program_name.data()),
                           part(": crashed ("),
                           part(cause),
                           part(note != nullptr ? ") in " : ")"),
                           part(note != nullptr ? std::string_view(*note) : ""),
                           part("\n")};
    std::ignore = ::writev(descriptor, parts.data(), parts.size());
}

void report(int number, siginfo_t* info, void* /*context*/) {
    for (const FatalSignal& signal : fatal_signals) {
        if (signal.number != number) continue;
        if (!is_reported.test_and_set()) {
            write_line(STDERR_FILENO, signal.words);
            write_line(::open(log_file.data(), O_WRONLY | O_APPEND | O_CLOEXEC), signal.words);
        }
        sigaction(number, &signal.usual, nullptr);
    }
    // A fault happens again on the return, with its address. A signal that was sent has to be sent again.
    if (info->si_code <= 0) std::raise(number);
}

}  // namespace

CrashNote::CrashNote(const std::string* text) : outer_(std::exchange(note, text)) {
    thread_local const HandlerStack stack;
}

CrashNote::~CrashNote() { note = outer_; }

const std::string* CrashNote::current() { return note; }

void report_crashes(const std::string& program) {
    if (program_name.front() != '\0') return;
    program.copy(program_name.data(), program_name.size() - 1);
    struct sigaction action{};
    action.sa_sigaction = report;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (FatalSignal& signal : fatal_signals) sigaction(signal.number, &action, &signal.usual);
}

void log_crashes_to(const std::filesystem::path& file) {
    log_file = {};
    file.native().copy(log_file.data(), log_file.size() - 1);
}

}  // namespace tw
