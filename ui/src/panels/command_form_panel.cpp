#include "panels/command_form_panel.hpp"

#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

bool CommandFormPanel::follow() {
    if (form_ && form_->request().project != workspace_.paths.project()) close();
    if (const Command* shown = command(); shown != nullptr && shown->info.is_script) {
        // A script that is saved gets a new form, with what the user has typed.
        const Command* latest = workspace_.host.commands->find(shown->info.name);
        if (latest != nullptr && latest != shown) {
            CommandRequest request{latest, form_->request().project, form_->request().selection};
            form_.emplace(workspace_.settings, std::move(request));
        }
    }
    if (!workspace_.navigation.command_to_open) return false;
    form_.emplace(workspace_.settings, *std::exchange(workspace_.navigation.command_to_open, std::nullopt));
    workspace_.navigation.show(Tab::form);
    return true;
}

void CommandFormPanel::run() {
    if (!can_run()) return;
    form_->edited();
    workspace_.commands.run(form_->request());
}

void CommandFormPanel::draw() {
    layout_.draw(command(), [this] { draw_fields(); }, [this] { draw_footer(); });
}

void CommandFormPanel::draw_fields() {
    paragraph(command()->info.help, palette().muted);
    layout_.draw_part(
        form_->fields(), Field::Part::options,
        [this](Field& field) { return layout_.draw_option(field, field.hint()); }, [this] { form_->edited(); });
    if (button("Reset to defaults")) form_->reset_options();
    if (command()->info.selection != SelectionUse::none) draw_selection();
}

void CommandFormPanel::draw_selection() {
    constexpr std::size_t most_shown = 4;
    const std::vector<Name>& selection = form_->request().selection;
    section("Selection");
    if (selection.empty()) muted("Nothing");
    for (const Name& name : selection | std::views::take(most_shown)) text(workspace_.paths.abbreviate(path_of(name)));
    if (selection.size() > most_shown) muted("and " + with_commas(selection.size() - most_shown) + " more");
    if (button("Take from Assets", Emphasis::normal, assets_.selection().count != 0)) {
        form_->set_selection(assets_.selected_names());
    }
    tooltip("Takes what is selected in Assets now.");
    same_line_if_fits(button_width("Clear"));
    if (button("Clear", Emphasis::normal, !selection.empty())) form_->set_selection({});
}

void CommandFormPanel::draw_footer() {
    layout_.draw_problems(form_->problem());
    if (run_button(can_run(), "Starts the command. You see any edit before it is applied. Ctrl+Enter")) run();
    layout_.draw_copy_button(can_run(), [this] { return command_line(form_->request(), workspace_.host.program); });
}

}  // namespace tw::ui
