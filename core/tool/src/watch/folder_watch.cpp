#include <tickwork/tool/folder_watch.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include <tickwork/platform/folder_events.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Depth = FolderWatch::Depth;
using Kind = FolderEvent::Kind;

/// A burst that never falls quiet ends after this long.
constexpr auto longest_burst = 3s;
constexpr int most_links_in_a_path = 40;

}  // namespace

/// Reads the system's events on a thread of its own. Only workers call it.
class FolderWatch::Listener {
public:
    explicit Listener(std::chrono::milliseconds quiet_time) : quiet_time_(quiet_time) {}

    void follow(const fs::path& path, Depth depth, const Work& work) {
        const std::scoped_lock lock(mutex_);
        start();
        const auto [entry, is_new] = followed_.try_emplace(name_of(path), depth);
        if (!is_new && entry->second >= depth) return;
        entry->second = depth;
        // Whoever follows a tree adds its present branches as it reads them.
        trace(entry->first, depth == Depth::tree ? Depth::itself : depth, work);
    }

    void add_branch(const Name& real) {
        const std::scoped_lock lock(mutex_);
        start();
        add_folder(real, true);
    }

    void set_filter(std::function<bool(const Change&)> wanted) {
        const std::scoped_lock lock(mutex_);
        wanted_ = std::move(wanted);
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
        std::vector<Change> changes;
        // If another burst has begun, its end will bring these too, unless they have waited long enough.
        if (burst_start_ && !is_overdue_) return changes;
        changes.reserve(changes_.size());
        for (auto& [name, change] : std::exchange(changes_, {})) changes.push_back(std::move(change));
        is_overdue_ = false;
        return changes;
    }

private:
    void start() {
        if (events_) return;
        events_.emplace();
        thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
    }

    void add_folder(const Name& folder, bool is_branch) {
        events_->add(folder, true);
        listed_[folder] |= is_branch;
    }

    void add_tree(const Name& root, const Work& work) {
        const auto on_folder = [&](const Name& name, const Name& real) {
            if (!name.empty() && wanted_ && !wanted_({root / name, true})) return false;
            add_folder(real, true);
            return true;
        };
        try {
            walk(path_of(root), {.on_folder = on_folder}, work);
        } catch (const FileError&) {
            return;  // The build that follows meets the same, and says so.
        }
    }

    /// Goes the way that the system would, and watches each folder on it before looking at the next entry.
    void trace(const Name& followed, Depth depth, const Work& work) {
        const fs::path path = path_of(followed);
        std::deque<fs::path> parts(path.begin(), path.end());
        fs::path reached;
        for (int links = 0; !parts.empty() && links <= most_links_in_a_path;) {
            const fs::path part = std::move(parts.front());
            parts.pop_front();
            const fs::path entry = tidy(reached / part);
            if (part.has_filename() && part != "." && part != "..") {
                events_->add(name_of(reached), parts.empty() && depth == Depth::itself);
                on_the_way_[name_of(entry)].insert(followed);
            }
            std::error_code not_a_link;
            const fs::path target = fs::read_symlink(entry, not_a_link);
            if (not_a_link) reached = entry;
            parts.insert(parts.begin(), target.begin(), target.end());
            links += not_a_link ? 0 : 1;
        }
        if (depth == Depth::folder) add_folder(followed, false);
        if (depth == Depth::tree && status_of(followed).kind == FileKind::folder) add_tree(name_of(reached), work);
        if (depth == Depth::tree) events_->add(name_of(reached.parent_path()), true);
    }

    void listen(const std::stop_token& stop) {
        const Work work(stop);
        for (std::optional<std::chrono::milliseconds> timeout; !stop.stop_requested();) {
            events_->wait(timeout, stop);
            const std::scoped_lock lock(mutex_);
            try {
                for (const FolderEvent& event : events_->take()) hear(event, work);
            } catch (const std::exception&) {
                error_ = std::current_exception();
                signal_.set();
                return;
            }
            timeout = end_burst_or_wait();
        }
    }

