#pragma once

#include <functional>

#include "model/project.hpp"

namespace tw::ui {

/// What the Assets pane shows until a project is open: what the editor is for, and the ways to begin.
void draw_welcome(Workspace& workspace, Project& project, const std::function<void()>& choose_project);

}  // namespace tw::ui
