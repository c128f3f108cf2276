#include "process_tree.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

struct Process {
    int id = 0;
    int parent = 0;
    int group = 0;
    int session = 0;
};

std::vector<Process> list_processes() {
    std::vector<Process> processes;
    list_folder("/proc", [&](std::string_view name, FileKind) {
        if (name.find_first_not_of("0123456789") != std::string_view::npos) return;
        std::string line;
        std::getline(std::ifstream("/proc/" + std::string(name) + "/stat"), line, '\0');
        // The program's name comes in brackets, and may hold anything.
        std::istringstream fields(line.substr(line.rfind(')') + 1));
        Process process{std::stoi(std::string(name))};
        if (char state = 0; fields >> state >> process.parent >> process.group >> process.session) {
            processes.push_back(process);
        }
    });
    return processes;
}

/// All that the child needs, made beforehand: until it runs the program it shares our memory, and may not allocate.
struct ChildSetup {
    const char* program;
    char* const* arguments;
    const char* folder;
    int output;
    int line;
    int failure_pipe;
    int parent;
};

[[noreturn]] void become_program(const ChildSetup& setup) {
    ::setsid();
    // The signals that the host handles, blocks or ignores are its own business.
    struct sigaction usual{};
    usual.sa_handler = SIG_DFL;
    for (int signal = 1; signal < NSIG; ++signal) ::sigaction(signal, &usual, nullptr);
    ::sigprocmask(SIG_SETMASK, &usual.sa_mask, nullptr);

    const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
    const bool is_ours = setup.output >= 0;
    ::dup2(is_ours ? setup.output : nothing, STDOUT_FILENO);
    ::dup2(is_ours ? setup.output : nothing, STDERR_FILENO);
    ::dup2(nothing, STDIN_FILENO);
    constexpr unsigned on_exec = 4;  // CLOSE_RANGE_CLOEXEC, for files that a library has opened without that flag.
    ::syscall(SYS_close_range, 3U, ~0U, on_exec);
    // A descendant whose parent ends then stays in this tree, where a kill finds it.
    if (is_ours) ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (setup.line >= 0) {
        constexpr int its_line = 3;
        ::dup2(setup.line, its_line);
        ::fcntl(its_line, F_SETFD, 0);
    } else if (is_ours) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (::getppid() != setup.parent) ::_exit(1);
    }
    if (*setup.folder == '\0' || ::chdir(setup.folder) == 0) ::execv(setup.program, setup.arguments);
    const int error = errno;
    std::ignore = ::write(setup.failure_pipe, &error, sizeof error);
    ::_exit(1);
}

[[gnu::noinline]] int start_child(const ChildSetup& setup) {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn can't call prctl, and fork would copy the editor.
    const int id = ::vfork();
    if (id == 0) become_program(setup);
    return id;
}

}  // namespace

int start_process(const ProcessOptions& options, int output, int line) {
    const auto refuse = [&](int error) {
        return FileError(options.command.front(), "can't be started: " + std::generic_category().message(error));
    };
    const std::filesystem::path program = find_program(options.command.front(), options.folder);
    if (program.empty()) throw refuse(ENOENT);
    std::vector<std::string> words = options.command;
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();

    // A host that was started with this signal ignored would never learn how its children ended.
    struct sigaction on_child{};
    ::sigaction(SIGCHLD, nullptr, &on_child);
    if (on_child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw refuse(errno);
    const Descriptor failure(ends[0]);
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const int id =
        start_child({program.c_str(), arguments.data(), options.folder.c_str(), output, line, ends[1], ::getpid()});
    int error = errno;
    ::close(ends[1]);
    const bool has_failed = id < 0 || ::read(failure.get(), &error, sizeof error) > 0;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (!has_failed) return id;
    if (id > 0) ::waitpid(id, nullptr, 0);
    throw refuse(error);
}

void await_exit(int id) {
    siginfo_t ending{};
    while (::waitid(P_PID, id, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
}

void reap(int id, ProcessResult& result) {
    int ending = 0;
    if (::waitpid(id, &ending, 0) != id) {
        result.status = -1;  // Its status is lost, and must not pass for success.
    } else if (WIFSIGNALED(ending)) {
        result.signal = WTERMSIG(ending);
    } else {
        result.status = WEXITSTATUS(ending);
    }
}

void kill_process_tree(int leader) {
    // Each is stopped as it is found, so that none can start another, or orphan one, behind the search.
    ::kill(-leader, SIGSTOP);
    std::set<int> tree{leader};
    for (std::size_t known = 0; known != tree.size();) {
        known = tree.size();
        for (const Process& process : list_processes()) {
            const bool belongs = tree.contains(process.parent) || tree.contains(process.session);
            if (belongs && tree.insert(process.id).second) ::kill(process.id, SIGSTOP);
        }
    }
    for (const int id : tree) ::kill(id, SIGKILL);
    kill_process_group(leader);
}

void kill_process_group(int leader) { ::kill(-leader, SIGKILL); }

}  // namespace tw
