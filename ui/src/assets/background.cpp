#include "background.hpp"

#include <algorithm>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/with_work.hpp>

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
    if (!folders_.empty()) job_.start("Follow changes on disk", listen(folders_));
}

Task<> Follower::listen(std::vector<fs::path> folders) {
    try {
        FolderWatch watch(job_.workers());
        co_await with_work([&](Work& work) {
            for (const fs::path& folder : folders) watch.follow(folder, FolderWatch::Depth::folder, work);
        });
        ready_.set();
        for (;;) {
            const auto changes = co_await watch.changes();
            listener_(*changes);
        }
    } catch (const FileError&) {
        // At the system's limit on watches, folders still list, and Refresh lists them again.
        ready_.set();
    }
}

bool touches(const std::vector<Change>& changes, const fs::path& path) {
    const Name name = name_of(path);
    return std::ranges::any_of(
        changes, [&](const Change& change) { return change.name.is_within(name) || name.is_within(change.name); });
}

std::string cause_of(const std::exception& error) {
    const auto* file_error = dynamic_cast<const FileError*>(&error);
    return file_error != nullptr ? file_error->cause() : error.what();
}

}  // namespace tw::ui::browser