    /// Gives the time until the burst will have ended, if there is one.
    std::optional<std::chrono::milliseconds> end_burst_or_wait() {
        if (!burst_start_) return std::nullopt;
        const auto left = std::min(last_change_ + quiet_time_, *burst_start_ + longest_burst) - Clock::now();
        if (left > 0s) return std::chrono::ceil<std::chrono::milliseconds>(left);
        is_overdue_ = Clock::now() < last_change_ + quiet_time_;
        burst_start_.reset();
        signal_.set();
        return std::nullopt;
    }

    void hear(const FolderEvent& event, const Work& work) {
        const bool is_open = event.kind == Kind::written;
        const bool may_lead_elsewhere = event.is_folder || event.kind == Kind::added || event.kind == Kind::removed;
        if (const auto way = on_the_way_.find(event.name); way != on_the_way_.end()) {
            for (const Name& followed : std::set(way->second)) {
                if (may_lead_elsewhere) trace(followed, followed_.at(followed), work);
                note({followed, may_lead_elsewhere, is_open});
            }
        }
        const auto folder = listed_.find(event.kind == Kind::lost ? event.name : event.name.parent());
        if (event.kind == Kind::lost && !event.name.has_parent()) hear_of_all(work);
        if (folder == listed_.end()) return;
        const bool is_branch = folder->second;
        // A step may ask for side files.
        const std::string_view leaf = event.name.leaf();
        const bool may_matter = !is_entry_passed_over(leaf, event.is_folder) || (is_branch && is_side_file(leaf));
        if (event.kind != Kind::lost && !may_matter) return;
        const bool is_new_link = event.kind == Kind::added && !event.is_folder && is_link(event.name);
        const Change change{event.name, event.is_folder || is_new_link, is_open};
        if (wanted_ && !wanted_(change)) return;
        if (is_branch && change.is_folder && event.kind != Kind::removed) add_tree(event.name, work);
        note(change);
    }

    void hear_of_all(const Work& work) {
        for (const auto& [followed, depth] : followed_) {
            trace(followed, depth, work);
            note({followed, true});
        }
    }

    void note(Change change) {
        change.time = stamp_time();
        Change& known = changes_[change.name];
        change.is_folder |= known.is_folder;
        known = std::move(change);
        last_change_ = Clock::now();
        if (!burst_start_) burst_start_ = last_change_;
    }

    const std::chrono::milliseconds quiet_time_;
    std::mutex mutex_;
    std::optional<FolderEvents> events_;
    std::map<Name, Depth> followed_;
    std::map<Name, std::set<Name>> on_the_way_;  ///< For a real entry, the followed paths that lead through it.
    std::map<Name, bool> listed_;                ///< The folders whose entries count, and whether each is a branch.
    std::function<bool(const Change&)> wanted_;
    std::map<Name, Change> changes_;
    std::optional<Clock::time_point> burst_start_;
    Clock::time_point last_change_;
    bool is_overdue_ = false;
    Event<> signal_;
    std::exception_ptr error_;
    std::jthread thread_;
};

namespace {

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

FolderWatch::FolderWatch(Workers workers, std::chrono::milliseconds quiet_time)
    : workers_(std::move(workers)), listener_(new Listener(quiet_time), [pool = workers_](Listener* listener) {
          pool.dispose(std::unique_ptr<Listener>(listener));
      }) {}

void FolderWatch::follow(const fs::path& path, Depth depth, const Work& work) const {
    listener_->follow(path, depth, work);
}
void FolderWatch::add_branch(const Name& real) const { listener_->add_branch(real); }
void FolderWatch::set_filter(std::function<bool(const Change&)> wanted) const {
    listener_->set_filter(std::move(wanted));
}

Task<Held<std::vector<Change>>> FolderWatch::changes() { return next_changes(listener_, workers_); }

}  // namespace tw
