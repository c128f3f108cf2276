#pragma once

#include <tickwork/ui/asset_browser.hpp>

#include "open_folder.hpp"

namespace tw::ui::browser {

struct ToolbarWishes {
    bool go_up = false;
    bool refresh = false;
    bool focus_files = false;
};

[[nodiscard]] bool can_go_up(const fs::path& folder, const fs::path& project);

/// The way to the open folder, the filter, and the choices of view.
[[nodiscard]] ToolbarWishes draw_toolbar(OpenFolder& folder, const fs::path& project, AssetLayout& layout);

/// "120 items, 3 selected".
[[nodiscard]] std::string count_text(const OpenFolder& folder);

}  // namespace tw::ui::browser
