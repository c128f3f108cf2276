#include "edit/file_swap.hpp"

#include <format>
#include <ranges>
#include <system_error>
#include <utility>

#include "records/staging.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

std::string_view word_for(Side side) { return side == Side::before ? "before" : "after"; }

FilesChanged changed_error(const Name& project, std::vector<Name> names, Side side) {
    return {path_of(project), std::move(names),
            side == Side::before ? "while the edit was being made" : "since the edit was applied"};
}

/// Tells which names the other side can have, once this side's files and folders have gone.
class RoomFinder {
public:
    RoomFinder(const Name& project, const Journal& journal, Side side) : project_(project) {
        for (const JournalFile& file : journal.files) vacated_.insert(fold_case(file[side].name.text()));
        for (const JournalFolder& folder : journal.folders[side]) vacated_.insert(fold_case(folder.name.text()));
    }

    /// The name, or the one above it, that something else has. A folder may find a folder there.
    std::optional<Name> obstacle_to(const Name& name, bool is_folder) {
        if (name.empty() || (is_folder && open_folders_.contains(name))) return std::nullopt;
        if (std::optional<Name> above = obstacle_to(name.parent(), true)) return above;
        if (!is_gone(name)) {
            const FileKind kind = entry_status(project_ / name).kind;
            if (kind != FileKind::absent && !(is_folder && kind == FileKind::folder)) return name;
        }
        if (is_folder) open_folders_.insert(name);
        return std::nullopt;
    }

private:
    /// What lies under a link that goes is gone too.
    [[nodiscard]] bool is_gone(const Name& name) const {
        return !name.empty() && (vacated_.contains(fold_case(name.text())) || is_gone(name.parent()));
    }

    const Name& project_;
    std::set<std::string> vacated_;  ///< Folded, since some file systems find a file by any case.
    std::set<Name> open_folders_;
};

}  // namespace

Name journal_in(const Name& folder, Side side) { return folder.joined(std::format("journal.{}", word_for(side))); }

Name slot_in(const Name& folder, const Journal& journal, std::size_t index, Side side) {
    return folder.joined(
        std::format("{}.{}", index, journal.files[index].is_only_renamed() ? "moved" : word_for(side)));
}

bool is_read_only(const Name& file, const EntryStatus& status) {
    // Root may write to anything, but should heed the mark too.
    constexpr fs::perms any_write = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return status.kind == FileKind::file &&
           ((status.permissions & any_write) == fs::perms::none || !is_writable(path_of(file)));
}

FileError read_only_error(const Name& file) {
    return {path_of(file), "is read-only: check it out of version control, or allow writing to it"};
}

void check_side(const Name& project, Journal& journal, Side side, std::vector<Name> changed, Work& work) {
    RoomFinder room(project, journal, side);
    std::optional<Name> read_only;
    std::size_t done = 0;
    for (JournalFile& file : journal.files) {
        work.check();
        work.progress(0.2 * static_cast<double>(done++) / static_cast<double>(journal.files.size()));
        if (std::optional<Name> obstacle = room.obstacle_to(file[other(side)].name, false))
            changed.push_back(*obstacle);
        FileVersion& version = file[side];
        if (version.name.empty()) continue;
        const Name entry = project / version.name;
        if (!version.is_at(entry, work)) changed.push_back(version.name);
        if (!read_only && is_read_only(entry, entry_status(entry))) read_only = entry;
    }
    for (const JournalFolder& folder : journal.folders[other(side)]) {
        if (std::optional<Name> obstacle = room.obstacle_to(folder.name, true)) changed.push_back(*obstacle);
    }
    if (!changed.empty()) throw changed_error(project, std::move(changed), side);
    if (read_only) throw read_only_error(*read_only);
}

FileSwap::FileSwap(Name project, Name folder, Journal& journal, Side side)
    : project_(std::move(project)),
      folder_(std::move(folder)),
      journal_(journal),
      start_(side),
      side_(side),
      was_linked_(journal.files.size()) {}

void FileSwap::go_over(Work& work) {
    // An undo leaves a folder of the edit's that someone has since put to use.
    withdraw(side_ == Side::before ? Obstacles::refuse : Obstacles::go_around, work);
    work.check();
    turn();
    place(Obstacles::refuse, true, work);
}

void FileSwap::go_back() {
    Work work;
    const bool went_over = side_ != start_;
    if (went_over) {
        withdraw(Obstacles::go_around, work);
        turn();
    }
    place(Obstacles::go_around, went_over, work);
}

std::vector<Name> FileSwap::settle() {
    Work work;
    sync_together({folder_, folder_.parent()});
    place(Obstacles::go_around, true, work);
    return kept_aside_;
}

void FileSwap::withdraw(Obstacles obstacles, Work& work) {
    real_folders_.clear();
    for (std::size_t index = 0; index < journal_.files.size(); ++index) {
        work.check();
        report(work, index);
        if (!journal_.files[index][side_].name.empty()) withdraw_file(index, work);
    }
    for (const JournalFolder& folder : journal_.folders[side_] | std::views::reverse) {
        work.check();
        if (reach(folder.name, false) != folder.name) continue;
        unsynced_.insert(folder.name.parent());
        if (remove_empty_folder(project_ / folder.name)) {
            real_folders_.erase(folder.name);
        } else if (obstacles == Obstacles::refuse) {
            throw changed_error(project_, {folder.name}, start_);
        }
    }
    sync();
}

