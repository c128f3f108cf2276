#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/tool/request.hpp>

namespace tw {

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
    bool is_left_to_later_step = false;  ///< It is skipped, as that step makes the same file from the same input.
};

/// A small table that a tool adds to its batch, such as totals by folder.
struct Summary {
    std::string title;
    std::vector<std::string> columns;  ///< A column whose name ends in "bytes" is shown as sizes.
    std::vector<std::vector<Value>> rows;
};

/// One run of one step, as it stands. It belongs to the runner's thread, and outlives its job.
class Batch {
public:
    [[nodiscard]] const BatchRequest& request() const;
    /// The build that it is a part of. With a recipe, that has no steps.
    [[nodiscard]] const BuildRequest& build() const;
    /// Its place among that build's steps.
    [[nodiscard]] std::size_t step() const;
    /// Whether both are of one watch, and this is a later round of that step or follows a change of the recipe.
    [[nodiscard]] bool replaces(const Batch& earlier) const;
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
    [[nodiscard]] const std::vector<BatchNote>& notes() const;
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

private:
    friend class BatchWriter;
    Batch() = default;

    void enter(std::size_t index);
    void set_status(std::size_t index, ItemStatus status);

    static constexpr std::size_t statuses = 6;

    BatchRequest request_;
    std::shared_ptr<const BuildRequest> build_;  ///< A watch's rounds share it.
    std::size_t revision_ = 0;                   ///< Of the recipe, under a watch.
    std::size_t step_ = 0;
    std::filesystem::path input_folder_;
    State state_ = State::running;
    std::string error_;
    mutable std::deque<ItemResult> items_;
    std::array<std::size_t, statuses> counts_{};
    std::array<std::vector<std::size_t>, statuses> with_status_;
    std::vector<std::size_t> with_findings_;
    std::vector<Summary> summaries_;
    std::vector<BatchNote> notes_;
    std::vector<std::string> pruned_;
};

}  // namespace tw
