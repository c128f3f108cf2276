#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <imgui.h>

#include "model/job_control.hpp"

namespace tw::ui {

/// Sorts a table by the column whose title was clicked, in a job, however many rows it has.
class RowOrder {
public:
    /// For `begin_table`. A third click on a title brings back the rows' own order.
    static constexpr ImGuiTableFlags flags = ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate;

    struct Rows {
        std::shared_ptr<const void> owner;  ///< Keeps alive what `key_of` reads.
        std::size_t view = 0;               ///< Tells the owner's tables apart.
        std::size_t count = 0;              ///< Rows are only ever appended.
        std::size_t revision = 0;           ///< Changes whenever a row does.
        /// Empty for a row that the table leaves out. It is called in later frames too.
        std::function<std::optional<Value>(std::size_t row, int column)> key_of;
    };

    explicit RowOrder(JobControl& jobs) : jobs_(jobs) {}

    /// The rows in their order, or null while the table is not sorted. Call it inside the table, in each frame.
    [[nodiscard]] const std::vector<std::size_t>* follow(const Rows& rows);
    /// As `table_rows`, for a table that leaves none out.
    void draw(const Rows& rows, const std::function<void(std::size_t)>& draw_row);

private:
    struct Choice {
        int column = 0;
        bool descending = false;

        bool operator==(const Choice&) const = default;
    };

    Task<> sort(Rows rows, Choice choice, Duration pause);

    JobControl& jobs_;
    Rows sorted_;
    std::optional<Choice> choice_;
    AnyJob job_;
    std::optional<std::vector<std::size_t>> order_;
};

}  // namespace tw::ui
