#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/project.hpp"
#include "panels/open_form.hpp"
#include "shell/host_panels.hpp"
#include "shell/menu_entry.hpp"

namespace tw::ui {

/// What the menus' entries act on.
struct MenuTargets {
    Workspace& workspace;
    Project& project;
    AssetBrowser& assets;
    OpenForm& form;
    HostPanels& panels;
    std::function<void()> choose_project;
    std::function<void()> open_palette;
    std::function<void()> quit;
    /// Brings a tab to the front and gives it the keyboard.
    std::function<void(Tab)> go_to;
};

/// Every entry as things stand, in the order of the menus. `targets` must outlive them.
[[nodiscard]] std::vector<MenuEntry> list_menu_entries(const MenuTargets& targets);

/// Why a command's shortcut is not in force, or else empty. `entries` are those of `list_menu_entries`.
[[nodiscard]] std::string shortcut_problem(const Command& command, std::span<const MenuEntry> entries);

}  // namespace tw::ui
