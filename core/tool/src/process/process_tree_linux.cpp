#include "process/process_tree.hpp"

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
