#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "panels/script_panel_view.hpp"
#include "shell/menu_entry.hpp"
#include "shell/pane.hpp"

namespace tw::ui {

/// The panels of the host's author and of scripts, each in the place of Assets or beside it.
/// A script's panel runs only while the user has it open.
class HostPanels {
public:
    HostPanels(Workspace& workspace, AssetBrowser& assets)
        : workspace_(workspace), assets_(assets), errors_(workspace.host.panels.size()) {}

    [[nodiscard]] std::vector<Page> pages(bool beside_assets);
    /// For the View menu. `go_to` brings a tab to the front.
    [[nodiscard]] std::vector<MenuEntry> menu_entries(const std::function<void(Tab)>& go_to);

private:
    [[nodiscard]] std::vector<std::shared_ptr<ScriptPanel>> script_panels() const;
    [[nodiscard]] bool is_beside(const std::string& title, bool at_first) const;
    [[nodiscard]] Tab tab_of(const std::string& script_panel);
    /// One that throws shows its error.
    void draw(std::size_t index);
    void draw_move_button(const std::string& title, Tab tab, bool is_beside);

    Workspace& workspace_;
    AssetBrowser& assets_;
    std::vector<std::string> errors_;
    std::map<std::string, Tab> tabs_;               ///< Of scripts' panels, by title, as is the next.
    std::map<std::string, ScriptPanelView> views_;  ///< Those that are open.
};

}  // namespace tw::ui
