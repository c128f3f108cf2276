#include <tickwork/script/scripts.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <stop_token>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/folder_watch.hpp>
#include <tickwork/tool/with_work.hpp>

#include "pool.hpp"
#include "publisher.hpp"
#include "search.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;
using namespace script;
using Owner = ScriptFile::Owner;

constexpr std::size_t most_loading_at_once = 16;

/// A script as the last look at the disk found it.
struct Seen {
    ScriptPlace place;
    Owner owner = Owner::project;
    std::string module_stamps;
    bool is_wanted = false;                  ///< It may declare one of the names that were asked for.
    std::shared_ptr<const Listing> listing;  ///< Null unless there is a current one.
};

struct Found {
    std::vector<Seen> scripts;
    std::vector<Name> folders;
};

/// All that a look at the disk goes by, as a worker needs it.
struct Search {
    std::shared_ptr<Pool> pool;
    ScriptOptions options;
    fs::path project;
    bool is_trusted = false;
    bool ignores_cache = false;
    std::vector<std::string> names;
    std::map<fs::path, std::shared_ptr<const Listing>> known;

    [[nodiscard]] Found run(Work& work) const {
        const std::string interpreter = pool->interpreter.identity();
        const std::array roots{std::pair(Owner::standard, script_data_folder() / "scripts"),
                               std::pair(Owner::user, options.user_folder),
                               std::pair(Owner::project, project.empty() ? fs::path() : project / scripts_folder_name)};
        Found found;
        for (const auto& [owner, root] : roots) {
            if (root.empty() || (owner == Owner::project && root == options.user_folder)) continue;
            const ScriptFolder folder = find_scripts(root, work);
            found.folders.insert(found.folders.end(), folder.folders.begin(), folder.folders.end());
            for (const FoundScript& script : folder.scripts) {
                const bool sees_project = owner == Owner::project || (owner == Owner::user && is_trusted);
                Seen seen{{script.file, root, sees_project ? project : "", interpreter + folder.module_names},
                          owner,
                          folder.module_stamps,
                          names.empty() || mentions(script.text, names)};
                if (owner != Owner::project || is_trusted) seen.listing = current_listing(seen.place, work);
                found.scripts.push_back(std::move(seen));
            }
        }
        return found;
    }

    [[nodiscard]] std::shared_ptr<const Listing> current_listing(const ScriptPlace& place, Work& work) const {
        if (ignores_cache) return nullptr;
        const auto last = known.find(place.file);
        if (last != known.end() && last->second) {
            const Listing& listing = *last->second;
            if (listing.place == place && listing.is_current(work)) return last->second;
            // The warm parent holds the packages as they were.
            if (installed_packages(listing.package_folders) != listing.packages) pool->interpreter.restart();
        }
        return cached_listing(place, options.cache_folder, work);
    }
};

}  // namespace

class Scripts::Library {
public:
    Library(Runner& runner, Registry& tools, Commands& commands, ScriptOptions its_options)
        : options(std::move(its_options)),
          pool(std::make_shared<Pool>(options.python, runner.workers().size(), options.log)),
          publisher(tools, commands, pool),
          runner_(runner),
          tools_(tools),
          commands_(commands),
          jobs_(runner) {
        runner_.add_observer(*pool);
    }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() {
        jobs_.cancel();
        pool->shut_down();
        runner_.remove_observer(*pool);
    }

    void set_project(const fs::path& folder, bool is_trusted) {
        if (folder == project_ && is_trusted == is_trusted_) return;
        if (folder == project_ && !is_trusted) {
            const std::set<JobId> running = pool->jobs_in(project_ / scripts_folder_name);
            for (const AnyJob& job : runner_.jobs()) {
                if (running.contains(job.id())) job.cancel();
            }
        }
        project_ = folder;
        is_trusted_ = is_trusted;
        std::erase_if(slots_, [](const Slot& slot) {
            if (slot.seen.owner == Owner::project) slot.loading.cancel();
            return slot.seen.owner == Owner::project;
        });
        publish();
        news_.set();
    }

    Task<> load(std::vector<std::string> names) {
        co_await refresh_and_wait(names);
        for (const std::string& name : names) {
            if (tools_.find(name) == nullptr && commands_.find(name) == nullptr) explain_missing(name);
        }
    }

    Task<> follow() {
        FolderWatch watch(runner_.workers(), std::chrono::milliseconds(15));
        std::set<Name> followed;
        for (;;) {
            news_ = Event<>();
            const Event<> news = news_;
            std::vector<Name> paths = co_await refresh({});
            warm_up();
            for (const Slot& slot : slots_) {
                if (!slot.listing) continue;
                for (const auto& [file, digest] : slot.listing->files) paths.push_back(file);
                std::ranges::copy(slot.listing->package_folders, std::back_inserter(paths));
            }
            std::erase_if(paths, [&](const Name& path) { return !followed.insert(path).second; });
            co_await with_work([&](Work& work) {
                for (const Name& path : paths) watch.follow(path_of(path), FolderWatch::Depth::folder, work);
            });
            // Something may have been saved before it was followed.
            if (paths.empty()) co_await when_any(watch.changes(), news);
        }
    }

