#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/edit.hpp>
#include <tickwork/tool/finding.hpp>

namespace tw {

struct FileFinding {
    std::string file;  ///< From the project, or in full if it lies outside.
    Finding finding;
};

/// An edit that a command has staged and wants applied.
struct ProposedEdit {
    enum class State : std::uint8_t { pending, applied, discarded, dry_run };

    std::string title;
    std::vector<FileChange> changes;
    /// For its diffs. It expires once the command has its answer.
    std::weak_ptr<const Edit> edit;
    /// One that was cancelled or failed stays `pending`.
    std::atomic<State> state = State::pending;
};

/// The choices of the question that a job asks about its `ProposedEdit`.
enum EditAnswer : std::uint8_t { discard_edit, apply_edit };

/// "create", "modify", "rename" or "delete".
[[nodiscard]] std::string_view to_string(FileChange::Kind kind);
/// "a.png", or for a rename "a.png -> b.png".
[[nodiscard]] std::string names_of(const FileChange& change);
/// "rename    a.png -> b.png".
[[nodiscard]] std::string describe(const FileChange& change);
/// "12 modified, 1 renamed".
[[nodiscard]] std::string tally_of(const std::vector<FileChange>& changes);

/// Ends a command that found errors. Its message is the tally.
class CommandFailed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What one run of a command has said and done so far. It outlives its job, and any thread may read it.
/// Its lists only grow, and a reference into one stays valid.
class CommandResult {
public:
    explicit CommandResult(CommandRequest request) : request_(std::move(request)) {}

    [[nodiscard]] const CommandRequest& request() const { return request_; }

    [[nodiscard]] std::size_t finding_count() const;
    [[nodiscard]] const FileFinding& finding(std::size_t index) const;
    [[nodiscard]] std::size_t error_count() const;
    [[nodiscard]] std::size_t note_count() const;
    [[nodiscard]] const std::string& note(std::size_t index) const;
    [[nodiscard]] std::vector<std::shared_ptr<const ProposedEdit>> edits() const;

    /// "Changed 12 files, 3 warnings". With nothing of that kind to say, its last note.
    [[nodiscard]] std::string tally() const;

private:
    friend class CommandContext;

    const CommandRequest request_;
    mutable std::mutex mutex_;
    std::deque<FileFinding> findings_;
    std::size_t errors_ = 0;
    std::deque<std::string> notes_;
    std::vector<std::shared_ptr<const ProposedEdit>> edits_;
};

}  // namespace tw
