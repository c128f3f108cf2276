#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <system_error>
#include <thread>

#include <tickwork/base/file.hpp>
#include <tickwork/coro/event.hpp>

#include "editor/desktop.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// The kernel's `sched_attr`, which the C library declares only from version 2.41.
struct SchedulingAttributes {
    std::uint32_t size = sizeof(SchedulingAttributes);
    std::uint32_t policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t slice_nanoseconds = 0;
    std::uint64_t deadline = 0;
    std::uint64_t period = 0;
};

/// The XDG Base Directory Specification has a relative path count as unset.
fs::path folder_from(const char* variable, const fs::path& otherwise) {
    const char* value = std::getenv(variable);
    return value != nullptr && value[0] == '/' ? fs::path(value) : otherwise;
}

/// Runs xdg-open in a session of its own, with none of the editor's files, and returns why it failed, if it did.
std::string open_folder(std::string folder) {
    std::error_code missing;
    if (!fs::is_directory(folder, missing)) return "there is no such folder";
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    std::string program = "xdg-open";
    const std::array<char*, 3> arguments = {program.data(), folder.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawnp(&child, program.c_str(), &files, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) return "can't run xdg-open: " + std::generic_category().message(error);
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) && WEXITSTATUS(status) != 0 ? "xdg-open found no file manager for it" : "";
}

}  // namespace

UserFolders user_folders() {
    fs::path home = folder_from("HOME", {});
    if (home.empty()) {
        const passwd* user = getpwuid(getuid());
        home = user != nullptr ? user->pw_dir : "/";
    }
    return {.home = home,
            .config = folder_from("XDG_CONFIG_HOME", home / ".config") / "tickwork",
            .state = folder_from("XDG_STATE_HOME", home / ".local/state") / "tickwork",
            .data = folder_from("XDG_DATA_HOME", home / ".local/share") / "tickwork"};
}

Task<> show_in_file_manager(fs::path folder) {
    // Not a worker: xdg-open may last as long as the file manager, which would also inherit a worker's low priority.
    const Event<std::string> ended;
    std::thread([ended, folder] { ended.set(open_folder(folder.string())); }).detach();
    const std::string& cause = co_await ended;
    if (!cause.empty()) throw FileError(folder, cause);
}

void prepare_worker_thread(std::size_t number, bool background) {
    pthread_setname_np(pthread_self(), ("worker " + std::to_string(number)).c_str());
    // Both settings belong to the thread. A long time slice lets any thread that wakes take the core at once, from
    // Linux 6.12 on. SCHED_IDLE would draw no more smoothly, and would stop a batch dead beside a compile.
    const SchedulingAttributes attributes{
        .policy = SCHED_BATCH,
        .nice = std::min(19, getpriority(PRIO_PROCESS, 0) + (background ? 10 : 3)),
        .slice_nanoseconds = 20'000'000,
    };
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace tw
