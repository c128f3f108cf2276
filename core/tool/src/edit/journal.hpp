#pragma once

// The record of one edit: each file and folder that it changes, as it is before and after.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <tickwork/base/hash.hpp>
#include <tickwork/platform/entries.hpp>
#include <tickwork/tool/edit_history.hpp>

namespace tw {

enum class Side : std::uint8_t { before, after };

[[nodiscard]] constexpr Side other(Side side) { return side == Side::before ? Side::after : Side::before; }

template <class T>
struct BothSides {
    T before;
    T after;

    [[nodiscard]] T& operator[](Side side) { return side == Side::before ? before : after; }
    [[nodiscard]] const T& operator[](Side side) const { return side == Side::before ? before : after; }
};

/// A file or a link on one side of an edit.
struct FileVersion {
    Name name;  ///< From the project. Empty if that side has no such file.
    bool is_link = false;
    std::uint64_t size = 0;
    Digest digest;  ///< For a link, of where it points.
    Stamp checked;  ///< The `lasting` stamp with which this run last found it to have that digest. It isn't stored.

    /// Whether the entry of this full name has this content.
    [[nodiscard]] bool is_at(const Name& entry, Work& work);
};

struct JournalFile : BothSides<FileVersion> {
    [[nodiscard]] bool is_only_renamed() const;
};

struct JournalFolder {
    Name name;
    std::filesystem::perms permissions = std::filesystem::perms::unknown;  ///< Unknown for a new folder.
};

struct Journal {
    PastEdit edit;
    std::vector<JournalFile> files;
    BothSides<std::vector<JournalFolder>> folders;  ///< Those that only that side has, each after its parent.

    /// What going to that side does, sorted by name.
    [[nodiscard]] std::vector<FileChange> changes_to(Side side) const;
};

/// What a journal's first lines say.
struct JournalSummary {
    PastEdit edit;
    std::uint64_t kept_bytes = 0;  ///< The size of the old content that an undo needs.
};

/// Whether a name from the project stays in it, and out of `.git` and `.tickwork`.
[[nodiscard]] bool is_editable_name(const Name& name);

/// Of a file's content, or of where a link points.
[[nodiscard]] Digest digest_at(const Name& entry, FileKind kind, Work& work);

[[nodiscard]] std::string encode(const Journal& journal);
/// These two throw `FileError` for a journal that is damaged or of another format. All its names are editable.
[[nodiscard]] Journal read_journal(const Name& file);
[[nodiscard]] JournalSummary read_journal_summary(const Name& file);

}  // namespace tw
