#include <tickwork/ui/widgets.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <imgui_internal.h>
#include <imgui_stdlib.h>

namespace tw::ui {
namespace {

/// A ground of 0 is none.
bool coloured_button(std::string_view label, ImU32 ground, ImU32 hovered, ImU32 ink, std::string_view name = {}) {
    ImGui::PushStyleColor(ImGuiCol_Button, ground);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hovered);
    ImGui::PushStyleColor(ImGuiCol_ButtonActive, mix(hovered, palette().pane, 0.2F));
    ImGui::PushStyleColor(ImGuiCol_Text, ink);
    const bool pressed = ImGui::Button((as_label(label) + "###" + as_label(name.empty() ? label : name)).c_str());
    ImGui::PopStyleColor(4);
    mark(label);
    return pressed;
}

std::string hidden_label(const char* name) { return std::string("##") + name; }

float outline_width() { return std::max(1.0F, std::floor(em() / 16)); }

float room_after_last_item() {
    const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
    return right - ImGui::GetItemRectMax().x - ImGui::GetStyle().ItemSpacing.x;
}

}  // namespace

void draw_progress(ImVec2 min, ImVec2 max, double fraction, ImU32 colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float radius = (max.y - min.y) / 2;
    list.AddRectFilled(min, max, palette().border, radius);
    float from = 0;
    auto to = static_cast<float>(fraction);
    if (fraction < 0) {
        to = static_cast<float>(std::fmod(ImGui::GetTime() * 0.7, 1.3));
        from = to - 0.3F;
    }
    const auto x = [&](float part) { return std::round(std::lerp(min.x, max.x, std::clamp(part, 0.0F, 1.0F))); };
    if (x(to) > x(from)) list.AddRectFilled({x(from), min.y}, {x(to), max.y}, colour, radius);
}

void progress_bar(double fraction, float width, ImU32 colour) {
    const ImVec2 position = ImGui::GetCursorScreenPos();
    const float top = position.y + ImGui::GetCurrentWindow()->DC.CurrLineTextBaseOffset + em(0.3F);
    ImGui::Dummy({width, em()});
    draw_progress({position.x, top}, {position.x + width, top + em(0.4F)}, fraction, colour);
}

bool button(std::string_view label, Emphasis emphasis, bool enabled) {
    const Palette& colours = palette();
    ImGui::BeginDisabled(!enabled);
    bool pressed = false;
    if (emphasis == Emphasis::quiet) {
        pressed = coloured_button(label, 0, colours.control, colours.text);
    } else {
        const bool filled = enabled && emphasis != Emphasis::normal;
        const ImU32 ground = !filled ? colours.control : emphasis == Emphasis::danger ? colours.danger : colours.accent;
        pressed =
            coloured_button(label, ground, mix(ground, colours.text, 0.15F), filled ? colours.on_accent : colours.text);
    }
    ImGui::EndDisabled();
    return pressed;
}

float button_width(std::string_view label) { return text_width(label) + 2 * ImGui::GetStyle().FramePadding.x; }

bool link(std::string_view label) {
    const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetCurrentWindow()->DC.CurrLineTextBaseOffset);
    const ImVec2 size(std::max(1.0F, std::min(text_width(label), ImGui::GetContentRegionAvail().x)), em());
    const bool pressed = ImGui::InvisibleButton(as_label(label).c_str(), size, ImGuiButtonFlags_EnableNav);
    draw_text(corner, size.x, label, palette().accent);
    if (ImGui::IsItemHovered()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ImGui::GetWindowDrawList()->AddLine(corner + ImVec2(0, size.y), corner + size, palette().accent);
    }
    return pressed;
}

