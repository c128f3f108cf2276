#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <tickwork/ui/asset_browser.hpp>

#include "model/form.hpp"
#include "model/input_counter.hpp"
#include "panels/form_layout.hpp"

namespace tw::ui {

/// A tool's form: its folders, its options, a preview, and the buttons that run or save it.
class FormPanel {
public:
    FormPanel(Workspace& workspace, AssetBrowser& assets, FolderPicker& picker)
        : workspace_(workspace), assets_(assets), layout_(workspace, picker), counter_(workspace.jobs) {}

    /// Opens the form that the workspace asks for, and closes one whose project has gone. Call it in each frame.
    /// Returns whether it opened one.
    bool follow();
    /// Null while no form is open.
    [[nodiscard]] const Tool* tool() const { return form_ ? &*form_->request().tool : nullptr; }
    [[nodiscard]] bool can_run() const { return form_ && form_->is_valid() && !is_input_missing(); }
    void run();
    void close();

    void draw();

private:
    void draw_fields(bool is_low);
    void draw_preview();
    void draw_part(Field::Part part);
    void draw_run_flags();
    bool draw_folder(Field& field);
    void draw_footer();
    void save_as_step();
    void keep_count();
    [[nodiscard]] bool is_input_missing() const { return counter_.is_missing(form_->request().input); }

    Workspace& workspace_;
    AssetBrowser& assets_;
    FormLayout layout_;
    std::optional<Form> form_;
    InputCounter counter_;
    int drawn_in_frame_ = 0;
    bool is_user_away_ = false;
};

}  // namespace tw::ui
