#pragma once

#include <memory>
#include <optional>

#include <tickwork/tool/command_result.hpp>

#include "panels/findings_table.hpp"
#include "panels/row_order.hpp"

namespace tw::ui {

/// The Results of a command: its findings, the files that its edits changed, and its notes.
class CommandResults {
public:
    explicit CommandResults(Workspace& workspace)
        : workspace_(workspace), findings_(workspace), order_(workspace.jobs) {}

    /// Returns false if the user wants the batches that the command ran, and then draws only the choice.
    bool draw(const std::shared_ptr<const CommandResult>& result, bool has_batches);

private:
    enum class View { findings, changes, batches, notes };

    void draw_changes();
    void draw_notes();

    Workspace& workspace_;
    FindingsTable findings_;
    RowOrder order_;
    std::shared_ptr<const CommandResult> result_;
    std::optional<View> chosen_;
};

}  // namespace tw::ui
