#pragma once

// The editor's widgets. Any text is safe in them: `%s`, `##` and bytes that aren't UTF-8 are shown, never obeyed.
// A colour of 0 is the theme's text colour. Each widget marks itself for tests, by its label or its name.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <imgui.h>

#include <tickwork/ui/context.hpp>
#include <tickwork/ui/icons.hpp>
#include <tickwork/ui/theme.hpp>

namespace tw::ui {

/// One line. If it is wider than the space left, it ends in an ellipsis and a tooltip gives all of it.
void text(std::string_view line, ImU32 colour = 0);
void muted(std::string_view line);
/// One line in the bold face, `size` times the usual height.
void heading(std::string_view line, float size = 1);
/// A line across the window, and a heading for what follows.
void section(std::string_view title);
/// Wraps at the edge of the window or of the table's cell.
void paragraph(std::string_view words, ImU32 colour = 0);
/// A muted name and its value beside it, for a list of facts.
void fact(std::string_view name, std::string_view value, ImU32 colour = 0);
/// Fills the rest of the window with a centred title and hint, above `room` pixels for buttons.
void empty_state(std::string_view title, std::string_view hint, float room = 0);

[[nodiscard]] float text_width(std::string_view line);
/// Paints one line, cut to `width`, without making an item. A path loses its start, and other text its end.
/// Returns whether it was cut.
bool draw_text(ImVec2 position, float width, std::string_view line, ImU32 colour = 0);
/// Paints a bar. A negative fraction is progress of unknown size.
void draw_progress(ImVec2 min, ImVec2 max, double fraction, ImU32 colour);
void progress_bar(double fraction, float width, ImU32 colour);

/// Shows `words` while the pointer or the keyboard's cursor rests on the last item.
void tooltip(std::string_view words);

enum class Emphasis { normal, primary, danger, quiet };

bool button(std::string_view label, Emphasis emphasis = Emphasis::normal, bool enabled = true);
[[nodiscard]] float button_width(std::string_view label);
/// Words that lead somewhere.
bool link(std::string_view label);
/// A square button as high as a frame. `name` is its tooltip.
bool icon_button(Icon icon, std::string_view name, bool on = false, bool enabled = true);
/// A button that shows whether it is the one chosen, for filters and modes.
/// If its label changes, as a count does, give it a `name` that stays.
bool chip(std::string_view label, bool on, std::string_view name = {});
/// A tab of a pane's strip.
bool tab(std::string_view label, bool selected);
/// A label that starts with "##" is a name only.
bool checkbox(const char* label, bool& value);

/// A text field. A `width` of 0 fills the line. Returns true on each edit, unless `flags` say otherwise.
bool input(const char* name, std::string& value, std::string_view hint = {}, float width = 0,
           ImGuiInputTextFlags flags = 0);
/// A field with a magnifier, which Escape clears.
bool search_box(const char* name, std::string& value, float width = 0);
bool combo(const char* name, std::size_t& index, std::span<const std::string> choices, float width = 0);
bool slider(const char* name, float& value, float least, float most, float width);

/// A row that shows `label`. Its id is fixed, so put each in a `Group` or under `ImGui::PushID`.
bool selectable(std::string_view label, bool selected, ImGuiSelectableFlags flags = 0);
/// If it returns true, call `ImGui::EndMenu`.
bool begin_menu(std::string_view label, bool enabled = true);
bool menu_item(std::string_view label, ImGuiKeyChord shortcut = 0, bool checked = false, bool enabled = true);

/// Begins a modal dialog that `ImGui::OpenPopup(title)` opened, in the middle of the display and no larger than it.
/// A height of 0 fits the contents. If it returns true, call `ImGui::EndPopup`.
bool begin_dialog(const char* title, ImVec2 size);

/// Continues the line with the next `width` pixels against its right edge, or starts a new line if they don't fit.
void align_right(float width);
/// Continues the line if `width` more pixels fit on it.
void same_line_if_fits(float width);

/// A draggable line between two panes, from `position` for `length` pixels. Returns how far the pointer has pulled
/// it in this frame. The panes leave it a gap of `splitter_gap()`.
[[nodiscard]] float splitter(const char* name, ImVec2 position, float length, bool vertical);
[[nodiscard]] float splitter_gap();

/// `words` as a label for one of Dear ImGui's own widgets, which would otherwise take `##` for the start of an id.
[[nodiscard]] std::string as_label(std::string_view words);

}  // namespace tw::ui