bool icon_button(Icon icon, std::string_view name, bool on, bool enabled) {
    const Palette& colours = palette();
    ImGui::BeginDisabled(!enabled);
    ImGui::PushID(name.data(), name.data() + name.size());
    ImGui::PushStyleColor(ImGuiCol_Button, on ? colours.selection : 0);
    const bool pressed = ImGui::Button("##icon", {ImGui::GetFrameHeight(), ImGui::GetFrameHeight()});
    ImGui::PopStyleColor();
    ImGui::PopID();
    const ImU32 ink = on ? colours.accent : ImGui::IsItemHovered() ? colours.text : colours.muted;
    draw_icon(icon, (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2, em(), ink);
    mark(name);
    ImGui::EndDisabled();
    tooltip(name);
    return pressed;
}

bool chip(std::string_view label, bool on, std::string_view name) {
    const Palette& colours = palette();
    return on ? coloured_button(label, colours.selection, colours.selection, colours.text, name)
              : coloured_button(label, 0, colours.hover, colours.muted, name);
}

bool tab(std::string_view label, bool selected) {
    const Palette& colours = palette();
    ImGui::PushStyleVar(ImGuiStyleVar_FrameRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(em(0.75F), em(0.4F)));
    const bool pressed = selected ? coloured_button(label, colours.pane, colours.pane, colours.text)
                                  : coloured_button(label, 0, colours.hover, colours.muted);
    ImGui::PopStyleVar(2);
    if (selected) {
        const ImVec2 min = ImGui::GetItemRectMin();
        ImGui::GetWindowDrawList()->AddRectFilled(min, {ImGui::GetItemRectMax().x, min.y + em(0.125F)}, colours.accent);
    }
    return pressed;
}

bool checkbox(const char* label, bool& value) {
    ImGui::PushStyleVar(ImGuiStyleVar_FrameBorderSize, outline_width());
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, outline_width());
    ImGui::PushStyleColor(ImGuiCol_Border, mix(palette().border, palette().muted, 0.4F));
    // Dear ImGui has one ground for any box under the pointer, ticked or not.
    const bool is_filled = value;
    if (is_filled) {
        ImGui::PushStyleColor(ImGuiCol_CheckMark, palette().on_accent);
        ImGui::PushStyleColor(ImGuiCol_CheckboxSelectedBg, palette().accent);
        for (const ImGuiCol part : {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive})
            ImGui::PushStyleColor(part, mix(palette().accent, palette().text, 0.15F));
    }
    const bool changed = ImGui::Checkbox(label, &value);
    ImGui::PopStyleColor(is_filled ? 5 : 1);
    ImGui::PopStyleVar(2);
    const std::string_view name = label;
    mark(name.starts_with("##") ? name.substr(2) : name);
    return changed;
}

bool input(const char* name, std::string& value, std::string_view hint, float width, ImGuiInputTextFlags flags) {
    const std::string label = hidden_label(name);
    const bool active = ImGui::GetActiveID() == ImGui::GetID(label.c_str());
    ImGui::SetNextItemWidth(width > 0 ? width : -FLT_MIN);
    ImGui::PushStyleVar(ImGuiStyleVar_FrameBorderSize, outline_width());
    ImGui::PushStyleColor(ImGuiCol_Border, active ? palette().accent : palette().border);
    ImGui::PushStyleColor(ImGuiCol_NavCursor, active ? 0 : palette().accent);
    const bool changed = ImGui::InputTextWithHint(label.c_str(), std::string(hint).c_str(), &value, flags);
    ImGui::PopStyleColor(2);
    ImGui::PopStyleVar();
    mark(name);
    return changed;
}

bool search_box(const char* name, std::string& value, float width) {
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, em(1.6F));
    const bool changed = input(name, value, name, width, ImGuiInputTextFlags_EscapeClearsAll);
    ImGui::PopStyleVar();
    const ImVec2 centre = ImGui::GetItemRectMin() + ImVec2(em(0.85F), ImGui::GetFrameHeight() / 2);
    draw_icon(Icon::search, centre, em(0.875F), palette().muted);
    return changed;
}

bool combo(const char* name, std::size_t& index, std::span<const std::string> choices, float width) {
    if (width <= 0) width = ImGui::GetContentRegionAvail().x;
    const ImVec2 min = ImGui::GetCursorScreenPos();
    const ImVec2 max = min + ImVec2(width, ImGui::GetFrameHeight());
    const std::size_t before = index;
    mark(name, min, max);
    ImGui::SetNextItemWidth(width);
    ImGui::PushStyleColor(ImGuiCol_FrameBg, palette().control);
    ImGui::PushStyleColor(ImGuiCol_FrameBgHovered, ImGui::GetColorU32(ImGuiCol_ButtonHovered));
    const bool open = ImGui::BeginCombo(hidden_label(name).c_str(), "", ImGuiComboFlags_NoArrowButton);
    ImGui::PopStyleColor(2);
    if (open) {
        for (std::size_t choice = 0; choice < choices.size(); ++choice) {
            const Group group(name, choice);
            if (selectable(choices[choice], choice == before)) index = choice;
            if (choice == before) ImGui::SetItemDefaultFocus();
        }
        ImGui::EndCombo();
    }
    if (index < choices.size()) draw_text(min + ImGui::GetStyle().FramePadding, width - em(2), choices[index]);
    draw_icon(Icon::chevron_down, {max.x - em(0.8F), (min.y + max.y) / 2}, em(), palette().muted);
    return index != before;
}

