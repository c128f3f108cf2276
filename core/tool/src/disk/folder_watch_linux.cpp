#include <tickwork/tool/folder_watch.hpp>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include <tickwork/tool/files.hpp>

#include "disk/disk.hpp"
#include "disk/walk.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A burst ends with this much quiet, or after `longest_burst` if it never does.
constexpr auto quiet_time = 120ms;
constexpr auto longest_burst = 3s;
constexpr std::uint32_t events =
    IN_CREATE | IN_DELETE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE | IN_ONLYDIR | IN_EXCL_UNLINK;

}  // namespace

/// Reads inotify on a thread of its own. Only workers call it.
class FolderWatch::Listener {
public:
    void add(const WatchOptions& options, Work& work) {
        const std::scoped_lock lock(mutex_);
        if (!thread_.joinable()) start();
        takes_all_ = takes_all_ || !options.wanted;
        if (options.wanted) filters_.push_back(options.wanted);
        for (const fs::path& folder : options.folders) add_folder(folder);
        for (const fs::path& root : options.trees) {
            trees_.push_back({root, options.ignored});
            add_tree(root, options.ignored, work);
        }
    }

    /// Is set once there is something to take.
    Event<> signal() {
        const std::scoped_lock lock(mutex_);
        return signal_;
    }

    std::vector<Change> take() {
        const std::scoped_lock lock(mutex_);
        if (error_) std::rethrow_exception(error_);
        signal_ = {};
        // If another burst has begun, its end will bring these too, unless they have waited long enough.
        if (burst_start_ && !is_overdue_) return {};
        std::vector<Change> changes(changes_.begin(), changes_.end());
        changes_.clear();
        is_overdue_ = false;
        return changes;
    }

private:
    struct Tree {
        fs::path root;
        std::vector<fs::path> ignored;
    };

    void start() {
        inotify_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
        if (!inotify_) throw system_error_at("fs.inotify.max_user_instances", "folders can't be watched");
        wake_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
        if (!wake_) throw system_error_at("eventfd", "folders can't be watched");
        thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
    }

    void add_folder(const fs::path& folder) {
        const int watch = ::inotify_add_watch(inotify_.get(), folder.c_str(), events);
        if (watch >= 0) {
            folders_[watch].insert(folder);
        } else if (errno == ENOSPC) {
            throw FileError(folder, "can't be watched: raise the system's limit, fs.inotify.max_user_watches");
        }
    }

    void add_tree(const fs::path& root, const std::vector<fs::path>& ignored, Work& work) {
        const Walk visitor{
            .ignored = ignored,
            .on_folder =
                [&](const std::string& prefix) {
                    add_folder((root / prefix).parent_path());
                    return true;
                },
            .on_file = [](const std::string&, std::string_view) {},
            .on_unreadable = [](const std::string&, const FileError&) {},
        };
        walk(root, visitor, work);
    }

    void listen(const std::stop_token& stop) {
        const std::stop_callback wake(stop, [this] { ::eventfd_write(wake_.get(), 1); });
        Work work(stop);
        for (int timeout = -1; !stop.stop_requested();) {
            std::array<pollfd, 2> waits{{{inotify_.get(), POLLIN, 0}, {wake_.get(), POLLIN, 0}}};
            ::poll(waits.data(), waits.size(), timeout);
            const std::scoped_lock lock(mutex_);
            try {
                read_events(work);
            } catch (const std::exception&) {
                error_ = std::current_exception();
                signal_.set();
                return;
            }
            timeout = end_burst_or_wait();
        }
    }

    /// Gives the milliseconds until the burst will have ended, or -1 if there is none.
    int end_burst_or_wait() {
        if (!burst_start_) return -1;
        const auto left = std::min(last_change_ + quiet_time, *burst_start_ + longest_burst) - Clock::now();
        if (left > 0s) return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
        is_overdue_ = Clock::now() < last_change_ + quiet_time;
        burst_start_.reset();
        signal_.set();
        return -1;
    }

    void read_events(Work& work) {
        alignas(inotify_event) std::array<char, 64 << 10> buffer;
        const ssize_t size = ::read(inotify_.get(), buffer.data(), buffer.size());
        for (ssize_t offset = 0; offset < size;) {
            const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
            offset += sizeof event + event.len;
            if ((event.mask & IN_Q_OVERFLOW) != 0) {
                note_everything(work);
            } else if ((event.mask & IN_IGNORED) != 0) {
                folders_.erase(event.wd);
            } else if (event.len > 0 && folders_.contains(event.wd) && !is_passed_over(event.name)) {
                for (const fs::path& folder : std::set(folders_[event.wd])) hear(folder / event.name, event.mask, work);
            }
        }
    }

    void hear(const fs::path& path, std::uint32_t mask, Work& work) {
        const bool is_folder = (mask & IN_ISDIR) != 0;
        if (is_folder && (mask & IN_MOVED_FROM) != 0) {
            for (auto& [watch, paths] : folders_) {
                std::erase_if(paths, [&](const fs::path& known) { return is_within(known, path); });
            }
        }
        if (is_folder && (mask & (IN_CREATE | IN_MOVED_TO | IN_ATTRIB)) != 0) {
            for (const Tree& tree : trees_) {
                if (is_within(path, tree.root)) add_tree(path, tree.ignored, work);
            }
        }
        note({path, is_folder});
    }

    /// The system has dropped events.
    void note_everything(Work& work) {
        for (const Tree& tree : trees_) add_tree(tree.root, tree.ignored, work);
        for (const auto& [watch, paths] : folders_) {
            for (const fs::path& path : paths) note({path, true});
        }
    }

    void note(Change change) {
        if (!takes_all_ && std::ranges::none_of(filters_, [&](const auto& wanted) { return wanted(change); })) return;
        changes_.insert(std::move(change));
        last_change_ = Clock::now();
        if (!burst_start_) burst_start_ = last_change_;
    }

    std::mutex mutex_;
    Descriptor inotify_;
    Descriptor wake_;
    std::map<int, std::set<fs::path>> folders_;  ///< By watch. Links can give one folder several paths.
    std::vector<Tree> trees_;
    std::vector<std::function<bool(const Change&)>> filters_;
    bool takes_all_ = false;
    std::set<Change> changes_;
    std::optional<Clock::time_point> burst_start_;
    Clock::time_point last_change_;
    bool is_overdue_ = false;
    Event<> signal_;
    std::exception_ptr error_;
    std::jthread thread_;
};

namespace {

template <class Listener>
Task<> add_to(std::shared_ptr<Listener> listener, WatchOptions options) {
    co_await on_worker([&](std::stop_token stop) {
        Work work(std::move(stop));
        listener->add(options, work);
    });
}

template <class Listener>
Task<Held<std::vector<Change>>> next_changes(std::shared_ptr<Listener> listener, Workers workers) {
    Held<std::vector<Change>> changes(workers, {});
    while (changes->empty()) {
        const Event<> signal = co_await on_worker([&] { return listener->signal(); });
        co_await signal;
        co_await on_worker([&] { *changes = listener->take(); });
    }
    co_return changes;
}

}  // namespace

FolderWatch::FolderWatch(Workers workers)
    : workers_(std::move(workers)), listener_(new Listener, [pool = workers_](Listener* listener) {
          pool.dispose(std::unique_ptr<Listener>(listener));
      }) {}

Task<> FolderWatch::add(WatchOptions options) { return add_to(listener_, std::move(options)); }

Task<Held<std::vector<Change>>> FolderWatch::changes() { return next_changes(listener_, workers_); }

}  // namespace tw
