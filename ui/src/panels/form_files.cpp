#include "panels/form_files.hpp"

#include <algorithm>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

/// One line, so that the buttons below stay where they are as the user types.
void draw_count(const std::optional<InputCounter::Result>& result) {
    if (!result) return muted("Counting files…");
    if (result->is_missing) return text("The input doesn't exist", palette().danger);
    if (!result->error.empty()) return text(capitalised(result->error), palette().warning);
    const auto& [files, notes] = result->count;
    std::string line = files == 0 ? "Takes no files" : "Takes " + counted(files, "file");
    const auto warning = std::ranges::find_if(notes, &BatchNote::is_warning);
    const auto reason = warning == notes.end() && files == 0 ? notes.begin() : warning;
    if (reason != notes.end()) line += (files == 0 ? ": " : ", but ") + reason->text;
    text(line, files == 0 || warning != notes.end() ? palette().warning : palette().muted);
    if (reason != notes.end()) return;
    std::string help;
    for (const BatchNote& note : notes) help += (help.empty() ? "" : "\n") + capitalised(note.text);
    tooltip(help);
}

}  // namespace

void draw_form_files(Form& form, const InputCounter& counter) {
    const Group group("Files");
    if (!form.request().input.empty()) draw_count(counter.result());
    for (Field& field : form.fields()) {
        if (field.part != Field::Part::selection || field.text.empty()) continue;
        const Group filter(field.parameter.name.c_str());
        const bool is_dropped = link("Clear");
        ImGui::SameLine();
        text(capitalised(field.parameter.name) + " " + field.text);
        if (!is_dropped) continue;
        field.text.clear();
        form.edited();
    }
}

}  // namespace tw::ui
