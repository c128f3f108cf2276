#pragma once

// A project's .tickwork/edits. It has a numbered folder for each applied edit, and `current` for the one that is being
// applied or undone. No link in it is ever followed.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include <tickwork/platform/folder_lock.hpp>

#include "edit/journal.hpp"

namespace tw {

/// The folders of the applied edits, newest first. `project` is a real path, here and below.
[[nodiscard]] std::vector<Name> applied_edits(const Name& project);

/// One `stat`.
[[nodiscard]] bool has_current_edit(const Name& project);

/// A project's history, while this thread has it to itself.
class HistoryFolder {
public:
    /// Makes the folder if it is missing, and waits for its turn.
    HistoryFolder(Name project, Work& work);

    /// Ends what a killed run left in `current`. Call it before `apply` or `undo`.
    std::optional<SettledEdit> settle();

    /// `fill` writes the new content of the journal's file of that index to a slot.
    void apply(Journal& journal, const std::function<void(std::size_t, const Name& slot)>& fill, Work& work);
    /// `folder` is the first of `applied_edits`, and `journal` is its journal.
    void undo(const Name& folder, Journal& journal, Work& work);

private:
    void prepare(const Journal& journal, const std::function<void(std::size_t, const Name&)>& fill, Work& work);
    /// Takes the current edit from that side to the other, or else leaves it there and throws.
    void swap_from(Side side, Journal& journal, Work& work);
    /// Files the current edit with the applied ones, or drops it.
    void close(Side side);
    void forget_oldest();

    Name project_;
    Name folder_;
    Name current_;
    std::optional<FolderLock> lock_;
};

}  // namespace tw
