#include "panels/form_panel.hpp"

#include <algorithm>
#include <system_error>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

using Part = Form::Part;
using Type = Parameter::Type;

std::string label_of(const Parameter& parameter) {
    if (!parameter.about.label.empty()) return parameter.about.label;
    std::string label = capitalised(parameter.name);
    std::ranges::replace(label, '-', ' ');
    return label;
}

std::string help_of(const Form::Field& field) {
    const Parameter& parameter = field.parameter;
    if (field.part == Part::folders) return parameter.about.help;
    const bool numeric = parameter.type == Type::integer || parameter.type == Type::number;
    std::string help = parameter.about.help;
    if (numeric) help += " It takes " + parameter.allowed() + ".";
    if (parameter.type == Type::list) help += " Put spaces between them, and quotes around one that holds a space.";
    return help + "\n--" + parameter.name;
}

bool draw_flag(const std::string& label, std::string& text) {
    bool on = !text.empty();
    if (!checkbox(label.c_str(), on)) return false;
    text = on ? "true" : "";
    return true;
}

bool draw_choice(const Parameter& parameter, std::string& text) {
    const std::string fallback = to_string(parameter.fallback);
    std::size_t index =
        std::ranges::find(parameter.choices, text.empty() ? fallback : text) - parameter.choices.begin();
    if (!combo(parameter.name.c_str(), index, parameter.choices)) return false;
    text = parameter.choices[index] == fallback ? "" : parameter.choices[index];
    return true;
}

}  // namespace

bool FormPanel::follow() {
    if (form_ && form_->request().working_folder != workspace_.paths.resolve(".")) close();
    if (!workspace_.navigation.form_to_open) return false;
    form_.emplace(workspace_, *std::exchange(workspace_.navigation.form_to_open, std::nullopt),
                  assets_.selection().folder);
    looked_for_.clear();
    workspace_.navigation.show(Tab::form);
    return true;
}

void FormPanel::run() {
    if (!can_run()) return;
    form_->edited();
    workspace_.jobs.run(form_->request());
    workspace_.navigation.show(Tab::details);
}

void FormPanel::look_for_input() {
    const std::filesystem::path input = form_->request().input;
    const bool again = is_input_missing();
    if (input == looked_for_ && !(again && looker_.is_finished())) return;
    looked_for_ = input;
    looker_.cancel();
    looker_ = workspace_.jobs.chore("Look for the input", "Can't find the input", [this, input, again]() -> Task<> {
        // It may yet be made, by a batch or in a file manager.
        if (again) co_await delay(std::chrono::seconds(1));
        const bool found = co_await on_worker([&] {
            std::error_code error;
            return std::filesystem::exists(input, error);
        });
        missing_ = found ? "" : input;
    });
}

void FormPanel::draw() {
    look_for_input();
    unseen_mistake_.clear();
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;
    const ImGuiChildFlags flags = ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened;
    ImGui::PushID(tool());
    if (ImGui::BeginChild("Fields", {0, -footer_height_}, flags)) draw_fields();
    ImGui::EndChild();
    ImGui::PopID();
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
    ImGui::Separator();
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
    if (ImGui::BeginChild("Footer", {0, 0}, flags, ImGuiWindowFlags_NoScrollbar)) {
        draw_footer();
        footer_height_ = ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y + padding.y + splitter_gap();
    }
    ImGui::EndChild();
}

void FormPanel::draw_fields() {
    paragraph(tool()->info.help, palette().muted);
    draw_part(Part::folders);
    const BatchRequest& request = form_->request();
    if (assets_.can_preview(*tool()) && !request.input.empty()) {
        const float height = std::clamp(ImGui::GetWindowHeight() * 0.36F, em(13.5F), em(20));
        // Its room is kept while a value is half typed, so that the fields stay where they are.
        if (form_->is_valid() || !form_->problem().empty()) {
            assets_.draw_tool_preview(request, height);
        } else {
            if (ImGui::BeginChild("No preview", {0, height}, 0, ImGuiWindowFlags_NoNav)) {
                empty_state("No preview", "It returns once the mistake is mended.");
            }
            ImGui::EndChild();
        }
    }
    if (!tool()->parameters.empty()) {
        section("Options");
        draw_part(Part::options);
    }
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
    if (!ImGui::BeginTable(std::to_string(static_cast<int>(part)).c_str(), 2)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(part == Part::folders ? 3 : 5.75F));
    for (Form::Field& field : form_->fields()) {
        if (field.part != part) continue;
        ImGui::TableNextColumn();
        ImGui::AlignTextToFramePadding();
        paragraph(label_of(field.parameter));
        tooltip(help_of(field));
        ImGui::TableNextColumn();
        const bool edited = draw_field(field);
        if (edited) form_->edited();
        if (!field.error.empty()) draw_mistake(field, edited);
    }
    ImGui::EndTable();
}

