#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include <tickwork/coro/coro.hpp>

namespace tw {

struct Change {
    std::filesystem::path path;
    bool is_folder = false;  ///< Anything under it may have changed too.

    [[nodiscard]] auto operator<=>(const Change&) const = default;
};

struct WatchOptions {
    std::vector<std::filesystem::path> folders;  ///< Watched without their subfolders.
    std::vector<std::filesystem::path> trees;    ///< Watched with their subfolders, present and future.
    std::vector<std::filesystem::path> ignored;  ///< Subfolders of the trees to leave out.
    /// If given, what it turns down is no change and prolongs no burst. It is called on another thread.
    std::function<bool(const Change&)> wanted;
};

/// Hears of files that are saved, added, renamed or removed, except those that a scan passes over.
/// It costs nothing while nothing changes, and never blocks the runner's thread, not even as it dies.
///
///     tw::FolderWatch watch(runner.workers());
///     co_await watch.add({.folders = {folder}});
///     for (;;) {
///         co_await list(folder);
///         co_await watch.changes();
///     }
class FolderWatch {
public:
    explicit FolderWatch(Workers workers);
    FolderWatch(const FolderWatch&) = delete;
    FolderWatch& operator=(const FolderWatch&) = delete;

    /// A folder that is missing or unreadable is left out. Throws `FileError` at the system's limit on watches.
    Task<> add(WatchOptions options);

    /// Gives all that changed since the last call, once there is something and a burst of changes has ended.
    /// One job at a time may await it.
    Task<Held<std::vector<Change>>> changes();

private:
    class Listener;

    Workers workers_;
    std::shared_ptr<Listener> listener_;  ///< Its tasks share this, so they may outlive the watch.
};

}  // namespace tw
