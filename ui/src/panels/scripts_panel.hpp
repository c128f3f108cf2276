#pragma once

#include <filesystem>

#include <imgui.h>

#include "model/workspace.hpp"

namespace tw::ui {

/// The Scripts tab: each file with what it declares and its mistakes, and whether the project is trusted.
void draw_scripts(Workspace& workspace);

/// Asks whether to trust the project, in a bar from `min` to the right edge `right`. Gives the bar's height, which is 0
/// if there is nothing to ask. `declined` is the project for which the user has said "Not now".
[[nodiscard]] float draw_trust_bar(Workspace& workspace, ImVec2 min, float right, std::filesystem::path& declined);

}  // namespace tw::ui