void FormPanel::draw_mistake(const Form::Field& field, bool edited) {
    paragraph(capitalised(field.error), palette().danger);
    if (edited) {
        ImGui::ScrollToItem(ImGuiScrollFlags_KeepVisibleEdgeY);
    } else if (!ImGui::IsItemVisible()) {
        unseen_mistake_ = field.error;
    }
}

void FormPanel::draw_run_flags() {
    if (!ImGui::BeginTable("Flags", 2)) return;
    for (Form::Field& field : form_->fields()) {
        if (field.part != Part::run) continue;
        ImGui::TableNextColumn();
        if (draw_flag(label_of(field.parameter), field.text)) form_->edited();
        tooltip(help_of(field));
    }
    ImGui::EndTable();
}

bool FormPanel::draw_field(Form::Field& field) {
    if (field.part == Part::folders) return draw_folder(field);
    const Parameter& parameter = field.parameter;
    bool changed = false;
    if (parameter.type == Type::flag) {
        ImGui::SetCursorPosY(ImGui::GetCursorPosY() + em(0.2F));
        changed = draw_flag("##" + parameter.name, field.text);
    } else if (parameter.type == Type::choice) {
        changed = draw_choice(parameter, field.text);
    } else {
        changed = input(parameter.name.c_str(), field.text, form_->hint(field));
        const std::string& units = parameter.about.units;
        const float right = ImGui::GetItemRectMax().x - ImGui::GetStyle().FramePadding.x;
        const float top = ImGui::GetItemRectMin().y + ImGui::GetStyle().FramePadding.y;
        draw_text({right - text_width(units), top}, text_width(units), units, palette().muted);
    }
    tooltip(help_of(field));
    return changed;
}

bool FormPanel::draw_folder(Form::Field& field) {
    const bool is_input = field.parameter.name == "input";
    const float width = ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight() - em(0.25F);
    bool changed = input(field.parameter.name.c_str(), field.text, form_->hint(field), width);
    const BatchRequest& request = form_->request();
    const std::filesystem::path& now = is_input ? request.input : request.output;
    tooltip(help_of(field) + "\n" + now.string());
    if (workspace_.navigation.dropped && ImGui::IsMouseHoveringRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax())) {
        field.text = workspace_.paths.abbreviate(*std::exchange(workspace_.navigation.dropped, std::nullopt));
        changed = true;
    }
    ImGui::SameLine(0, em(0.25F));
    const char* title = is_input ? "Choose the input" : "Choose the output";
    if (icon_button(Icon::folder, title)) {
        picker_.open(title, now.empty() ? workspace_.paths.resolve(".") : now,
                     [this, is_input](const std::filesystem::path& folder) {
                         if (!form_ || (!is_input && !tool()->writes)) return;
                         form_->fields()[is_input ? 0 : 1].text = workspace_.paths.abbreviate(folder);
                         form_->edited();
                     });
    }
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
    if (!form_->problem().empty()) paragraph(capitalised(form_->problem()), palette().warning);
    if (!unseen_mistake_.empty()) paragraph(capitalised(unseen_mistake_), palette().danger);
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, em(0.75F));
    if (button("Run", Emphasis::primary, can_run())) run();
    ImGui::PopStyleVar();
    tooltip("Starts the batch. Ctrl+Enter");

    const bool whole = request.only.empty();
    same_line_if_fits(button_width("Save as step"));
    if (button("Save as step", Emphasis::normal, form_->is_valid() && whole && !workspace_.paths.project().empty())) {
        project_.save_step(request);
    }
    tooltip(workspace_.paths.project().empty() ? "Open a project first: steps go in its recipe."
            : whole                            ? "Adds these settings to the project's recipe, tickwork.toml."
                                               : "A step takes a whole folder, not a selection.");
    same_line_if_fits(button_width("Copy as command line"));
    if (button("Copy as command line", Emphasis::normal, form_->is_valid())) {
        const std::string line = command_line(request);
        ImGui::SetClipboardText(line.c_str());
        workspace_.toasts.tell(LogLevel::info, "Copied", line);
    }
}

}  // namespace tw::ui