    void reload() {
        must_reload_ = true;
        news_.set();
    }

    const ScriptOptions options;
    const std::shared_ptr<Pool> pool;
    Publisher publisher;
    std::vector<ScriptFile> files;
    std::string python_problem;

private:
    struct Slot {
        Seen seen;
        std::shared_ptr<const Listing> listing;  ///< The last, even if it is no longer current.
        AnyJob loading;
        std::string tried;    ///< The state of its folder when it was last listed.
        std::string failure;  ///< Why that try gave no listing at all.
    };

    Task<> refresh_and_wait(std::vector<std::string> names) {
        co_await refresh(std::move(names));
        std::vector<fs::path> wanted;
        for (const Slot& slot : slots_) {
            if (slot.seen.is_wanted) wanted.push_back(slot.seen.place.file);
        }
        for (const fs::path& file : wanted) {
            // A save meanwhile puts another job in its place.
            for (const Slot* slot = find(file); slot != nullptr && !slot->loading.is_finished(); slot = find(file)) {
                const AnyJob job = slot->loading;
                try {
                    co_await job;
                } catch (const JobCancelled&) {
                    continue;  // Its slot says why.
                }
            }
        }
    }

    /// Starts a job for each wanted script that has changed. Gives the folders that it looked in.
    Task<std::vector<Name>> refresh(std::vector<std::string> names) {
        const Permit turn = co_await looking_.acquire();
        Search search{pool, options, project_, is_trusted_, std::exchange(must_reload_, false), std::move(names)};
        for (const Slot& slot : slots_) search.known[slot.seen.place.file] = slot.listing;
        Found found = co_await with_work([&](Work& work) {
            if (search.ignores_cache) pool->interpreter.restart();
            return search.run(work);
        });
        if (search.project != project_ || search.is_trusted != is_trusted_) co_return std::move(found.folders);
        if (search.ignores_cache) is_warm_ = false;

        std::vector<Slot> before = std::exchange(slots_, {});
        for (Seen& seen : found.scripts) {
            const auto last =
                std::ranges::find(before, seen.place.file, [](const Slot& slot) { return slot.seen.place.file; });
            Slot& slot = slots_.emplace_back(last == before.end() ? Slot() : std::exchange(*last, {}));
            // Its job may have ended while the worker looked.
            const bool is_newer = slot.listing != search.known[seen.place.file];
            slot.seen = std::move(seen);
            if (!is_newer) update(slot, search.ignores_cache);
        }
        for (const Slot& gone : before) gone.loading.cancel();
        publish();
        co_return std::move(found.folders);
    }

    void update(Slot& slot, bool is_forced) {
        const Seen& seen = slot.seen;
        const std::string state = seen.place.surroundings + name_of(seen.place.project).text() + seen.module_stamps;
        // A reload that was asked for goes on, although the last listing still seems current.
        if (seen.listing && (slot.loading.is_finished() || slot.tried != state)) {
            std::exchange(slot.loading, {}).cancel();
            slot.listing = seen.listing;
            slot.failure.clear();
            return;
        }
        if (slot.loading.state() == State::cancelled || slot.loading.state() == State::cancelling)
            slot.failure = "its loading was cancelled";
        const bool is_tried = slot.tried == state && (!slot.loading.is_finished() || !slot.failure.empty());
        if (!seen.is_wanted || (seen.owner == Owner::project && !is_trusted_) || (is_tried && !is_forced)) return;
        slot.tried = state;
        slot.loading.cancel();
        const JobOptions job{.name = "Load " + std::string(name_of(seen.place.file).leaf()),
                             .priority = Priority::high,
                             .kind = JobKind::internal};
        slot.loading = jobs_.start(job, list(seen.place));
    }

    Task<> list(ScriptPlace place) {
        const AnyJob job = co_await this_job();
        std::shared_ptr<const Listing> listing;
        std::string failure;
        const std::stop_callback on_cancel(job.stop_token(), [this] { news_.set(); });
        try {
            const Permit turn = co_await loading_.acquire();
            listing = co_await with_timeout(list_script(pool, place, options.cache_folder), options.load_limit);
            python_problem.clear();
        } catch (const NoPython& error) {
            failure = python_problem = error.what();
        } catch (const Timeout&) {
            failure = std::format("its top level still ran after {}: put slow work inside a function",
                                  duration_text(std::chrono::duration<double>(options.load_limit).count()));
        } catch (const std::exception& error) {
            failure = error.what();
        }
        Slot* slot = find(place.file);
        if (slot == nullptr || slot->loading != job) co_return;
        slot->listing = std::move(listing);
        slot->failure = std::move(failure);
        publish();
        news_.set();
    }

