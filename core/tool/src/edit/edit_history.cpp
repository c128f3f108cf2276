#include <tickwork/tool/edit_history.hpp>

#include <format>

#include "edit/file_swap.hpp"
#include "edit/history_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct LastEdit {
    Name folder;
    Journal journal;
};

FileError nothing_to_undo(const Name& project) { return {path_of(project), "has no edit to undo"}; }

/// Takes the lock, unless there is no history to make one in.
HistoryFolder open_history(const Name& project, Work& work) {
    if (!has_current_edit(project) && applied_edits(project).empty()) throw nothing_to_undo(project);
    return {project, work};
}

LastEdit read_last_edit(const Name& project) {
    const std::vector<Name> folders = applied_edits(project);
    if (folders.empty()) throw nothing_to_undo(project);
    try {
        return {folders.front(), read_journal(journal_in(folders.front(), Side::after))};
    } catch (const FileError& error) {
        throw FileError(error.file(), error.cause() + ", so the last edit can't be undone. Remove its folder to go on");
    }
}

void check_undo(const Name& project, LastEdit& last, Work& work) {
    check_side(project, last.journal, Side::after, {}, work);
    for (std::size_t index = 0; index < last.journal.files.size(); ++index) {
        work.check();
        JournalFile& file = last.journal.files[index];
        const auto is_filled = [&](Side side) {
            return entry_status(slot_in(last.folder, last.journal, index, side)).kind != FileKind::absent;
        };
        const bool needs_copy = !file.before.name.empty() && !file.is_only_renamed();
        if (is_filled(Side::after) ||
            (needs_copy && !file.before.is_at(slot_in(last.folder, last.journal, index, Side::before), work))) {
            throw FileError(path_of(project / (needs_copy ? file.before.name : file.after.name)),
                            "can't be restored, as its old version in the history is damaged or gone");
        }
    }
}

}  // namespace

std::vector<PastEdit> edit_history(const fs::path& project) {
    std::vector<PastEdit> edits;
    try {
        for (const Name& folder : applied_edits(name_of(real_path(project)))) {
            edits.push_back(read_journal_summary(journal_in(folder, Side::after)).edit);
        }
    } catch (const FileError&) {
        return edits;
    }
    return edits;
}

UndoPreview preview_undo(const fs::path& project, Work& work) {
    const Name root = name_of(real_path(project));
    const HistoryFolder history = open_history(root, work);
    if (has_current_edit(root)) throw FileError(project, "has an edit that was cut off, and isn't settled yet");
    LastEdit last = read_last_edit(root);
    check_undo(root, last, work);
    return {last.journal.edit, last.journal.changes_to(Side::before)};
}

PastEdit undo_last_edit(const fs::path& project, Work& work, const std::optional<PastEdit>& expected) {
    const Name root = name_of(real_path(project));
    HistoryFolder history = open_history(root, work);
    // Settling may change which edit is the last.
    if (const std::optional<SettledEdit> settled = history.settle()) {
        throw FileError(project, "nothing more was undone. " + settled->describe());
    }
    LastEdit last = read_last_edit(root);
    if (expected && last.journal.edit != *expected) {
        throw FileError(project, std::format(R"(the last edit is now "{}", so "{}" wasn't undone)",
                                             last.journal.edit.title, expected->title));
    }
    check_undo(root, last, work);
    history.undo(last.folder, last.journal, work);
    return last.journal.edit;
}

std::string SettledEdit::describe() const {
    std::string text = std::format(R"(The edit "{}", or its undo, was cut off. It is now wholly {}.)", edit.title,
                                   is_applied ? "applied" : "undone");
    if (kept_aside.empty()) return text;
    text += " Files that changed in between were left alone, and the versions that belonged there are ";
    for (const Name& name : kept_aside) text += name.text() + (&name == &kept_aside.back() ? "." : ", ");
    return text;
}

std::optional<SettledEdit> settle_edits(const fs::path& project, Work& work) {
    if (!has_current_edit(name_of(project))) return std::nullopt;
    return HistoryFolder(name_of(real_path(project)), work).settle();
}

}  // namespace tw
