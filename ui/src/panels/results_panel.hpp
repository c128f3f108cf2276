#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/workspace.hpp"
#include "panels/command_results.hpp"
#include "panels/findings_table.hpp"
#include "panels/row_order.hpp"

namespace tw::ui {

/// What the selected job did. For a batch, that is its items by status, its findings and its summaries.
class ResultsPanel {
public:
    explicit ResultsPanel(Workspace& workspace)
        : workspace_(workspace), findings_(workspace), command_(workspace), order_(workspace.jobs) {}

    void draw();

private:
    struct View {
        enum class Kind { all, status, findings, summary, pruned };

        Kind kind = Kind::all;
        std::size_t which = 0;  ///< The status, or the summary's index.

        bool operator==(const View&) const = default;
        /// Tells it from the batch's other views.
        [[nodiscard]] std::size_t number() const { return which * 8 + static_cast<std::size_t>(kind); }
    };
    struct Offer {
        std::string name;
        std::string label;
        View view;
    };

    void follow(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches);
    void draw_toolbar(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches);
    void draw_steps(std::span<const std::shared_ptr<Batch>> batches);
    [[nodiscard]] std::vector<Offer> offers() const;
    void draw_offers(float room);
    void draw_failure_buttons(const AnyJob& job, bool is_narrow);
    void draw_notes() const;
    void draw_summary();
    void draw_pruned();
    void draw_items();
    void draw_item(std::size_t index);
    void draw_item_menu(std::size_t index);
    void open_item(std::size_t index);
    void copy_errors() const;
    [[nodiscard]] std::span<const std::size_t> items_with(ItemStatus status);

    Workspace& workspace_;
    FindingsTable findings_;
    CommandResults command_;
    RowOrder order_;
    AnyJob job_;
    std::size_t step_ = 0;
    bool step_chosen_ = false;
    std::shared_ptr<Batch> batch_;
    View view_;
    bool view_chosen_ = false;
    std::optional<std::size_t> selected_;
    /// For a status that some items have since lost: those that still have it, and what they were picked from.
    std::vector<std::size_t> filtered_;
    std::span<const std::size_t> filtered_from_;
};

}  // namespace tw::ui
