#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "edit/journal.hpp"
#include "edit/staged_content.hpp"

namespace tw {

class OutsideProject : public FileError {
public:
    using FileError::FileError;
};

/// A file, link or folder on disk, as an edit first saw it.
struct Original {
    Name name;
    EntryStatus status;
    std::optional<Digest> digest;  ///< Known once it was read, or if it is too new for its stamp to be trusted.
    bool matters = false;          ///< The edit depends on it, so it must not change.
};

/// What a staged file holds: the new content if it has any, and otherwise the original's.
struct StagedBytes {
    Original* original = nullptr;  ///< Null for a new file.
    std::shared_ptr<const StagedContent> content;
    /// What `write_bytes` last gave, or a new file's first text. Text is stored as this is, or else as the original is.
    std::shared_ptr<const StagedContent> format;
};

/// The net effect of an edit. The digests of originals that were never read are still missing from the journal.
struct NetEffect {
    Journal journal;
    std::vector<StagedBytes> files;  ///< In step with the journal's.
};

/// The project as it would be after an edit. It looks at the disk only for the names that it is asked about.
/// It is for one thread at a time. Names are from the project, as `resolve` gives them. Errors are `FileError`s.
class StagedTree {
public:
    enum class LastLink : std::uint8_t { follow, keep };

    explicit StagedTree(const std::filesystem::path& project);

    /// The project's real path.
    [[nodiscard]] const Name& project() const { return project_; }
    /// All that it has looked at. They stay at their addresses.
    [[nodiscard]] std::map<Name, Original>& originals() { return originals_; }

    /// Throws for a path that an edit may not use.
    [[nodiscard]] Name resolve(const std::filesystem::path& path, LastLink last_link);

    /// Gives nothing if the name is free, and throws if it isn't a regular file's.
    [[nodiscard]] std::optional<StagedBytes> file(const Name& name);

    /// With `sets_format`, later text is stored as this content is.
    void write(const Name& name, std::shared_ptr<const StagedContent> content, bool sets_format);
    void rename(const Name& from, const Name& to);
    void remove(const Name& name);

    [[nodiscard]] NetEffect net_effect();

private:
    struct Node {
        FileKind kind = FileKind::folder;
        StagedBytes bytes;  ///< A folder or a link has only the original.
        std::map<std::string, std::unique_ptr<Node>, std::less<>> children;
        /// Each child's folded name and its own, with those on disk that have no node yet. Listed at first need.
        std::optional<std::set<std::pair<std::string, std::string>>> leaves;
    };
    using Visit = std::function<void(const Name&, Node&)>;

    [[nodiscard]] Node* find(const Name& name);
    [[nodiscard]] Node& require(const Name& name);
    [[nodiscard]] Node* child_of(Node& folder, std::string_view leaf);
    [[nodiscard]] std::set<std::pair<std::string, std::string>>& leaves_of(Node& folder);
    /// The children whose names are this one but for letter case, and the child of this name.
    [[nodiscard]] std::vector<std::string> look_alikes(Node& folder, std::string_view leaf);
    [[nodiscard]] std::optional<Name> link_at(const Name& full_name);

    /// Throws unless a new entry can have this name, once the one named `leaving` has gone.
    void require_room(const Name& name, const Name& leaving);
    /// Loads all that is under it, and throws if any of that may not be moved.
    void take_whole(const Name& name, Node& node);
    void attach(const Name& name, std::unique_ptr<Node> node);
    std::unique_ptr<Node> detach(const Name& name);
    static void visit_all(const Name& name, Node& node, const Visit& visit);

    /// Fills in the digest. A file that can't be read gets none.
    void learn_digest(Original& original) const;
    [[nodiscard]] bool has_content(Original& original, const StagedContent& content) const;
    [[nodiscard]] FileError error_at(const Name& name, std::string cause) const;

    Name project_;
    std::map<Name, Original> originals_;
    Node root_;
};

}  // namespace tw