bool slider(const char* name, float& value, float least, float most, float width) {
    const ImVec2 middle = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetFrameHeight() / 2);
    draw_progress(middle - ImVec2(0, em(0.125F)), middle + ImVec2(width, em(0.125F)), 0, 0);
    ImGui::SetNextItemWidth(width);
    for (const ImGuiCol part : {ImGuiCol_FrameBg, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_Text}) {
        ImGui::PushStyleColor(part, 0);
    }
    const bool changed =
        ImGui::SliderFloat(hidden_label(name).c_str(), &value, least, most, "%.1f", ImGuiSliderFlags_NoInput);
    ImGui::PopStyleColor(4);
    mark(name);
    return changed;
}

bool selectable(std::string_view label, bool selected, ImGuiSelectableFlags flags) {
    const ImVec2 position =
        ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetCurrentWindow()->DC.CurrLineTextBaseOffset);
    const float width = ImGui::GetContentRegionAvail().x;
    ImGui::PushStyleColor(ImGuiCol_HeaderHovered, selected ? palette().selection : palette().hover);
    const bool pressed = ImGui::Selectable("##row", selected, flags);
    ImGui::PopStyleColor();
    if (draw_text(position, width, label)) tooltip(label);
    return pressed;
}

bool begin_menu(std::string_view label, bool enabled) {
    // An open menu is the current window, so its entry in the outer one is measured first.
    const ImGuiWindow& outer = *ImGui::GetCurrentWindow();
    const ImVec2 position = outer.DC.CursorPos + ImVec2(0, outer.DC.CurrLineTextBaseOffset);
    const float right = position.x + ImGui::GetContentRegionAvail().x;
    ImGui::BeginDisabled(!enabled);
    mark(label, position, position + ImVec2(text_width(label), em()));
    ImGui::EndDisabled();
    if (outer.DC.LayoutType == ImGuiLayoutType_Horizontal) return ImGui::BeginMenu(as_label(label).c_str(), enabled);

    // Dear ImGui would draw a heavy triangle in the text's colour, so it draws neither and this draws both.
    ImGui::PushStyleColor(ImGuiCol_Text, 0);
    ImGui::PushStyleColor(ImGuiCol_HeaderHovered, palette().selection);
    const bool open = ImGui::BeginMenu(as_label(label).c_str(), enabled);
    ImGui::PopStyleColor(2);
    const std::string shown = as_label(label);
    outer.DrawList->AddText(position, enabled ? palette().text : palette().muted, shown.c_str());
    const ImVec2 tip(right - em(0.25F), position.y + em(0.5F));
    for (const ImVec2 step : {ImVec2(-1, -1), ImVec2(0, 0), ImVec2(-1, 1)})
        outer.DrawList->PathLineTo(tip + step * em(0.25F));
    outer.DrawList->PathStroke(palette().muted, em() / 12);
    return open;
}

bool menu_item(std::string_view label, ImGuiKeyChord shortcut, bool checked, bool enabled) {
    ImGui::BeginDisabled(!enabled);
    ImGui::PushStyleColor(ImGuiCol_HeaderHovered, palette().selection);
    const char* keys = shortcut != 0 ? ImGui::GetKeyChordName(shortcut) : nullptr;
    const bool pressed = ImGui::MenuItem(as_label(label).c_str(), keys, checked);
    ImGui::PopStyleColor();
    mark(label);
    ImGui::EndDisabled();
    return pressed;
}

bool begin_dialog(const char* title, ImVec2 size) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(display / 2, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize(ImMin(size, display - ImVec2(em(2), em(2))));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(em(), em()));
    const bool open = ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    if (open) heading(title, 1.125F);
    return open;
}

void same_line_if_fits(float width) {
    if (room_after_last_item() >= width) ImGui::SameLine();
}

void align_right(float width) {
    same_line_if_fits(width);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0F, ImGui::GetContentRegionAvail().x - width));
}

float splitter_gap() { return outline_width(); }

float splitter(const char* name, ImVec2 position, float length, bool vertical) {
    const ImVec2 across = vertical ? ImVec2(1, 0) : ImVec2(0, 1);
    const ImRect line(position, position + across * splitter_gap() + ImVec2(across.y, across.x) * length);
    ImRect grip = line;
    grip.Expand(across * em(0.2F));
    const ImGuiID id = ImGui::GetID(name);
    if (!ImGui::ItemAdd(grip, id, nullptr, ImGuiItemFlags_NoNav)) return 0;
    mark(name);
    bool hovered = false;
    bool held = false;
    ImGui::ButtonBehavior(grip, id, &hovered, &held, ImGuiButtonFlags_FlattenChildren);
    if (hovered || held) ImGui::SetMouseCursor(vertical ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(line.Min, line.Max,
                                              hovered || held ? palette().accent : palette().border);
    if (!held) return 0;
    return ImDot(ImGui::GetIO().MousePos - ImGui::GetCurrentContext()->ActiveIdClickOffset - grip.Min, across);
}

}  // namespace tw::ui
