#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <tickwork/ui/asset_browser.hpp>

#include "model/workspace.hpp"
#include "shell/menu_entry.hpp"

namespace tw::ui {

/// Finds any command, tool, step or file by a few words, and runs or shows it.
class CommandPalette {
public:
    CommandPalette(Workspace& workspace, AssetBrowser& assets) : workspace_(workspace), assets_(assets) {}

    void open() { opening_ = true; }
    /// Returns what the user chose in this frame, if anything.
    [[nodiscard]] std::function<void()> draw(std::span<const MenuEntry> entries);

private:
    [[nodiscard]] std::vector<MenuEntry> matches(std::span<const MenuEntry> entries) const;
    [[nodiscard]] const MenuEntry* draw_matches(std::span<const MenuEntry> found, bool moved);

    Workspace& workspace_;
    AssetBrowser& assets_;
    bool opening_ = false;
    std::string query_;
    std::size_t current_ = 0;
};

}  // namespace tw::ui
