#include "panels/form_panel.hpp"

#include <algorithm>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/form_files.hpp"

namespace tw::ui {

using Part = Field::Part;

bool FormPanel::follow() {
    if (form_ && form_->request().working_folder != workspace_.paths.resolve(".")) close();
    if (form_) form_->follow();
    if (const Tool* shown = tool(); shown != nullptr && shown->info.script) {
        // A script that is saved gets a new form, with what the user has typed.
        const Tool* latest = workspace_.tools.find(shown->info.name);
        if (latest != nullptr && latest != shown) {
            BatchRequest request{.tool = latest, .input = form_->request().input, .only = form_->request().only};
            form_.emplace(workspace_, std::move(request), assets_.selection().folder);
        }
    }
    if (!workspace_.navigation.form_to_open) return false;
    form_.emplace(workspace_, *std::exchange(workspace_.navigation.form_to_open, std::nullopt),
                  assets_.selection().folder);
    counter_.stop();
    workspace_.navigation.show(Tab::form);
    return true;
}

void FormPanel::run() {
    if (!can_run()) return;
    form_->edited();
    workspace_.jobs.run(form_->request());
    workspace_.navigation.show(Tab::details);
}

/// The step's own form takes over, so that a later change mends that step and adds no other.
void FormPanel::save_as_step() {
    workspace_.recipe.change(add_step(form_->request().tool, form_->step_keys()), [this](const RecipeTable& table) {
        workspace_.toasts.tell(LogLevel::info, "Saved as a step", table.step.title + " is now in the Recipe tab");
        workspace_.toasts.all().back().tab = Tab::recipe;
        if (tool() == table.step.tool) workspace_.navigation.step_to_open = {table};
    });
}

void FormPanel::close() {
    form_.reset();
    counter_.stop();
}

void FormPanel::keep_count() {
    // Files may have come and gone while the user was in another tab or another program.
    const bool was_hidden = std::exchange(drawn_in_frame_, ImGui::GetFrameCount()) != ImGui::GetFrameCount() - 1;
    const bool is_back = !GImGui->InputEventsTrail.empty() && std::exchange(is_user_away_, ImGui::GetIO().AppFocusLost);
    if (was_hidden || is_back) counter_.refresh();
    counter_.follow(form_->request());
}

void FormPanel::draw() {
    keep_count();
    const bool is_low = is_low_form();
    layout_.draw(tool(), [&] { draw_fields(is_low); }, [this] { draw_footer(); });
}

void FormPanel::draw_preview() { draw_form_preview(assets_, form_->request(), !has_mistake(form_->fields())); }

void FormPanel::draw_fields(bool is_low) {
    is_low ? muted(tool()->info.help) : paragraph(tool()->info.help, palette().muted);
    draw_part(Part::folders);
    if (!is_low) draw_preview();
    if (!tool()->parameters.empty()) {
        is_low ? ImGui::Separator() : section("Options");
        draw_part(Part::options);
    }
    if (is_low) draw_preview();
    section("Files");
    draw_part(Part::selection);
    if (tool()->writes) {
        section("This run");
        draw_run_flags();
    }
    ImGui::Spacing();
    if (button("Reset to defaults")) form_->reset_options();
}

void FormPanel::draw_part(Part part) {
    const auto draw_field = [&](Field& field) {
        if (part == Part::folders) return draw_folder(field);
        return layout_.draw_option(field, form_->hint(field));
    };
    layout_.draw_part(form_->fields(), part, draw_field, [this] { form_->edited(); });
}

void FormPanel::draw_run_flags() {
    if (!ImGui::BeginTable("Flags", 2)) return;
    for (Field& field : form_->fields()) {
        if (field.part != Part::run) continue;
        ImGui::TableNextColumn();
        if (draw_flag(label_of(field.parameter), field)) form_->edited();
        tooltip(help_of(field));
    }
    ImGui::EndTable();
}

bool FormPanel::draw_folder(Field& field) {
    const bool is_input = field.parameter.name == "input";
    const BatchRequest& request = form_->request();
    const bool changed = layout_.draw_path(field, form_->hint(field), is_input ? request.input : request.output,
                                           is_input ? "Choose the input" : "Choose the output");
    if (is_input && is_input_missing()) paragraph("There is no such file or folder.", palette().danger);
    if (is_input && !request.only.empty()) {
        if (icon_button(Icon::close, "Take the whole folder")) form_->take_whole_input();
        ImGui::SameLine(0, em(0.25F));
        text(request.only.size() == 1 ? "Only " + request.only.front().text()
                                      : "Only the " + with_commas(request.only.size()) + " selected");
    }
    return changed;
}

void FormPanel::draw_footer() {
    const BatchRequest& request = form_->request();
    layout_.draw_problems(form_->problem());
    draw_form_files(form_->fields(), request, counter_, [this] { form_->edited(); });
    if (run_button(can_run(), "Starts the batch. Ctrl+Enter")) run();

    const bool whole = request.only.empty();
    same_line_if_fits(button_width("Save as step"));
    if (button("Save as step", Emphasis::normal,
               form_->is_valid() && whole && !workspace_.recipe.is_changing() && !workspace_.paths.project().empty())) {
        save_as_step();
    }
    tooltip(workspace_.paths.project().empty() ? "Open a project first: steps go in its recipe."
            : whole                            ? "Adds these settings to the project's recipe, tickwork.toml."
                                               : "A step takes a whole folder, not a selection.");
    layout_.draw_copy_button(form_->is_valid(), [&] { return command_line(request, workspace_.host.program); });
}

}  // namespace tw::ui
