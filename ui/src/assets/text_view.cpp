#include "text_view.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <format>
#include <utility>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "surface.hpp"

namespace tw::ui::browser {
namespace {

float line_height() { return em(1.25F); }

std::string extent_text(const TextPreview& text) {
    if (text.first_line == 1 && text.reaches_end) return counted(text.lines.size(), "line");
    if (text.lines.size() == 1) return "The start of line " + with_commas(text.first_line);
    return std::format("Lines {} to {}{}", with_commas(text.first_line),
                       with_commas(text.first_line + text.lines.size() - 1), text.reaches_end ? "" : ", and more");
}

void scroll_by_keys(const Surface& surface) {
    if (surface.pressed(ImGuiKey_UpArrow)) ImGui::SetScrollY(ImGui::GetScrollY() - 3 * line_height());
    if (surface.pressed(ImGuiKey_DownArrow)) ImGui::SetScrollY(ImGui::GetScrollY() + 3 * line_height());
    if (surface.pressed(ImGuiKey_LeftArrow)) ImGui::SetScrollX(ImGui::GetScrollX() - em(4));
    if (surface.pressed(ImGuiKey_RightArrow)) ImGui::SetScrollX(ImGui::GetScrollX() + em(4));
    const float page = (ImGui::GetWindowHeight() - 2 * line_height()) * (ImGui::GetIO().KeyShift ? -1 : 1);
    if (surface.pressed(ImGuiKey_Space)) ImGui::SetScrollY(ImGui::GetScrollY() + page);
    if (surface.pressed(ImGuiKey_Home)) ImGui::SetScrollY(0);
    if (surface.pressed(ImGuiKey_End)) ImGui::SetScrollY(ImGui::GetScrollMaxY());
}

void draw_lines(const TextPreview& text, bool is_new, bool take_focus) {
    // Only lines that have been in view are measured.
    const ImGuiID widest_id = ImGui::GetID("Widest line");
    float widest = is_new ? 0 : ImGui::GetStateStorage()->GetFloat(widest_id);
    const float height = std::max(em(), ImGui::GetContentRegionAvail().y - ImGui::GetTextLineHeightWithSpacing());
    const std::size_t digits = std::to_string(text.first_line + text.lines.size()).size();
    const float gutter = text_width(std::string(digits, '0')) + em(1.2F);
    if (is_new) {
        const std::uint64_t row = std::max(text.marked_line, text.first_line) - text.first_line;
        const float top = std::min<std::uint64_t>(row, text.lines.size()) * line_height();
        ImGui::SetNextWindowScroll({0, std::max(0.0F, std::floor(top - (height - line_height()) / 2))});
    }
    ImGui::SetNextWindowContentSize({gutter + em(widest + 0.5F), std::max(1.0F, text.lines.size() * line_height())});
    ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().well);
    ImGui::BeginChild("Lines", {0, height}, ImGuiChildFlags_NavFlattened, ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::PopStyleColor();
    const ImRect area = ImGui::GetCurrentWindow()->InnerRect;
    const Surface surface("Text", area.Min, area.GetSize(), take_focus);
    scroll_by_keys(surface);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float was_widest = widest;
    for (auto row = static_cast<std::size_t>(ImGui::GetScrollY() / line_height()); row < text.lines.size(); ++row) {
        const float top = area.Min.y + row * line_height() - ImGui::GetScrollY();
        if (top >= area.Max.y) break;
        const std::string number = std::to_string(text.first_line + row);
        const Group group(number, row);
        const bool is_marked = text.first_line + row == text.marked_line;
        if (is_marked) {
            list.AddRectFilled({area.Min.x, top}, {area.Max.x, top + line_height()}, palette().selection);
            mark("Marked", {area.Min.x, top}, {area.Max.x, top + line_height()});
        }
        const float y = top + em(0.125F);
        draw_text({area.Min.x + gutter - em(0.8F) - text_width(number), y}, gutter, number,
                  is_marked ? palette().text : palette().muted);
        ImGui::PushClipRect({area.Min.x + gutter, area.Min.y}, area.Max, true);
        draw_text({area.Min.x + gutter - ImGui::GetScrollX(), y}, FLT_MAX, text.lines[row]);
        ImGui::PopClipRect();
        widest = std::max(widest, text_width(text.lines[row]) / em());
    }
    if (widest != was_widest) request_redraw();
    if (surface.shows_cursor()) list.AddRect(area.Min, area.Max, palette().accent);
    ImGui::EndChild();
    ImGui::GetStateStorage()->SetFloat(widest_id, widest);
}

}  // namespace

void draw_text_view(const Preview& preview, bool take_focus) {
    const TextPreview& text = *preview.text;
    // A file that was only saved again keeps its place.
    const auto subject = static_cast<int>(ImHashData(preview.name.data(), preview.name.size()) + text.marked_line);
    const bool is_other =
        std::exchange(*ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("Text file")), subject) != subject;

    for (const std::string& warning : preview.warnings) paragraph(warning, palette().warning);
    draw_lines(text, is_other || take_focus, take_focus);
    muted(std::format("{}; {}, {}", extent_text(text), preview.format, size_text(preview.file_size)));
}

}  // namespace tw::ui::browser
