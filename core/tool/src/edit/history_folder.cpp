#include "edit/history_folder.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <format>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

#include <tickwork/platform/whole_file.hpp>

#include "edit/file_swap.hpp"
#include "records/output_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digits_in_a_number = 10;

Name history_of(const Name& project) { return project.joined(own_folder_name).joined("edits"); }
Name current_of(const Name& project) { return history_of(project).joined("current"); }

bool exists(const Name& entry) { return entry_status(entry).kind != FileKind::absent; }

void require_real_folder(const Name& folder) {
    if (entry_status(folder).kind == FileKind::folder) return;
    throw FileError(path_of(folder), "must be a folder, and not a link, to hold the history of edits");
}

/// Newest first.
std::vector<Name> numbered_folders(const Name& history) {
    std::vector<Name> folders;
    list_folder(path_of(history), [&](std::string_view leaf, FileKind kind) {
        const bool is_number = leaf.size() == digits_in_a_number && leaf.find_first_not_of("0123456789") == leaf.npos;
        if (is_number && kind == FileKind::folder) folders.push_back(history.joined(leaf));
    });
    std::ranges::sort(folders, std::greater());
    return folders;
}

Name next_numbered_folder(const Name& history) {
    std::uint64_t newest = 0;
    if (const std::vector<Name> folders = numbered_folders(history); !folders.empty()) {
        const std::string_view leaf = folders.front().leaf();
        std::from_chars(leaf.data(), leaf.data() + leaf.size(), newest);
    }
    const std::string leaf = std::format("{:0{}}", newest + 1, digits_in_a_number);
    if (leaf.size() > digits_in_a_number) throw FileError(path_of(history), "is damaged: remove it");
    return history.joined(leaf);
}

/// Without its journal a folder counts as gone, so a kill halfway does no harm.
void discard(const Name& folder) {
    for (const Side side : {Side::before, Side::after}) {
        if (exists(journal_in(folder, side))) remove_file(journal_in(folder, side));
    }
    std::error_code error;
    fs::remove_all(path_of(folder), error);
    if (error) throw FileError(path_of(folder), "can't be removed: " + error.message());
}

/// For tidying up, which the next edit or start would do as well.
void attempt(const std::function<void()>& step) try { step(); } catch (const FileError&) {
    return;
}

void move_folder(const Name& from, const Name& to) {
    if (!move_entry(from, to, from)) throw FileError(path_of(to), "is in the way");
}

void write_new_file(const Name& file, std::string_view text) {
    FileSink sink(path_of(file), path_of(file));
    sink.write(text);
    sink.close();
}

}  // namespace

std::vector<Name> applied_edits(const Name& project) {
    const Name history = history_of(project);
    for (const Name& folder : {history.parent(), history}) {
        if (entry_status(folder).kind != FileKind::folder) return {};
    }
    std::vector<Name> folders = numbered_folders(history);
    std::erase_if(folders, [](const Name& folder) {
        return status_of(journal_in(folder, Side::after)).kind == FileKind::absent;
    });
    return folders;
}

bool has_current_edit(const Name& project) { return status_of(current_of(project)).kind == FileKind::folder; }

HistoryFolder::HistoryFolder(Name project, Work& work)
    : project_(std::move(project)), folder_(history_of(project_)), current_(current_of(project_)) {
    std::random_device random;
    for (;;) {
        work.check();
        for (const Name& folder : {folder_.parent(), folder_}) {
            if (!exists(folder)) make_folders(path_of(folder), path_of(folder));
            require_real_folder(folder);
        }
        lock_ = FolderLock::try_take(path_of(folder_), path_of(folder_));
        if (lock_) return;
        // Two that try at the same moment may both fail, so they mustn't wait for the same time.
        std::this_thread::sleep_for(std::chrono::microseconds(1000 + random() % 4000));
    }
}

