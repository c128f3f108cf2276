#pragma once

#include <functional>
#include <vector>

#include "model/project.hpp"
#include "panels/form_panel.hpp"
#include "shell/command.hpp"

namespace tw::ui {

/// What commands act on.
struct CommandTargets {
    Workspace& workspace;
    Project& project;
    AssetBrowser& assets;
    FormPanel& form;
    std::function<void()> choose_project;
    std::function<void()> open_palette;
    std::function<void()> quit;
    /// Brings a tab to the front and gives it the keyboard.
    std::function<void(Tab)> go_to;
};

/// Every command as things stand, in the order of the menus. `targets` must outlive them.
[[nodiscard]] std::vector<Command> list_commands(const CommandTargets& targets);

}  // namespace tw::ui
