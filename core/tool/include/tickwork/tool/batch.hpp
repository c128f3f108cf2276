#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/tool/tool.hpp>

namespace tw {

/// The flags that every run takes.
struct RunOptions {
    bool force = false;
    bool overwrite = false;
    bool dry_run = false;
    bool prune = false;
};

/// A tool, its settings and its files: one command line, one form, or one step of a recipe.
struct BatchRequest {
    const Tool* tool = nullptr;
    std::string name;  ///< For its row. If empty, the tool's title.
    std::filesystem::path input;
    std::filesystem::path output;
    Values values;
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    /// If not empty, only these items run, or those with an input that is, or is under, one of these (relative to IN).
    /// Nothing is pruned then.
    std::vector<std::string> only;
    RunOptions run;
    /// What relative paths in the values start from, and where programs run. If empty, the current folder.
    std::filesystem::path working_folder;

    /// `name`, or else the tool's title.
    [[nodiscard]] std::string title() const;
};

/// Throws `UsageError` for a wrong request, without touching the disk. Cheap enough to call as the user types.
void validate(const BatchRequest& request);

/// The request as a command that a POSIX shell runs.
[[nodiscard]] std::string command_line(const BatchRequest& request);

enum class ItemStatus : std::uint8_t { pending, done, fresh, skipped, failed, cancelled };

[[nodiscard]] std::string_view to_string(ItemStatus status);

struct ItemResult {
    std::string input;                 ///< Relative to IN.
    std::vector<std::string> outputs;  ///< Relative to OUT.
    ItemStatus status = ItemStatus::pending;
    std::string message;  ///< The cause of a failure, or the tool's notes.
    std::string reason;   ///< Why it was rebuilt.
    std::string log;
    std::uint64_t input_size = 0;
    std::uint64_t output_size = 0;
    std::vector<std::pair<std::string, Value>> details;
    std::vector<Finding> findings;
};

/// A small table that a tool adds to its batch, such as totals by folder.
struct Summary {
    std::string title;
    std::vector<std::string> columns;  ///< A column whose name ends in "bytes" is shown as sizes.
    std::vector<std::vector<Value>> rows;
};

/// One run of a request, as it stands. It belongs to the runner's thread, and outlives its job.
class Batch {
public:
    explicit Batch(BatchRequest request);

    [[nodiscard]] const BatchRequest& request() const;
    /// The folder that the items' inputs are relative to.
    [[nodiscard]] const std::filesystem::path& input_folder() const;

    /// Items are only ever appended, in the order of their names.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] const ItemResult& item(std::size_t index) const;
    [[nodiscard]] std::size_t count(ItemStatus status) const;
    /// The indices of the items that have, or once had, this status, in the order in which they got it.
    [[nodiscard]] std::span<const std::size_t> with_status(ItemStatus status) const;
    /// The indices of the items that have findings.
    [[nodiscard]] std::span<const std::size_t> with_findings() const;
    [[nodiscard]] const std::vector<Summary>& summaries() const;
    /// The outputs that `prune` removed, or in a dry run would remove, relative to OUT.
    [[nodiscard]] const std::vector<std::string>& pruned() const;

    /// `running`, then `done` (even with failed items), `cancelled`, or `failed` if it couldn't run as a whole.
    [[nodiscard]] State state() const;
    /// Why it failed as a whole.
    [[nodiscard]] const std::string& error() const;

    /// "210 done, 2 failed, 268 to go".
    [[nodiscard]] std::string tally() const;

    // For a tool's `conclude`.
    void add(std::size_t index, Finding finding);
    void fail(std::size_t index, std::string cause);
    void add(Summary summary);

    // For the engine.
    void set_input_folder(std::filesystem::path folder);
    void append(ItemResult result);
    /// Gives a pending item its result.
    void settle(std::size_t index, ItemResult result);
    void set_pruned(std::vector<std::string> outputs);
    /// Items that are still pending become cancelled.
    void end(State state, std::string error = {});

private:
    void enter(std::size_t index);
    void set_status(std::size_t index, ItemStatus status);

    static constexpr std::size_t statuses = 6;

    BatchRequest request_;
    std::filesystem::path input_folder_;
    State state_ = State::running;
    std::string error_;
    mutable std::deque<ItemResult> items_;
    std::array<std::size_t, statuses> counts_{};
    std::array<std::vector<std::size_t>, statuses> with_status_;
    std::vector<std::size_t> with_findings_;
    std::vector<Summary> summaries_;
    std::vector<std::string> pruned_;
};

}  // namespace tw
