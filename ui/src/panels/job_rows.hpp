#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "model/job_list.hpp"

namespace tw::ui {

/// A line of the Jobs panel.
struct JobRow {
    enum class Kind { blank, job, own_jobs, question, failed_item, more_children, more_failures };

    Kind kind = Kind::blank;
    JobId root = 0;
    AnyJob job;
    int depth = 0;
    std::size_t number = 0;  ///< A failed item's index in its batch, or how many more there are.
    std::shared_ptr<Batch> batch;
};

/// Lays the job tree out as lines. Its cost follows the roots that are in view, however many there are in all.
///
/// Lines keep their place: a job's block never shrinks while it has children, and while the pointer is on a line
/// nothing above that line changes its height.
class JobRows {
public:
    /// The root that the editor's own jobs are grouped under. It comes last.
    static constexpr JobId own_jobs = ~JobId{0};

    struct Pointer {
        JobId root = 0;
        bool below_root = false;  ///< On a line under the root's own.
    };

    explicit JobRows(JobList& jobs) : jobs_(jobs) {}

    /// Brings the lines under these roots up to date. Call it before the rest, in each frame.
    void refresh(std::span<const JobId> roots_in_view, std::optional<Pointer> pointer);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] JobRow operator[](std::size_t line) const;
    [[nodiscard]] std::optional<std::size_t> line_of(JobId root) const;
    [[nodiscard]] std::size_t lines_under(JobId root) const;

    /// Whether the row has anything under it, open or not.
    [[nodiscard]] bool can_open(const JobRow& row) const;
    [[nodiscard]] bool is_open(const JobRow& row) const;
    void toggle(const JobRow& row);
    /// Lifts the limit on the children shown, for a `more_children` row.
    void show_all(const JobRow& row);

private:
    struct Block {
        std::vector<JobRow> rows;  ///< Without the root's own.
        std::size_t entry = 0;
        std::size_t line = 0;  ///< The root's.
    };

    [[nodiscard]] JobRow root_row(std::size_t entry) const;
    [[nodiscard]] std::optional<std::size_t> entry_of(JobId root) const;
    [[nodiscard]] std::vector<JobRow> rows_under(const JobRow& root) const;
    void add_children(const JobRow& parent, std::vector<JobRow>& rows) const;
    void add_failures(const JobRow& root, std::vector<JobRow>& rows) const;
    void place_blocks();

    JobList& jobs_;
    std::map<JobId, Block> blocks_;
    std::set<JobId> toggled_;
    std::set<JobId> unlimited_;
    std::size_t size_ = 1;
};

}  // namespace tw::ui
