#pragma once

// Changes to a project's own files, staged and then applied together. docs/edits.md has the guarantees.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/file.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/tool/text_diff.hpp>

namespace tw {

/// What an edit does to one file. A folder's rename or removal is one of these for each file in it.
struct FileChange {
    enum class Kind : std::uint8_t { create, modify, rename, remove };

    Kind kind = Kind::modify;
    Name name;                   ///< From the project. For a rename, the new name.
    Name old_name;               ///< Empty unless it is a rename.
    std::uint64_t old_size = 0;  ///< 0 for a file that is created, as `new_size` is for one that is removed.
    std::uint64_t new_size = 0;
    bool changes_content = true;  ///< False for a rename and no more.
    bool is_folder = false;       ///< An empty folder, which is created or removed.

    [[nodiscard]] bool operator==(const FileChange&) const = default;
};

/// A binary file was taken for text. A command that goes through many files can catch this and skip the file.
class NotText : public FileError {
public:
    using FileError::FileError;
};

/// Files are no longer as an edit saw them, or as it left them. The message names the first few.
class FilesChanged : public FileError {
public:
    /// `names` is not empty. `when` ends "has changed …".
    FilesChanged(const std::filesystem::path& project, std::vector<Name> names, std::string_view when);

    /// All of them, from the project, sorted.
    [[nodiscard]] const std::vector<Name>& names() const { return names_; }

private:
    std::vector<Name> names_;
};

/// Staged writes, renames and removals. The project is untouched until `apply`; to drop an edit, let it die.
///
/// Every member but the constructor and `title` blocks, may be called from several threads at once, and throws
/// `FileError`. A call that throws stages nothing.
///
/// Paths are absolute or from the project, and each call sees what is staged. A file outside the project can only be
/// read, and a path into `.git` or `.tickwork` is refused.
/// Reads and writes go through a link; `rename` and `remove` take the link
/// itself. A read-only file can only be read. A new name may not differ from its neighbour's by letter case alone.
class Edit {
public:
    /// Touches no disk.
    Edit(std::filesystem::path project, std::string title);
    Edit(Edit&&) noexcept;
    Edit& operator=(Edit&&) noexcept;
    /// Staged content past the first 64 MB waits in temporary files, which this removes.
    ~Edit();

    [[nodiscard]] const std::string& title() const;

    /// The text with "\n" for each line end and no byte-order mark. UTF-16 with a mark comes as UTF-8, and any other
    /// file's bytes as they are. Throws `NotText` for a file with a zero character, without reading all of a large one.
    [[nodiscard]] std::string read_text(const std::filesystem::path& file);
    [[nodiscard]] std::vector<std::uint8_t> read_bytes(const std::filesystem::path& file);

    /// Stores the text with the file's own encoding, mark and line ends; if those are mixed, each untouched line keeps
    /// its own. A new file gets the text as it is, and any folders above it. Throws `NotText` for a binary file.
    void write_text(const std::filesystem::path& file, std::string_view text);
    void write_bytes(const std::filesystem::path& file, Bytes bytes);

    /// Moves a file or a folder. `to` is its whole new name, which must be free: to replace a file, remove it first.
    void rename(const std::filesystem::path& from, const std::filesystem::path& to);
    /// Removes a file, or a folder with all that it holds. It must exist. The folder above it stays.
    void remove(const std::filesystem::path& path);

    /// The net effect, sorted by name. A write that changes nothing is not in it.
    [[nodiscard]] std::vector<FileChange> changes() const;
    /// For one of `changes()`. A created or removed file is compared with an empty one.
    [[nodiscard]] TextDiff diff(const FileChange& change, Work& work) const;

    /// Makes all of the changes, and adds the edit to the project's history. With no changes, it does nothing.
    /// It waits for its turn while another edit of the project is applied or undone, by any process.
    ///
    /// If it throws, the project is as it was, and it may be called again. It throws `FilesChanged` if a file that was
    /// read or staged has changed since, and `Stopped` for a cancel, unless that comes so late that it finishes.
    /// Should the disk also refuse the way back, the error says so, and `settle_edits` ends the matter later.
    /// Once it has returned, only `title` and `changes` still work.
    void apply(Work& work);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tw