void FileSwap::withdraw_file(std::size_t index, Work& work) {
    JournalFile& file = journal_.files[index];
    FileVersion& version = file[side_];
    const Name slot = slot_in(folder_, journal_, index, side_);
    if (side_ != start_ && entry_status(slot).kind != FileKind::absent) return;

    const Name entry = project_ / version.name;
    const Name parent = version.name.parent();
    if (reach(parent, false) != parent || !version.is_at(entry, work))
        throw changed_error(project_, {version.name}, start_);
    unsynced_.insert(parent);
    if (file.before.name == file.after.name && add_hard_link(entry, slot)) {
        if (side_ == start_) was_linked_[index] = true;
    } else if (!move_entry(entry, slot, entry)) {
        throw FileError(path_of(slot), "is in the way");
    }
    // Someone may have saved the file between the look and the move.
    if (!version.is_at(slot, work)) throw changed_error(project_, {version.name}, start_);
}

void FileSwap::turn() {
    replace_file(journal_in(folder_, side_), journal_in(folder_, other(side_)));
    side_ = other(side_);
    sync();
}

void FileSwap::place(Obstacles obstacles, bool touches, Work& work) {
    real_folders_.clear();
    for (const JournalFolder& folder : journal_.folders[side_]) {
        const Name parent = folder.name.parent();
        unsynced_.insert(parent);
        if (reach(parent, true) == parent && entry_status(project_ / folder.name).kind == FileKind::absent) {
            make_folder(project_ / folder.name, folder.permissions);
        }
        if (reach(folder.name, false) != folder.name && obstacles == Obstacles::refuse) {
            throw changed_error(project_, {folder.name}, start_);
        }
    }
    for (std::size_t index = 0; index < journal_.files.size(); ++index) {
        report(work, index);
        const Name& name = journal_.files[index][side_].name;
        if (name.empty()) continue;
        // A run that was killed may have placed the file, and not synced it.
        unsynced_.insert(name.parent());
        const Name slot = slot_in(folder_, journal_, index, side_);
        const FileKind kind = entry_status(slot).kind;
        if (kind != FileKind::file && kind != FileKind::link) continue;
        if (touches) touch(slot);
        if (place_file(index, slot)) continue;
        if (obstacles == Obstacles::refuse) throw changed_error(project_, {name}, start_);
        const Name beside = reach(name.parent(), false).joined(name.leaf());
        kept_aside_.push_back(
            *name_of(keep_aside(path_of(slot), path_of(project_ / beside), false)).relative_to(project_));
        unsynced_.insert(beside.parent());
    }
    for (const JournalFolder& folder : journal_.folders[side_] | std::views::reverse) {
        if (folder.permissions == fs::perms::unknown || reach(folder.name, false) != folder.name) continue;
        std::error_code has_no_permissions;
        fs::permissions(path_of(project_ / folder.name), folder.permissions & fs::perms::mask, has_no_permissions);
    }
    sync();
}

bool FileSwap::place_file(std::size_t index, const Name& slot) {
    JournalFile& file = journal_.files[index];
    const Name& name = file[side_].name;
    const Name entry = project_ / name;
    if (reach(name.parent(), true) != name.parent()) return false;
    if (move_entry(slot, entry, entry)) return true;

    Work work;
    if (file.before.name == file.after.name && file[other(side_)].is_at(entry, work)) {
        replace_file(slot, entry);
        return true;
    }
    const FileKind kind = entry_status(slot).kind;
    const bool never_left = side_ == start_ && was_linked_[index];
    const bool is_spare =
        never_left || (entry_status(entry).kind == kind && digest_at(entry, kind, work) == digest_at(slot, kind, work));
    if (is_spare) remove_file(slot);
    return is_spare;
}

Name FileSwap::reach(const Name& folder, bool makes) {
    if (folder.empty() || real_folders_.contains(folder)) return folder;
    Name above = reach(folder.parent(), makes);
    if (above != folder.parent()) return above;
    const FileKind kind = entry_status(project_ / folder).kind;
    if (kind == FileKind::absent && makes) {
        unsynced_.insert(above);
        make_folder(project_ / folder);
    } else if (kind != FileKind::folder) {
        return above;
    }
    real_folders_.insert(folder);
    return folder;
}

void FileSwap::sync() {
    std::vector<Name> folders{folder_};
    for (const Name& folder : unsynced_) {
        if (reach(folder, false) == folder) folders.push_back(project_ / folder);
    }
    sync_together(folders);
    unsynced_.clear();
}

void FileSwap::report(Work& work, std::size_t index) const {
    const double phase = static_cast<double>(index) / static_cast<double>(journal_.files.size());
    work.progress((side_ == start_ ? 0.5 : 0.75) + phase / 4);
}

}  // namespace tw
