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

void draw_form_files(std::span<Field> fields, const BatchRequest& request, const InputCounter& counter,
                     const std::function<void()>& edited) {
    const Group group("Files");
    if (!request.input.empty()) draw_count(counter.result());
    for (Field& field : fields) {
        if (!field.is_filter() || field.text.empty()) continue;
        const Group filter(field.parameter.name.c_str());
        const bool is_dropped = link("Clear");
        ImGui::SameLine();
        text(capitalised(field.parameter.name) + " " + field.text);
        if (!is_dropped) continue;
        field.text.clear();
        edited();
    }
}

// The footer's height changes as the user types, so this goes by the whole page's.
bool is_low_form() { return ImGui::GetWindowHeight() < em(38); }

void draw_form_preview(AssetBrowser& assets, const BatchRequest& request, bool is_usable) {
    if (request.input.empty() || !assets.can_preview(*request.tool)) return;
    const float room = ImGui::GetWindowHeight();
    const float height = std::min(std::clamp(room * 0.36F, em(13.5F), em(20)), std::max(room, em(11)));
    // Its room is kept while a value is half typed, so that the fields stay where they are.
    if (is_usable) return assets.draw_tool_preview(request, height);
    if (ImGui::BeginChild("No preview", {0, height}, 0, ImGuiWindowFlags_NoNav)) {
        empty_state("No preview", "It returns once the mistake is mended.");
    }
    ImGui::EndChild();
}

}  // namespace tw::ui
