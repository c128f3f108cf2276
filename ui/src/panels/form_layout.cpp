#include "panels/form_layout.hpp"

#include <algorithm>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

using Part = Field::Part;
using Type = Parameter::Type;

bool draw_choice(const Parameter& parameter, std::string& text) {
    const std::string fallback = to_string(parameter.fallback);
    std::size_t index =
        std::ranges::find(parameter.choices, text.empty() ? fallback : text) - parameter.choices.begin();
    if (!combo(parameter.name.c_str(), index, parameter.choices)) return false;
    text = parameter.choices[index] == fallback ? "" : parameter.choices[index];
    return true;
}

}  // namespace

std::string label_of(const Parameter& parameter) {
    if (!parameter.about.label.empty()) return parameter.about.label;
    std::string label = capitalised(parameter.name);
    std::ranges::replace(label, '-', ' ');
    return label;
}

std::string help_of(const Field& field) {
    const Parameter& parameter = field.parameter;
    if (field.part == Part::folders) return parameter.about.help;
    const bool numeric = parameter.type == Type::integer || parameter.type == Type::number;
    std::string help = parameter.about.help;
    if (numeric) help += " It takes " + parameter.allowed() + ".";
    if (parameter.type == Type::list) help += " Put spaces between them, and quotes around one that holds a space.";
    return help + "\n--" + parameter.name;
}

bool draw_flag(const std::string& label, Field& field) {
    bool on = field.text.empty() ? field.parameter.fallback == Value(true) : field.text == "true";
    if (!checkbox(label.c_str(), on)) return false;
    field.text =
        Value(on) == field.parameter.fallback || (!on && field.parameter.fallback == Value()) ? "" : to_string(on);
    return true;
}

bool run_button(bool enabled, std::string_view help) {
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, em(0.75F));
    const bool pressed = button("Run", Emphasis::primary, enabled);
    ImGui::PopStyleVar();
    tooltip(help);
    return pressed;
}

void FormLayout::draw(const void* id, const std::function<void()>& draw_fields,
                      const std::function<void()>& draw_footer) {
    unseen_mistake_.clear();
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;
    const ImGuiChildFlags flags = ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened;
    ImGui::PushID(id);
    if (ImGui::BeginChild("Fields", {0, -footer_height_}, flags)) draw_fields();
    ImGui::EndChild();
    ImGui::PopID();
    picked_for_.clear();
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
    ImGui::Separator();
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
    if (ImGui::BeginChild("Footer", {0, 0}, flags, ImGuiWindowFlags_NoScrollbar)) {
        draw_footer();
        footer_height_ = ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y + padding.y + splitter_gap();
    }
    ImGui::EndChild();
}

void FormLayout::draw_part(std::span<Field> fields, Part part, const std::function<bool(Field&)>& draw_field,
                           const std::function<void()>& edited) {
    if (!ImGui::BeginTable(std::to_string(static_cast<int>(part)).c_str(), 2)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(part == Part::folders ? 3 : 5.75F));
    for (Field& field : fields) {
        if (field.part != part) continue;
        ImGui::TableNextColumn();
        ImGui::AlignTextToFramePadding();
        paragraph(label_of(field.parameter));
        tooltip(help_of(field));
        ImGui::TableNextColumn();
        const bool changed = draw_field(field);
        if (changed) edited();
        if (field.error.empty()) continue;
        paragraph(capitalised(field.error), palette().danger);
        if (changed) {
            ImGui::ScrollToItem(ImGuiScrollFlags_KeepVisibleEdgeY);
        } else if (!ImGui::IsItemVisible()) {
            unseen_mistake_ = field.error;
        }
    }
    ImGui::EndTable();
}

bool FormLayout::draw_option(Field& field, const std::string& hint) {
    const Parameter& parameter = field.parameter;
    if (parameter.type == Type::path) {
        const std::string typed = field.text.empty() ? to_string(parameter.fallback) : field.text;
        return draw_path(field, hint, typed.empty() ? "" : workspace_.paths.resolve(typed),
                         "Choose a file or a folder");
    }
    bool changed = false;
    if (parameter.type == Type::flag) {
        ImGui::SetCursorPosY(ImGui::GetCursorPosY() + em(0.2F));
        changed = draw_flag("##" + parameter.name, field);
    } else if (parameter.type == Type::choice) {
        changed = draw_choice(parameter, field.text);
    } else {
        changed = input(parameter.name.c_str(), field.text, hint);
        const std::string& units = parameter.about.units;
        const float right = ImGui::GetItemRectMax().x - ImGui::GetStyle().FramePadding.x;
        const float top = ImGui::GetItemRectMin().y + ImGui::GetStyle().FramePadding.y;
        draw_text({right - text_width(units), top}, text_width(units), units, palette().muted);
    }
    tooltip(help_of(field));
    return changed;
}

bool FormLayout::draw_path(Field& field, const std::string& hint, const std::filesystem::path& now, const char* title) {
    const std::string& name = field.parameter.name;
    const float width = ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight() - em(0.25F);
    bool changed = input(name.c_str(), field.text, hint, width);
    tooltip(help_of(field) + "\n" + now.string());
    std::optional<std::filesystem::path> given;
    if (picked_for_ == name) given = picked_;
    if (workspace_.navigation.dropped && ImGui::IsMouseHoveringRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax())) {
        given = std::exchange(workspace_.navigation.dropped, std::nullopt);
    }
    if (given) {
        field.text = workspace_.paths.abbreviate(*given);
        changed = true;
    }
    ImGui::SameLine(0, em(0.25F));
    ImGui::PushID(name.c_str());
    if (icon_button(Icon::folder, title)) {
        const auto take = [this, name](const std::filesystem::path& path) {
            picked_for_ = name;
            picked_ = path;
            request_redraw();
        };
        picker_.open(title, now.empty() ? workspace_.paths.resolve(".") : now, take,
                     field.parameter.type == Type::path);
    }
    ImGui::PopID();
    return changed;
}

void FormLayout::draw_problems(const std::string& problem) const {
    if (!problem.empty()) paragraph(capitalised(problem), palette().warning);
    if (!unseen_mistake_.empty()) paragraph(capitalised(unseen_mistake_), palette().danger);
}

void FormLayout::draw_copy_button(bool enabled, const std::function<std::string()>& command_line) {
    constexpr std::string_view name = "Copy as command line";
    // A second row of buttons would cost a low form one of its few fields.
    const float room = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x - ImGui::GetItemRectMax().x;
    const std::string_view label = room - ImGui::GetStyle().ItemSpacing.x >= button_width(name) ? name : "Copy";
    same_line_if_fits(button_width(label));
    const bool pressed = button(label, Emphasis::normal, enabled);
    if (label != name) mark(name);
    tooltip("Copies the same run as a command line, for a terminal.");
    if (!pressed) return;
    const std::string line = command_line();
    ImGui::SetClipboardText(line.c_str());
    workspace_.toasts.tell(LogLevel::info, "Copied", line.substr(0, 1000));
}

}  // namespace tw::ui
