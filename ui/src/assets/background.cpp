#include "background.hpp"

#include <tickwork/base/file.hpp>

namespace tw::ui::browser {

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
    if (!folders_.empty()) job_.start("Follow changes on disk", listen({.folders = folders_}));
}

Task<> Follower::listen(WatchOptions options) {
    try {
        FolderWatch watch(job_.workers());
        co_await watch.add(options);
        ready_.set();
        for (;;) {
            const auto changes = co_await watch.changes();
            // A folder that was removed and made again needs a new watch.
            co_await watch.add(options);
            listener_(*changes);
        }
    } catch (const FileError&) {
        // At the system's limit on watches, folders still list, and Refresh lists them again.
        ready_.set();
    }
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
