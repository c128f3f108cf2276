#include "panels/step_form_panel.hpp"

#include <algorithm>

#include <tickwork/ui/widgets.hpp>

#include "model/recipe_words.hpp"
#include "panels/form_files.hpp"

namespace tw::ui {

using Part = Field::Part;

bool StepFormPanel::follow() {
    if (std::exchange(project_, workspace_.paths.project()) != workspace_.paths.project()) {
        form_.reset();
        drafts_.clear();
        close();
    }
    for (const auto& draft : drafts_) draft->follow();
    if (form_) form_->follow();
    if (form_ && form_->has_gone() && !workspace_.recipe.is_changing()) close();
    if (!workspace_.navigation.step_to_open) return false;
    StepFormRequest request = *std::exchange(workspace_.navigation.step_to_open, std::nullopt);
    workspace_.navigation.show(Tab::form);
    if (form_ && form_->is_touched() && form_->is_for(request)) return true;
    close();
    const auto draft = std::ranges::find_if(drafts_, [&](const auto& each) { return each->is_for(request); });
    if (draft == drafts_.end()) {
        form_ = std::make_unique<StepForm>(workspace_, std::move(request));
    } else {
        form_ = std::move(*draft);
        drafts_.erase(draft);
    }
    return true;
}

void StepFormPanel::close() {
    if (form_ && form_->is_touched() && !workspace_.recipe.is_changing()) {
        const std::string title = form_->table().step.title.empty() ? "the new step" : form_->table().title();
        workspace_.toasts.tell(LogLevel::warning, "Not saved", "Open " + title + " again to go on with your changes.");
        drafts_.push_back(std::move(form_));
    }
    form_.reset();
    counter_.stop();
    ++forms_opened_;
}

void StepFormPanel::save(bool then_build) {
    if (!can_run()) return;
    RecipeControl& recipe = workspace_.recipe;
    const auto build = [&recipe, then_build, profile = form_->profile()](const RecipeTable& table) {
        if (!then_build) return;
        if (profile != recipe.profile()) recipe.set_profile(profile);
        recipe.build_step(table.step.title);
    };
    if (!form_->has_changes()) return build(form_->table());
    recipe.change(form_->change(), [this, build, opened = forms_opened_](const RecipeTable& table) {
        if (form_ && opened == forms_opened_) form_->saved(table);
        build(table);
    });
}

void StepFormPanel::draw() {
    workspace_.status.want();
    if (!form_->is_override() && form_->request().tool != nullptr) counter_.follow(form_->request().with_overrides());
    const bool is_low = is_low_form();
    ImGui::PushID(forms_opened_);
    layout_.draw(this, [&] { draw_fields(is_low); }, [this] { draw_footer(); });
    ImGui::PopID();
}

void StepFormPanel::draw_fields(bool is_low) {
    const RecipeStep& step = form_->table().step;
    const std::string kind = form_->is_override()
                                 ? (form_->is_new() ? "A new override of " : "An override of ") + step.title
                                 : (form_->is_new() ? "A new step: " : "") + std::string(step.tool->title());
    heading(kind);
    tooltip(step.tool->info.help);
    draw_part(Part::folders);
    if (!is_low) draw_preview();
    if (!step.tool->parameters.empty()) {
        is_low ? ImGui::Separator() : section("Options");
        draw_part(Part::options);
    }
    if (is_low) draw_preview();
    section("Files");
    draw_part(Part::selection);
}

void StepFormPanel::draw_part(Part part) {
    const auto draw_field = [&](Field& field) {
        const std::string& name = field.parameter.name;
        if (name != "input" && name != "output") return layout_.draw_option(field, form_->hint(field));
        return layout_.draw_path(field, form_->hint(field),
                                 name == "input" ? form_->request().input : form_->request().output,
                                 name == "input" ? "Choose the input" : "Choose the output");
    };
    layout_.draw_part(form_->fields(), part, draw_field, [this] { form_->edited(); });
}

void StepFormPanel::draw_preview() {
    BatchRequest request = form_->request();
    if (request.tool == nullptr) return;
    if (!form_->example().empty() && request.input.filename() != form_->example().text())
        request.only = {form_->example()};
    draw_form_preview(assets_, request, !has_mistake(form_->fields()));
}

void StepFormPanel::draw_footer() {
    layout_.draw_problems(form_->problem());
    if (!form_->caution().empty()) paragraph(form_->caution(), palette().warning);
    if (!form_->conflict().empty()) {
        paragraph("Meanwhile, " + form_->conflict(), palette().warning);
        if (button("Keep mine")) form_->keep_own_changes();
        ImGui::SameLine();
        if (button("Take the file's")) form_->revert();
    }
    if (form_->is_override()) {
        if (const Override made = override_of(form_->keys()); !made.keys.empty()) muted("Sets " + keys_text(made.keys));
    } else {
        draw_form_files(form_->fields(), form_->request(), counter_, [this] { form_->edited(); });
    }
    const bool has_changes = form_->has_changes();
    if (button("Save", Emphasis::primary, can_run() && has_changes)) save(false);
    tooltip("Writes it to tickwork.toml. Edit > Undo takes that back.");
    const char* build = has_changes ? "Save and build" : "Build";
    same_line_if_fits(button_width(build));
    if (button(build, Emphasis::normal, can_run() && form_->request().is_enabled())) save(true);
    tooltip("Builds this step. Ctrl+Enter");
    same_line_if_fits(button_width("Revert"));
    if (button("Revert", Emphasis::normal, form_->is_touched())) form_->revert();
    tooltip("Goes back to what the recipe has.");
}

}  // namespace tw::ui
