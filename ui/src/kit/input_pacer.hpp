#pragma once

struct ImGuiContext;

namespace tw::ui {

/// Has the context take input that arrives in a burst at the pace of a careful user, so that none of it is lost.
///
/// Dear ImGui gives a frame all that it can of its queue. So a key whose Ctrl is let go in that frame counts as plain,
/// a row is clicked before it is hovered, and text comes before the field that a shortcut opens for it.
void pace_input(ImGuiContext& context);

}  // namespace tw::ui
