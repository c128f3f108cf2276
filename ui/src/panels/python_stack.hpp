#pragma once

#include <span>

#include <tickwork/script/stack.hpp>

#include "model/workspace.hpp"

namespace tw::ui {

/// A line for each frame. A click on its place opens that in the user's text editor.
void draw_python_stack(Workspace& workspace, std::span<const StackFrame> frames);
/// Just such a place.
void draw_place(Workspace& workspace, const StackFrame& frame);

}  // namespace tw::ui