    /// So that the first call waits for no import.
    void warm_up() {
        if (project_.empty() || std::exchange(is_warm_, true)) return;
        jobs_.start({.name = "Start Python", .kind = JobKind::internal}, [this]() -> Task<> {
            try {
                co_await with_work([pool = pool](Work& work) {
                    std::ignore =
                        pool->interpreter.fork(std::array<std::string, 2>{"numpy", "PIL.Image"}, work.stop_token());
                });
            } catch (const NoPython& error) {
                python_problem = error.what();
            }
        });
    }

    void publish() {
        files.clear();
        std::vector<std::shared_ptr<const Listing>> listings;
        for (const Slot& slot : slots_) {
            const Owner owner = slot.seen.owner;
            files.push_back({.path = slot.seen.place.file,
                             .owner = owner,
                             .is_trusted = owner != Owner::project || is_trusted_,
                             .loading = slot.loading});
            listings.push_back(slot.listing);
        }
        publisher.publish(files, listings, project_);
        for (std::size_t index = 0; index < slots_.size(); ++index) {
            const std::string& failure = slots_[index].failure;
            if (!failure.empty() && failure != python_problem)
                files[index].mistakes.push_back(mistake_at(files[index].path, 0, failure));
        }
    }

    void explain_missing(const std::string& name) const {
        for (std::size_t index = 0; index < slots_.size(); ++index) {
            if (!slots_[index].seen.is_wanted) continue;
            const ScriptFile& file = files[index];
            if (!file.is_trusted)
                throw UsageError(name + " may be in this project's scripts, which run only once you trust it");
            if (!file.mistakes.empty()) throw UsageError(name + " can't be loaded: " + file.mistakes.front().message);
            if (!slots_[index].failure.empty()) throw UsageError(name + " can't be loaded: " + slots_[index].failure);
        }
    }

    Slot* find(const fs::path& file) {
        const auto slot = std::ranges::find(slots_, file, [](const Slot& other) { return other.seen.place.file; });
        return slot == slots_.end() ? nullptr : &*slot;
    }

    Runner& runner_;
    Registry& tools_;
    Commands& commands_;
    fs::path project_;
    bool is_trusted_ = false;
    bool must_reload_ = false;
    bool is_warm_ = false;
    std::vector<Slot> slots_;  ///< As `files`.
    Semaphore looking_{1, {.name = "a look at the scripts"}};
    Semaphore loading_{most_loading_at_once, {.name = "its turn to load"}};
    Event<> news_;
    Scope jobs_;
};

std::string_view to_string(ScriptEntry::Kind kind) {
    return std::array{"tool", "command", "panel"}.at(static_cast<std::size_t>(kind));
}

ScriptMistake mistake_at(const fs::path& file, std::uint32_t line, const std::string& cause) {
    const StackFrame place{file, line};
    return {(line == 0 ? std::string(name_of(file).leaf()) : place.place()) + ": " + cause, place};
}

ScriptMistake mistake_of(const ScriptError& error, const fs::path& script) {
    const std::vector<StackFrame> frames = parse_stack(error.traceback());
    const auto own = std::ranges::find_if(frames, &StackFrame::is_own);
    ScriptMistake mistake =
        own == frames.end() ? mistake_at(script, 0, error.what()) : ScriptMistake{error.what(), *own};
    mistake.traceback = error.traceback();
    return mistake;
}

Scripts::Scripts(Runner& runner, Registry& tools, Commands& commands, ScriptOptions options)
    : library_(std::make_unique<Library>(runner, tools, commands, std::move(options))) {}

Scripts::~Scripts() = default;

void Scripts::set_project(const fs::path& folder, bool is_trusted) { library_->set_project(folder, is_trusted); }
Task<> Scripts::load(std::vector<std::string> names) { return library_->load(std::move(names)); }
Task<> Scripts::follow() { return library_->follow(); }
void Scripts::reload() { library_->reload(); }
const std::vector<ScriptFile>& Scripts::files() const { return library_->files; }
const std::vector<std::shared_ptr<ScriptPanel>>& Scripts::panels() const { return library_->publisher.panels(); }
const std::string& Scripts::python_problem() const { return library_->python_problem; }
const fs::path& Scripts::user_folder() const { return library_->options.user_folder; }
std::vector<StackFrame> Scripts::stack_of(const JobView& job) const { return library_->pool->stack_of(job); }

}  // namespace tw