std::optional<SettledEdit> HistoryFolder::settle() {
    if (!exists(current_)) return std::nullopt;
    require_real_folder(current_);
    const Side side = exists(journal_in(current_, Side::after)) ? Side::after : Side::before;
    if (!exists(journal_in(current_, side))) {
        discard(current_);
        return std::nullopt;
    }
    Journal journal;
    try {
        journal = read_journal(journal_in(current_, side));
    } catch (const FileError& error) {
        throw FileError(error.file(), error.cause() +
                                          ", so an edit that was cut off can't be settled. Its folder may hold files "
                                          "of the project: take what you need, then remove the folder");
    }
    SettledEdit settled{journal.edit, side == Side::after, FileSwap(project_, current_, journal, side).settle()};
    close(side);
    return settled;
}

void HistoryFolder::apply(Journal& journal, const std::function<void(std::size_t, const Name&)>& fill, Work& work) {
    try {
        prepare(journal, fill, work);
    } catch (...) {
        attempt([&] { discard(current_); });
        throw;
    }
    swap_from(Side::before, journal, work);
}

void HistoryFolder::undo(const Name& folder, Journal& journal, Work& work) {
    move_folder(folder, current_);
    try {
        sync_together({folder_});
    } catch (const FileError&) {
        attempt([&] { move_folder(current_, folder); });
        throw;
    }
    swap_from(Side::after, journal, work);
}

void HistoryFolder::prepare(const Journal& journal, const std::function<void(std::size_t, const Name&)>& fill,
                            Work& work) {
    const Name ignore_file = folder_.joined(".gitignore");
    const EntryStatus ignoring = entry_status(ignore_file);
    if (ignoring.kind == FileKind::file && ignoring.stamp.size == 0) remove_file(ignore_file);
    if (!exists(ignore_file)) write_new_file(ignore_file, "*\n");

    // It will hold files from folders that others may not enter.
    make_folder(current_, fs::perms::owner_all);
    const Name draft = current_.joined("journal.draft");
    std::vector<Name> written{draft, current_, folder_, folder_.parent(), project_};
    for (std::size_t index = 0; index < journal.files.size(); ++index) {
        work.check();
        work.progress(0.2 + 0.3 * static_cast<double>(index) / static_cast<double>(journal.files.size()));
        if (journal.files[index].after.name.empty() || journal.files[index].is_only_renamed()) continue;
        written.push_back(slot_in(current_, journal, index, Side::after));
        fill(index, written.back());
    }
    write_new_file(draft, encode(journal));
    sync_together(written);
    replace_file(draft, journal_in(current_, Side::before));
    sync_together({current_});
}

void HistoryFolder::swap_from(Side side, Journal& journal, Work& work) {
    FileSwap swap(project_, current_, journal, side);
    try {
        swap.go_over(work);
    } catch (...) {
        try {
            swap.go_back();
        } catch (const FileError& error) {
            throw FileError(error.file(),
                            error.cause() + ". The edit is half done: mend that, and the next start will settle it");
        }
        attempt([&] { close(side); });
        throw;
    }
    attempt([&] { close(other(side)); });
    work.progress(1);
}

void HistoryFolder::close(Side side) {
    if (side == Side::before) {
        discard(current_);
        return;
    }
    move_folder(current_, next_numbered_folder(folder_));
    attempt([&] { forget_oldest(); });
}

void HistoryFolder::forget_oldest() {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
    std::vector<Name> forgotten;
    for (const Name& folder : numbered_folders(folder_)) {
        const Name journal = journal_in(folder, Side::after);
        const bool is_edit = status_of(journal).kind != FileKind::absent;
        if (is_edit) ++count;
        attempt([&] { bytes += std::min(read_journal_summary(journal).kept_bytes, most_kept_edit_bytes + 1); });
        if (!is_edit || count > most_kept_edits || (count > 1 && bytes > most_kept_edit_bytes)) {
            forgotten.push_back(folder);
        }
    }
    // The oldest first, so that a kill leaves no gap in the history.
    std::ranges::reverse(forgotten);
    for (const Name& folder : forgotten) attempt([&] { discard(folder); });
}

}  // namespace tw
