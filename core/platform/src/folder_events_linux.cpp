#include <tickwork/platform/folder_events.hpp>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>

#include "system_error.hpp"

namespace tw {
namespace {

using Kind = FolderEvent::Kind;

Kind kind_of(std::uint32_t mask) {
    if ((mask & (IN_CREATE | IN_MOVED_TO)) != 0) return Kind::added;
    if ((mask & (IN_DELETE | IN_MOVED_FROM)) != 0) return Kind::removed;
    return (mask & IN_MODIFY) != 0 ? Kind::written : Kind::changed;
}

}  // namespace

FolderEvents::FolderEvents() : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    if (!events_) throw system_error_at("fs.inotify.max_user_instances", "folders can't be watched");
    wake_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
    if (!wake_) throw system_error_at("eventfd", "folders can't be watched");
}

void FolderEvents::add(const Name& folder, bool with_writes) {
    constexpr std::uint32_t always = IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_ONLYDIR | IN_EXCL_UNLINK;
    const std::uint32_t mask = always | IN_MASK_ADD | (with_writes ? IN_MODIFY | IN_CLOSE_WRITE : 0);
    const int watch = ::inotify_add_watch(events_.get(), folder.text().c_str(), mask);
    if (watch >= 0) {
        folders_[watch].insert(folder);
    } else if (errno == ENOSPC) {
        throw FileError(path_of(folder), "can't be watched: raise the system's limit, fs.inotify.max_user_watches");
    }
}

void FolderEvents::wait(std::optional<std::chrono::milliseconds> timeout, const std::stop_token& stop) const {
    const std::stop_callback wake(stop, [this] { ::eventfd_write(wake_.get(), 1); });
    std::array<pollfd, 2> waits{{{events_.get(), POLLIN, 0}, {wake_.get(), POLLIN, 0}}};
    ::poll(waits.data(), waits.size(), timeout ? static_cast<int>(timeout->count()) : -1);
}

std::vector<FolderEvent> FolderEvents::take() {
    std::vector<FolderEvent> events;
    alignas(inotify_event) std::array<char, 64 << 10> buffer;
    const ssize_t size = ::read(events_.get(), buffer.data(), buffer.size());
    for (ssize_t offset = 0; offset < size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
        offset += sizeof event + event.len;
        if ((event.mask & IN_Q_OVERFLOW) != 0) {
            for (const auto& [watch, names] : folders_) {
                for (const Name& name : names) events.push_back({name, Kind::lost, true});
            }
        }
        if ((event.mask & IN_IGNORED) != 0) folders_.erase(event.wd);
        if (event.len == 0 || !folders_.contains(event.wd)) continue;
        const bool is_folder = (event.mask & IN_ISDIR) != 0;
        for (const Name& folder : std::set(folders_[event.wd])) {
            const Name name = folder.joined(event.name);
            events.push_back({name, kind_of(event.mask), is_folder});
            if (!is_folder || (event.mask & IN_MOVED_FROM) == 0) continue;
            // A watch moves with its folder, and would go on giving the old name.
            for (auto& [watch, names] : folders_)
                std::erase_if(names, [&](const Name& old) { return old.is_within(name); });
        }
    }
    return events;
}

}  // namespace tw
