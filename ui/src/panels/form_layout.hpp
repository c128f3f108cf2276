#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/field.hpp"
#include "panels/folder_picker.hpp"

namespace tw::ui {

/// Lays out any form: fields that scroll, over a footer that stays in sight.
class FormLayout {
public:
    FormLayout(Workspace& workspace, FolderPicker& picker) : workspace_(workspace), picker_(picker) {}

    /// Fills the window. `id` keeps each form's scroll position apart.
    void draw(const void* id, const std::function<void()>& draw_fields, const std::function<void()>& draw_footer);

    /// Draws the fields of one part as a table, each by `draw_field`, and calls `edited` after a change.
    void draw_part(std::span<Field> fields, Field::Part part, const std::function<bool(Field&)>& draw_field,
                   const std::function<void()>& edited);
    /// Returns whether the text changed. A path's button opens the picker, and a choice there comes in a later frame.
    bool draw_option(Field& field, const std::string& hint);
    /// A path to type, to drop, or to choose in a picker with this title that opens on `now`.
    bool draw_path(Field& field, const std::string& hint, const std::filesystem::path& now, const char* title);

    /// For the footer: the form's problem, and any mistake that is scrolled out of view.
    void draw_problems(const std::string& problem) const;
    /// Copies the line, if the button is pressed.
    void draw_copy_button(bool enabled, const std::function<std::string()>& command_line);

private:
    Workspace& workspace_;
    FolderPicker& picker_;
    float footer_height_ = 0;
    std::string unseen_mistake_;
    std::string picked_for_;  ///< The name of the field that `picked_` is for.
    std::filesystem::path picked_;
};

[[nodiscard]] std::string label_of(const Parameter& parameter);
[[nodiscard]] std::string help_of(const Field& field);
bool draw_flag(const std::string& label, Field& field);
/// The form's main button.
[[nodiscard]] bool run_button(bool enabled, std::string_view help);

}  // namespace tw::ui
