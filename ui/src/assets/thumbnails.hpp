#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "background.hpp"
#include "listing.hpp"

namespace tw::ui::browser {

struct Thumbnail {
    GpuImage image;     ///< That of the file's last version, while a new one loads.
    std::string error;  ///< Why there is none.
};

/// Loads the thumbnails that each frame asks for, in that order, and keeps the ones most recently shown.
/// Those on show follow the other files that they were made from.
class Thumbnails {
public:
    static constexpr std::size_t most_bytes = 32'000'000;
    static constexpr std::size_t most_files = 1000;

    /// `project` must outlive it.
    Thumbnails(Runner& runner, Previews& previews, const fs::path& project);

    /// What there is so far. It is valid until `end_frame`.
    [[nodiscard]] const Thumbnail& get(const std::string& file, const Stamp& stamp, int side);
    /// Cancels what this frame didn't ask for, and starts what it did.
    void end_frame();

private:
    struct Version {
        Stamp stamp;
        int side = 0;

        bool operator==(const Version&) const = default;
    };
    struct Slot {
        Slot(Runner& runner, std::string path) : file(std::move(path)), job(runner) {}

        std::string file;
        Thumbnail thumbnail;
        Version wanted;
        Version loaded;
        /// Null for one that depends on nothing but its own file, and for one that is known to be outdated.
        std::shared_ptr<const LoadedThumbnail::Check> is_outdated;
        std::uint64_t checked_in = 0;  ///< The last round of checks that it was in.
        std::uint64_t frame = 0;
        JobSlot job;
    };

    void start_more();
    Task<> load(Slot& slot);
    void start_checking();
    Task<> check_shown();
    [[nodiscard]] LoadedThumbnail::Check any_change_beside(const fs::path& file) const;

    Runner& runner_;
    Previews& previews_;
    const fs::path& project_;
    std::list<Slot> slots_;  ///< The last one asked for comes first.
    std::unordered_map<std::string_view, std::list<Slot>::iterator> by_file_;
    std::vector<Slot*> asked_;    ///< In this frame, and not up to date.
    std::vector<Slot*> waiting_;  ///< The next to load comes last.
    std::vector<Slot*> loading_;
    std::size_t bytes_ = 0;
    std::uint64_t frame_ = 1;
    bool has_uploaded_ = false;

    std::uint64_t round_ = 1;  ///< A thumbnail that was in this round of checks has its folders followed.
    bool needs_check_ = false;
    std::shared_ptr<std::atomic<std::uint64_t>> changes_heard_ = std::make_shared<std::atomic<std::uint64_t>>();
    Duration checking_time_{};
    Follower follower_;
    JobSlot checking_;
};

}  // namespace tw::ui::browser
