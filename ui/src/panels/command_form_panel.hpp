#pragma once

#include <optional>

#include <tickwork/ui/asset_browser.hpp>

#include "model/command_form.hpp"
#include "panels/form_layout.hpp"

namespace tw::ui {

/// A command's form: its selection, its options, and the button that runs it.
class CommandFormPanel {
public:
    CommandFormPanel(Workspace& workspace, AssetBrowser& assets, FolderPicker& picker)
        : workspace_(workspace), assets_(assets), layout_(workspace, picker) {}

    /// As `FormPanel::follow`.
    bool follow();
    /// Null while no form is open.
    [[nodiscard]] const Command* command() const { return form_ ? &*form_->request().command : nullptr; }
    [[nodiscard]] bool can_run() const { return form_ && form_->is_valid(); }
    void run();
    void close() { form_.reset(); }

    void draw();

private:
    void draw_fields();
    void draw_selection();
    void draw_footer();

    Workspace& workspace_;
    AssetBrowser& assets_;
    FormLayout layout_;
    std::optional<CommandForm> form_;
};

}  // namespace tw::ui
