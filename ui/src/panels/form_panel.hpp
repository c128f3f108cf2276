#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <tickwork/ui/asset_browser.hpp>

#include "model/form.hpp"
#include "model/project.hpp"
#include "panels/form_layout.hpp"

namespace tw::ui {

/// A tool's form: its folders, its options, a preview, and the buttons that run or save it.
class FormPanel {
public:
    FormPanel(Workspace& workspace, Project& project, AssetBrowser& assets, FolderPicker& picker)
        : workspace_(workspace), project_(project), assets_(assets), layout_(workspace, picker) {}

    /// Opens the form that the workspace asks for, and closes one whose project has gone. Call it in each frame.
    /// Returns whether it opened one.
    bool follow();
    /// Null while no form is open.
    [[nodiscard]] const Tool* tool() const { return form_ ? &*form_->request().tool : nullptr; }
    [[nodiscard]] bool can_run() const { return form_ && form_->is_valid() && !is_input_missing(); }
    void run();
    void close() { form_.reset(); }

    void draw();

private:
    void draw_fields();
    void draw_part(Field::Part part);
    void draw_run_flags();
    bool draw_folder(Field& field);
    void draw_footer();
    void look_for_input();
    [[nodiscard]] bool is_input_missing() const { return !missing_.empty() && missing_ == form_->request().input; }

    Workspace& workspace_;
    Project& project_;
    AssetBrowser& assets_;
    FormLayout layout_;
    std::optional<Form> form_;
    std::filesystem::path looked_for_;
    std::filesystem::path missing_;
    AnyJob looker_;
};

}  // namespace tw::ui
