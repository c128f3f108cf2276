#pragma once

// Takes a project from one side of an edit to the other.
//
// The edit's own folder has a *slot* for each version of a file, and its journal's name says which side the project
// is on. Going over has three phases, with a sync after each:
//
//   1. Withdraw: this side's files go to their slots, and its folders are removed.
//   2. The journal is renamed. At this moment the slots hold both sides whole.
//   3. Place: the other side's folders are made, and its files leave their slots.
//
// So wherever it is cut off, placing the side that the journal names makes the project whole, and which slots exist
// tells what is left to do. A file that only changes content is withdrawn by a hard link and then replaced, so that
// other programs never find it missing.

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "edit/journal.hpp"

namespace tw {

/// The journal in an edit's folder, while the project is on that side.
[[nodiscard]] Name journal_in(const Name& folder, Side side);
/// The slot of that version of a journal's file.
[[nodiscard]] Name slot_in(const Name& folder, const Journal& journal, std::size_t index, Side side);

/// Whether an edit must leave the file alone. Version control such as Perforce marks files so until they are checked
/// out.
[[nodiscard]] bool is_read_only(const Name& file, const EntryStatus& status);
[[nodiscard]] FileError read_only_error(const Name& file);

/// Throws `FilesChanged` or `FileError` unless the project is on that side, with room for the other.
/// `changed` has any names that the caller has already found.
void check_side(const Name& project, Journal& journal, Side side, std::vector<Name> changed, Work& work);

class FileSwap {
public:
    /// The journal in `folder` is named for `side`. The caller holds the history's lock.
    FileSwap(Name project, Name folder, Journal& journal, Side side);

    [[nodiscard]] Side side() const { return side_; }

    /// Goes to the other side, and reports the second half of the progress. It stops only in the first phase.
    /// After a throw, call `go_back`.
    void go_over(Work& work);
    /// Returns to the side that it started on.
    void go_back();
    /// Makes the project whole on the present side. Returns the names of versions that found their place taken.
    std::vector<Name> settle();

private:
    /// Whether something that is in the way ends the swap, or is left there.
    enum class Obstacles : std::uint8_t { refuse, go_around };

    void withdraw(Obstacles obstacles, Work& work);
    void withdraw_file(std::size_t index, Work& work);
    void turn();
    void place(Obstacles obstacles, bool touches, Work& work);
    /// Returns false if something is in the way.
    [[nodiscard]] bool place_file(std::size_t index, const Name& slot);
    /// The deepest of this folder and those above it that is a real folder. With `makes`, absent ones are made.
    [[nodiscard]] Name reach(const Name& folder, bool makes);
    void sync();
    void report(Work& work, std::size_t index) const;

    Name project_;
    Name folder_;
    Journal& journal_;
    Side start_;
    Side side_;
    std::set<Name> real_folders_;   ///< Those found, in this phase, to be no links.
    std::set<Name> unsynced_;       ///< The folders whose entries this phase changes.
    std::vector<bool> was_linked_;  ///< For each file, whether withdrawing its first version left that in place.
    std::vector<Name> kept_aside_;
};

}  // namespace tw
