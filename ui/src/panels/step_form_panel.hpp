#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <tickwork/ui/asset_browser.hpp>

#include "model/input_counter.hpp"
#include "model/step_form.hpp"
#include "panels/form_layout.hpp"

namespace tw::ui {

/// The form of a step or an override: its keys, a preview, and the buttons that save it in the recipe.
class StepFormPanel {
public:
    StepFormPanel(Workspace& workspace, AssetBrowser& assets, FolderPicker& picker)
        : workspace_(workspace), assets_(assets), layout_(workspace, picker), counter_(workspace.jobs) {}

    /// As `FormPanel::follow`.
    bool follow();
    [[nodiscard]] bool is_open() const { return form_ != nullptr; }
    [[nodiscard]] std::string_view title() const { return form_->is_override() ? "Override" : "Step"; }
    [[nodiscard]] bool can_run() const { return form_ && form_->is_valid() && !workspace_.recipe.is_changing(); }
    /// Saves it, and builds its step.
    void run() { save(true); }
    void close();

    void draw();

private:
    void save(bool then_build);
    void draw_fields(bool is_low);
    void draw_part(Field::Part part);
    void draw_preview();
    void draw_footer();

    Workspace& workspace_;
    AssetBrowser& assets_;
    FormLayout layout_;
    InputCounter counter_;
    std::unique_ptr<StepForm> form_;
    std::vector<std::unique_ptr<StepForm>> drafts_;  ///< Closed with changes, which they have again when next opened.
    std::filesystem::path project_;
    int forms_opened_ = 0;
};

}  // namespace tw::ui
