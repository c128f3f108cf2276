#pragma once

// The edits that were applied to a project, which it keeps in .tickwork/edits. Every function blocks.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/tool/edit.hpp>

namespace tw {

/// The oldest edits are forgotten once there are more than this, or the old content that they keep is larger.
/// The newest always stays.
inline constexpr std::size_t most_kept_edits = 50;
inline constexpr std::uint64_t most_kept_edit_bytes = 500'000'000;

struct PastEdit {
    std::string title;
    std::chrono::system_clock::time_point time;  ///< When it was applied.
    std::size_t files = 0;                       ///< How many `Edit::changes` it had.

    [[nodiscard]] bool operator==(const PastEdit&) const = default;
};

/// The edits that can be undone, newest first, as far as the first that is damaged. It reads only the start of one
/// file for each, creates nothing, waits for nobody and throws no `FileError`.
[[nodiscard]] std::vector<PastEdit> edit_history(const std::filesystem::path& project);

struct UndoPreview {
    PastEdit edit;
    std::vector<FileChange> changes;  ///< What the undo does: a file that the edit created is a `remove` here.
};

/// What `undo_last_edit` would do. It changes nothing, and throws what that would refuse with.
[[nodiscard]] UndoPreview preview_undo(const std::filesystem::path& project, Work& work);

/// Restores the files of the newest edit byte for byte, and drops it from the history. It is whole or nothing, and
/// waits for its turn, as `Edit::apply` does.
///
/// Throws `FilesChanged` if any of the files changed since. Throws `FileError` if there is nothing to undo, or if the
/// newest edit isn't `expected`: pass the one that the user was shown.
PastEdit undo_last_edit(const std::filesystem::path& project, Work& work,
                        const std::optional<PastEdit>& expected = std::nullopt);

/// What became of an edit, or an undo, that a kill or a power cut left half done.
struct SettledEdit {
    PastEdit edit;
    bool is_applied = false;  ///< The project is wholly after the edit, which can be undone; or else wholly before it.
    /// A file that someone changed in between stays as it is. The version that belonged there is put beside it, and
    /// these are the names that it got, such as "a.txt.kept".
    std::vector<Name> kept_aside;

    /// A sentence or two for the user.
    [[nodiscard]] std::string describe() const;
};

/// Call this on opening a project. It costs one `stat` if nothing was cut off, and then returns nothing.
/// A cancel ends only the wait for its turn. Throws `FileError`, and leaves all as it is, if the record is damaged.
std::optional<SettledEdit> settle_edits(const std::filesystem::path& project, Work& work);

}  // namespace tw
