#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include <tickwork/base/name.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/coro/coro.hpp>

namespace tw {

struct Change {
    Name name;               ///< In full.
    bool is_folder = false;  ///< Or it may be one, so anything under it may have changed too.
    bool is_open = false;    ///< A program wrote to it, and hasn't closed it yet.
    std::int64_t time = 0;   ///< When it was last heard of, as stamps count it.
};

/// Hears of files that are saved, added, renamed or removed. It costs nothing while nothing changes, and never blocks
/// the runner's thread, not even as it dies.
///
///     tw::FolderWatch watch(runner.workers());
///     co_await tw::with_work([&](tw::Work& work) { watch.follow(folder, tw::FolderWatch::Depth::folder, work); });
///     for (;;) {
///         co_await list(folder);
///         co_await watch.changes();
///     }
class FolderWatch {
public:
    enum class Depth : std::uint8_t {
        itself,
        folder,  ///< Also its entries, except those that a scan passes over.
        tree,    ///< Also all that is in a folder which later takes its place. Its changes come under real names.
    };

    /// A burst of changes ends with `quiet_time` of quiet.
    explicit FolderWatch(Workers workers, std::chrono::milliseconds quiet_time = std::chrono::milliseconds(120));
    FolderWatch(const FolderWatch&) = delete;
    FolderWatch& operator=(const FolderWatch&) = delete;

    // These are for a worker, and throw `FileError` at the system's limit on watches.

    /// Follows a full path, which needn't exist, through any change to the folders and links that lead to it.
    void follow(const std::filesystem::path& path, Depth depth, const Work& work) const;
    /// Hears of a real folder's entries, and of all that is in any folder which is added to it later.
    void add_branch(const Name& real) const;
    /// A folder's entry that this turns down is no change, prolongs no burst and is not entered. It is called on
    /// another thread.
    void set_filter(std::function<bool(const Change&)> wanted) const;

    /// Gives all that changed since the last call, by name, once there is something and a burst of changes has ended.
    /// One job at a time may await it.
    Task<Held<std::vector<Change>>> changes();

private:
    class Listener;

    Workers workers_;
    std::shared_ptr<Listener> listener_;  ///< Its tasks share this, so they may outlive the watch.
};

}  // namespace tw
