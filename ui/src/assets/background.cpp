#include "background.hpp"

#include <algorithm>

#include <tickwork/base/file.hpp>

namespace tw::ui::browser {

namespace {

/// A folder that is gone is watched through the nearest one above it, so that its return is noticed.
Task<> watch_or_await(FolderWatch& watch, const std::vector<fs::path>& folders) {
    WatchOptions options = co_await on_worker([&] {
        WatchOptions present;
        for (fs::path folder : folders) {
            std::error_code missing;
            while (folder.has_relative_path() && !fs::is_directory(folder, missing)) folder = folder.parent_path();
            present.folders.push_back(std::move(folder));
        }
        return present;
    });
    co_await watch.add(std::move(options));
}

}  // namespace

void JobSlot::start(std::string name, Task<> task, Priority priority) {
    cancel();
    job_ = runner_.start({.name = std::move(name), .priority = priority, .kind = JobKind::internal}, std::move(task));
}

void JobSlot::cancel() { std::exchange(job_, {}).cancel(); }

void Follower::follow(std::vector<fs::path> folders) {
    if (folders == folders_) return;
    folders_ = std::move(folders);
    ready_ = {};
    job_.cancel();
    if (!folders_.empty()) job_.start("Follow changes on disk", listen(folders_));
}

Task<> Follower::listen(std::vector<fs::path> folders) {
    try {
        FolderWatch watch(job_.workers());
        co_await watch_or_await(watch, folders);
        ready_.set();
        for (;;) {
            const auto changes = co_await watch.changes();
            co_await watch_or_await(watch, folders);
            listener_(*changes);
        }
    } catch (const FileError&) {
        // At the system's limit on watches, folders still list, and Refresh lists them again.
        ready_.set();
    }
}

bool touches(const std::vector<Change>& changes, const fs::path& path) {
    const auto holds = [](std::string_view folder, std::string_view inner) {
        return inner.starts_with(folder) &&
               (inner.size() == folder.size() || inner[folder.size()] == '/' || folder.ends_with('/'));
    };
    return std::ranges::any_of(changes, [&](const Change& change) {
        return holds(path.native(), change.path.native()) || holds(change.path.native(), path.native());
    });
}

fs::path tidy(const fs::path& path) {
    const fs::path normal = path.lexically_normal();
    return normal.has_filename() || !normal.has_relative_path() ? normal : normal.parent_path();
}

std::string cause_of(const std::exception& error) {
    const auto* file_error = dynamic_cast<const FileError*>(&error);
    return file_error != nullptr ? file_error->cause() : error.what();
}

}  // namespace tw::ui::browser
