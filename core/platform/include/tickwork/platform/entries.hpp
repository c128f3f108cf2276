#pragma once

// Single steps on a folder's entries, for code that must know what a crash can leave. Names are full, and a link at
// the end of one is never followed. Every function blocks, and throws `FileError` unless it says otherwise.

#include <cstdint>
#include <filesystem>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {

struct EntryStatus {
    FileKind kind = FileKind::absent;  ///< Never `unreachable`, for which `entry_status` throws.
    Stamp stamp;
    std::filesystem::perms permissions = std::filesystem::perms::unknown;
};

/// File times move in ticks. For this many nanoseconds after a change, another may leave the stamp as it is.
[[nodiscard]] std::int64_t clock_tick_of(const Stamp& stamp);

[[nodiscard]] EntryStatus entry_status(const Name& entry);
[[nodiscard]] Name link_target(const Name& link);

/// Returns false, and moves nothing, if `to` is taken. It never copies, so both must be on one file system.
/// Errors name `shown`.
[[nodiscard]] bool move_entry(const Name& from, const Name& to, const Name& shown);
/// Moves a file over another, whose name is never absent meanwhile.
void replace_file(const Name& from, const Name& to);
/// Returns false for any failure, as some file systems have no hard links.
[[nodiscard]] bool add_hard_link(const Name& file, const Name& link);
void remove_file(const Name& file);

/// Others get no more than `permissions`, and no more than the user's mask allows.
void make_folder(const Name& folder, std::filesystem::perms permissions = std::filesystem::perms::all);
/// Returns false if it isn't empty.
[[nodiscard]] bool remove_empty_folder(const Name& folder);

/// Gives a file another's permissions, and as far as this user may, its owner, group and extended attributes.
void copy_attributes(const Name& from, const Name& to);
/// Sets the modification time to now, if this user may. It never throws.
void touch(const Name& entry);

/// Waits until these files and folders, all on one file system, would survive a power cut. For many it asks the system
/// once. Those that have gone are passed over.
void sync_together(const std::vector<Name>& entries);

}  // namespace tw
