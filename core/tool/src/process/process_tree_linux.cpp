#include "process/process_tree.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <vector>

#include "disk/disk.hpp"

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

}  // namespace

int start_process(const ProcessOptions& options, int output, int& id) {
    // A host that was started with this signal ignored would never learn how its children ended.
    struct sigaction on_child{};
    ::sigaction(SIGCHLD, nullptr, &on_child);
    if (on_child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&files, options.folder.c_str());

    // The signals that the host blocks or ignores are its own business.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    std::vector<std::string> words = options.command;
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
    const int error = posix_spawnp(&id, arguments[0], &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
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

std::string signal_name(int signal) { return ::strsignal(signal); }

}  // namespace tw
