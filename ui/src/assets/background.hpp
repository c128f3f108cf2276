#pragma once

// How the browser's parts run jobs and hear of changes on disk.

#include <exception>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>
#include <tickwork/tool/folder_watch.hpp>

namespace tw::ui::browser {

namespace fs = std::filesystem;

/// Holds one internal job, which is cancelled when another takes its place or the slot dies.
/// So the job's body may use the slot's owner, but its worker calls may not.
class JobSlot {
public:
    explicit JobSlot(Runner& runner) : runner_(runner) {}
    JobSlot(const JobSlot&) = delete;
    JobSlot& operator=(const JobSlot&) = delete;
    ~JobSlot() { cancel(); }

    void start(std::string name, Task<> task, Priority priority = Priority::high);
    void cancel();
    [[nodiscard]] bool is_busy() const { return !job_.is_finished(); }
    [[nodiscard]] const Workers& workers() const { return runner_.workers(); }

private:
    Runner& runner_;
    AnyJob job_;
};

/// Reports changes in some folders, not counting their subfolders.
class Follower {
public:
    using Listener = std::function<void(const std::vector<Change>&)>;
    Follower(Runner& runner, Listener listener) : listener_(std::move(listener)), job_(runner) {}

    /// Replaces the folders. It does nothing if they are the same.
    void follow(std::vector<fs::path> folders);
    [[nodiscard]] const std::vector<fs::path>& folders() const { return folders_; }
    /// Await it before reading the folders, so that no change falls between the reading and the watch.
    [[nodiscard]] Event<> ready() const { return ready_; }

private:
    Task<> listen(std::vector<fs::path> folders);

    Listener listener_;
    std::vector<fs::path> folders_;
    Event<> ready_;
    JobSlot job_;
};

/// Whether any change is to the path, to something in it, or to a folder above it.
[[nodiscard]] bool touches(const std::vector<Change>& changes, const fs::path& path);

/// An error's message without the file's path, for a place that already names the file.
[[nodiscard]] std::string cause_of(const std::exception& error);

}  // namespace tw::ui::browser
