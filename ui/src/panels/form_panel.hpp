#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <tickwork/ui/asset_browser.hpp>

#include "model/form.hpp"
#include "model/project.hpp"
#include "panels/folder_picker.hpp"

namespace tw::ui {

/// A tool's form: its folders, its options, a preview, and the buttons that run or save it.
class FormPanel {
public:
    FormPanel(Workspace& workspace, Project& project, AssetBrowser& assets, FolderPicker& picker)
        : workspace_(workspace), project_(project), assets_(assets), picker_(picker) {}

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
    void draw_part(Form::Part part);
    void draw_mistake(const Form::Field& field, bool edited);
    void draw_run_flags();
    bool draw_field(Form::Field& field);
    bool draw_folder(Form::Field& field);
    void draw_footer();
    void look_for_input();
    [[nodiscard]] bool is_input_missing() const { return !missing_.empty() && missing_ == form_->request().input; }

    Workspace& workspace_;
    Project& project_;
    AssetBrowser& assets_;
    FolderPicker& picker_;
    std::optional<Form> form_;
    float footer_height_ = 0;
    std::string unseen_mistake_;  ///< That of a field which is scrolled out of view.
    std::filesystem::path looked_for_;
    std::filesystem::path missing_;
    AnyJob looker_;
};

}  // namespace tw::ui
