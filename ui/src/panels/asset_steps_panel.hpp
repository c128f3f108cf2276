#pragma once

#include <filesystem>

#include <tickwork/ui/asset_browser.hpp>

#include "model/recipe_words.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// The Asset tab: the steps that take or make the selected file, with their settings for it and what came of it.
class AssetStepsPanel {
public:
    AssetStepsPanel(Workspace& workspace, const AssetBrowser& assets) : workspace_(workspace), assets_(assets) {}

    /// Takes turns with Details, so that the pane shows what was selected last. `front` is its tab in front.
    void follow(Tab front);
    void draw();

private:
    void draw_reader(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item);
    void draw_maker(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item);
    void draw_title(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item);
    void draw_settings(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item);
    void draw_buttons(const RecipeStep& step, const RecipeStatus::Step& known, const ItemState& item);
    void open_override(const RecipeStep& step, const StepStatus& status, const ItemState& item);
    /// For the selected files that the step takes, and for those that belong with them.
    [[nodiscard]] std::vector<std::string> globs_of_selection(const StepStatus& status) const;

    Workspace& workspace_;
    const AssetBrowser& assets_;
    std::filesystem::path file_;
    AnyJob job_;
};

}  // namespace tw::ui
