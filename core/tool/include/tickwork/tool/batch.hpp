#pragma once

#include <cstddef>
#include <cstdint>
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
    /// If not empty, only the items with one of these inputs (relative to IN) run: a selection, or those that failed.
    std::vector<std::string> only;
    RunOptions run;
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

    /// "210 done, 2 failed, 268 to go".
    [[nodiscard]] std::string tally() const;

    // For a tool's `conclude`.
    void add(std::size_t index, Finding finding);
    void fail(std::size_t index, std::string cause);
    void add(Summary summary);
};

}  // namespace tw
