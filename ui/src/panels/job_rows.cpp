#include "panels/job_rows.hpp"

#include <algorithm>
#include <ranges>

namespace tw::ui {
namespace {

using Kind = JobRow::Kind;

constexpr std::size_t children_at_first = 6;
constexpr std::size_t most_rows_in_block = 1000;
constexpr std::size_t failures_shown = 3;
constexpr int deepest = 8;

JobId key_of(const JobRow& row) { return row.job ? row.job.id() : row.root; }

}  // namespace

void JobRows::refresh(std::span<const JobId> roots_in_view, std::optional<Pointer> pointer) {
    for (const JobId root : roots_in_view) {
        const std::optional<std::size_t> entry = entry_of(root);
        if (!entry) continue;
        const auto known = blocks_.find(root);
        const bool under_pointer = pointer && pointer->root == root && pointer->below_root;
        if (under_pointer && known != blocks_.end()) continue;

        const JobRow top = root_row(*entry);
        std::vector<JobRow> rows = rows_under(top);
        const std::size_t height = known == blocks_.end() ? 0 : known->second.rows.size();
        const bool above_pointer = pointer && root < pointer->root;
        if (above_pointer || (rows.size() < height && top.job.child_count() != 0)) rows.resize(height, {.root = root});
        if (height != 0 || !rows.empty()) blocks_[root].rows = std::move(rows);
    }
    place_blocks();
}

void JobRows::place_blocks() {
    std::erase_if(blocks_, [&](const auto& block) { return block.second.rows.empty() || !entry_of(block.first); });
    std::size_t extra = 0;
    for (auto& [root, block] : blocks_) {
        block.entry = *entry_of(root);
        block.line = block.entry + extra;
        extra += block.rows.size();
    }
    size_ = jobs_.entries().size() + 1 + extra;
}

JobRow JobRows::operator[](std::size_t line) const {
    std::size_t extra = 0;
    for (const auto& [root, block] : blocks_) {
        if (line <= block.line) break;
        if (line <= block.line + block.rows.size()) return block.rows[line - block.line - 1];
        extra += block.rows.size();
    }
    return root_row(line - extra);
}

std::optional<std::size_t> JobRows::line_of(JobId root) const {
    std::optional<std::size_t> line = entry_of(root);
    for (auto block = blocks_.begin(); line && block != blocks_.lower_bound(root); ++block) {
        *line += block->second.rows.size();
    }
    return line;
}

std::size_t JobRows::lines_under(JobId root) const {
    const auto block = blocks_.find(root);
    return block == blocks_.end() ? 0 : block->second.rows.size();
}

JobRow JobRows::root_row(std::size_t entry) const {
    if (entry >= jobs_.entries().size()) return {.kind = Kind::own_jobs, .root = own_jobs};
    return {.kind = Kind::job, .root = jobs_.entries()[entry].id, .job = jobs_.entries()[entry].job};
}

std::optional<std::size_t> JobRows::entry_of(JobId root) const {
    if (root == own_jobs) return jobs_.entries().size();
    const JobEntry* entry = jobs_.find(root);
    return entry == nullptr ? std::nullopt : std::optional<std::size_t>(entry - jobs_.entries().data());
}

std::vector<JobRow> JobRows::rows_under(const JobRow& root) const {
    std::vector<JobRow> rows;
    for (const auto& [id, asker] : jobs_.askers() | std::views::take(most_rows_in_block)) {
        const bool here = root.job ? asker.root_id() == root.root : jobs_.own().contains(asker.root_id());
        if (here && asker.question() != nullptr) {
            rows.push_back({.kind = Kind::question, .root = root.root, .job = asker, .depth = 1});
        }
    }
    add_children(root, rows);
    if (is_open(root) && root.job.child_count() == 0) add_failures(root, rows);
    return rows;
}

void JobRows::add_children(const JobRow& parent, std::vector<JobRow>& rows) const {
    if (!is_open(parent) || parent.depth == deepest) return;
    const std::size_t room = most_rows_in_block - std::min(rows.size(), most_rows_in_block);
    const std::size_t limit = std::min(room, unlimited_.contains(key_of(parent)) ? room : children_at_first);
    std::vector<AnyJob> children = parent.job.children(limit);
    std::size_t count = parent.job.child_count();
    if (parent.kind == Kind::own_jobs) {
        std::ranges::copy(jobs_.own() | std::views::values | std::views::take(limit), std::back_inserter(children));
        count = jobs_.own().size();
    }
    const int depth = parent.depth + 1;
    for (const AnyJob& child : children) {
        const JobRow row{.kind = Kind::job, .root = parent.root, .job = child, .depth = depth};
        rows.push_back(row);
        add_children(row, rows);
    }
    if (count > children.size())
        rows.push_back({Kind::more_children, parent.root, parent.job, depth, count - children.size()});
}

void JobRows::add_failures(const JobRow& root, std::vector<JobRow>& rows) const {
    const std::vector<std::shared_ptr<Batch>> batches = jobs_.batches_of(root.job);
    std::size_t shown = 0;
    for (const auto& batch : batches) {
        for (const std::size_t index :
             batch->with_status(ItemStatus::failed) | std::views::take(failures_shown - shown)) {
            rows.push_back({Kind::failed_item, root.root, root.job, 1, index, batch});
            ++shown;
        }
    }
    const std::size_t count = count_items(batches, ItemStatus::failed);
    if (count > shown) rows.push_back({Kind::more_failures, root.root, root.job, 1, count - shown});
}

bool JobRows::can_open(const JobRow& row) const {
    if (row.kind == Kind::own_jobs) return true;
    return row.job.child_count() != 0 ||
           (row.depth == 0 && count_items(jobs_.batches_of(row.job), ItemStatus::failed) != 0);
}

bool JobRows::is_open(const JobRow& row) const {
    const bool starts_open = row.kind == Kind::job && row.depth == 0;
    return toggled_.contains(key_of(row)) != starts_open;
}

void JobRows::toggle(const JobRow& row) {
    if (toggled_.erase(key_of(row)) == 0) toggled_.insert(key_of(row));
    unlimited_.erase(key_of(row));
    blocks_.erase(row.root);
}

void JobRows::show_all(const JobRow& row) {
    unlimited_.insert(key_of(row));
    blocks_.erase(row.root);
}

}  // namespace tw::ui
