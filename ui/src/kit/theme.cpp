#include <tickwork/ui/theme.hpp>

#include <cmath>
#include <initializer_list>

#include <imgui_internal.h>

#include <tickwork/ui/context.hpp>

namespace tw::ui {
namespace {

constexpr float line_height = 16;

constexpr ImU32 rgb(unsigned hex) { return IM_COL32(hex >> 16, (hex >> 8) & 0xff, hex & 0xff, 0xff); }

constexpr Palette dark = {
    .pane = rgb(0x1e2025),
    .bar = rgb(0x17181c),
    .raised = rgb(0x272a31),
    .well = rgb(0x141519),
    .control = rgb(0x353943),
    .border = rgb(0x383c46),
    .hover = rgb(0x31353e),
    .selection = rgb(0x283a5a),
    .text = rgb(0xe2e4e9),
    .muted = rgb(0x9ba1ae),
    .accent = rgb(0x6aa2ff),
    .on_accent = rgb(0x0c1424),
    .success = rgb(0x5ec98a),
    .warning = rgb(0xe8b455),
    .danger = rgb(0xff8078),
};

constexpr Palette light = {
    .pane = rgb(0xfafafb),
    .bar = rgb(0xeceef1),
    .raised = rgb(0xffffff),
    .well = rgb(0xeff1f4),
    .control = rgb(0xe0e3e9),
    .border = rgb(0xd0d4dc),
    .hover = rgb(0xe7eaef),
    .selection = rgb(0xd8e6fd),
    .text = rgb(0x1c1f26),
    .muted = rgb(0x596170),
    .accent = rgb(0x1b5ed0),
    .on_accent = rgb(0xffffff),
    .success = rgb(0x14703d),
    .warning = rgb(0x875700),
    .danger = rgb(0xba2a24),
};

void set_colours(ImGuiStyle& style, const Palette& colours) {
    const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    paint(0, {ImGuiCol_ChildBg, ImGuiCol_BorderShadow, ImGuiCol_ScrollbarBg, ImGuiCol_TableRowBg, ImGuiCol_Tab,
              ImGuiCol_TableRowBgAlt, ImGuiCol_TableHeaderBg, ImGuiCol_ResizeGrip, ImGuiCol_TabDimmed});
    paint(IM_COL32(0, 0, 0, 90), {ImGuiCol_ModalWindowDimBg});
    paint(colours.text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
    paint(colours.muted, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    paint(colours.raised, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    paint(colours.bar, {ImGuiCol_MenuBarBg});
    paint(colours.well, {ImGuiCol_FrameBg, ImGuiCol_FrameBgActive, ImGuiCol_CheckboxSelectedBg});
    paint(mix(colours.well, colours.hover, 0.5F), {ImGuiCol_FrameBgHovered});
    paint(colours.border, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderStrong, ImGuiCol_TreeLines});
    paint(mix(colours.pane, colours.border, 0.5F), {ImGuiCol_TableBorderLight});
    paint(colours.control, {ImGuiCol_Button});
    paint(mix(colours.control, colours.text, 0.12F),
          {ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive, ImGuiCol_ScrollbarGrab});
    paint(mix(colours.control, colours.text, 0.3F), {ImGuiCol_ScrollbarGrabHovered});
    paint(colours.hover, {ImGuiCol_HeaderHovered, ImGuiCol_TabHovered});
    paint(colours.selection,
          {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TabSelected, ImGuiCol_TabDimmedSelected});
    paint(mix(colours.well, colours.accent, 0.35F), {ImGuiCol_TextSelectedBg});
    paint(colours.accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
                           ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive, ImGuiCol_PlotHistogram,
                           ImGuiCol_PlotLines, ImGuiCol_TextLink, ImGuiCol_NavCursor, ImGuiCol_TabSelectedOverline});
}

}  // namespace

const Palette& palette_of(Theme theme) { return theme == Theme::dark ? dark : light; }

const Palette& palette() { return palette_of(Context::current().theme()); }

ImGuiStyle make_style(Theme theme, float scale) {
    ImGuiStyle style;
    style.WindowPadding = {10, 8};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {6, 4};
    style.CellPadding = {6, 3};
    style.IndentSpacing = 16;
    style.ScrollbarSize = 11;
    style.GrabMinSize = 12;
    style.WindowRounding = style.PopupRounding = style.ScrollbarRounding = 6;
    style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
    style.DisabledAlpha = 0.45F;
    style.ScaleAllSizes(scale);
    style.FontSizeBase = std::round(line_height * scale);
    set_colours(style, palette_of(theme));
    return style;
}

float em(float count) { return std::round(ImGui::GetFontSize() * count); }

ImU32 mix(ImU32 from, ImU32 to, float amount) {
    return ImGui::ColorConvertFloat4ToU32(
        ImLerp(ImGui::ColorConvertU32ToFloat4(from), ImGui::ColorConvertU32ToFloat4(to), amount));
}

}  // namespace tw::ui
