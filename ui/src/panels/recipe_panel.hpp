#pragma once

#include <functional>
#include <string>
#include <vector>

#include <imgui.h>

#include <tickwork/ui/asset_browser.hpp>

#include "model/recipe_words.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// The Recipe tab: the profile, and each step with its overrides, its state and what feeds it.
class RecipePanel {
public:
    RecipePanel(Workspace& workspace, const AssetBrowser& assets)
        : workspace_(workspace), recipe_(workspace.recipe), assets_(assets) {}

    void draw();

private:
    /// A name that a dialog asks for.
    struct Naming {
        std::string title;
        std::string text;
        std::function<void(const std::string&)> take;
        bool is_opening = true;
    };

    void draw_toolbar();
    void draw_profiles();
    void draw_add_step();
    void draw_steps();
    void draw_stale_outputs();
    void draw_step(const RecipeStep& step, const BatchRequest& request, const RecipeStatus::Step& known);
    void draw_step_menu(const RecipeStep& step, const BatchRequest& request);
    void draw_override(const RecipeStep& step, std::size_t index);
    void draw_table_entries(const RecipeTable& table, std::size_t index, std::size_t count);
    void draw_naming();
    void open(const RecipeTable& table);

    Workspace& workspace_;
    RecipeControl& recipe_;
    const AssetBrowser& assets_;
    std::optional<Naming> naming_;
    std::vector<float> heights_;  ///< Of each step, when it was last in sight.
};

[[nodiscard]] ImU32 colour_of(StateWords::Tone tone);

}  // namespace tw::ui
