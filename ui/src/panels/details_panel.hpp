#pragma once

#include "model/workspace.hpp"

namespace tw::ui {

/// All that is known of the selected job: its state, its failures, its await stack, its cost and its log.
void draw_details(Workspace& workspace);

}  // namespace tw::ui
