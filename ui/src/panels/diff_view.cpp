#include "panels/diff_view.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <string>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

using Kind = DiffLine::Kind;

void draw_number(std::size_t number, ImVec2 right) {
    if (number == 0) return;
    const std::string digits = std::to_string(number);
    ImGui::GetWindowDrawList()->AddText(right - ImVec2(text_width(digits), 0), palette().muted, digits.c_str());
}

void draw_row(const DiffRow& row, float number_width, float height) {
    const Palette& colours = palette();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float right = ImGui::GetWindowPos().x + ImGui::GetWindowWidth();
    const ImVec2 words = corner + ImVec2(2 * number_width + em(1.5F), std::floor((height - em()) / 2));
    ImGui::Dummy({words.x - corner.x + text_width(row.text) + em(), height});
    if (!row.kind && row.text.empty()) {
        return list.AddLine(corner + ImVec2(0, height / 2), {right, corner.y + height / 2}, colours.border);
    }
    if (row.kind && row.kind != Kind::same) {
        const ImU32 colour = row.kind == Kind::added ? colours.success : colours.danger;
        list.AddRectFilled(corner, {right, corner.y + height}, mix(colours.pane, colour, 0.14F));
        const auto x_of = [&](std::size_t place) {
            return words.x + text_width(std::string_view(row.text).substr(0, place));
        };
        list.AddRectFilled({x_of(row.changed_from), corner.y}, {x_of(row.changed_to), corner.y + height},
                           mix(colours.pane, colour, 0.4F));
        list.AddText(words - ImVec2(em(), 0), colour, row.kind == Kind::added ? "+" : "−");
    }
    draw_number(row.old_number, {corner.x + number_width, words.y});
    draw_number(row.new_number, {corner.x + 2 * number_width, words.y});
    const Group group(row.kind == Kind::added ? "Added" : row.kind == Kind::removed ? "Removed" : "Same");
    draw_text(words, FLT_MAX / 2, row.text, row.kind ? colours.text : colours.muted);
}

}  // namespace

void draw_diff(std::span<const DiffRow> rows) {
    const Group group("Diff");
    if (ImGui::BeginChild("Lines", {0, 0}, 0, ImGuiWindowFlags_HorizontalScrollbar)) {
        const auto last = std::ranges::find_if(rows.rbegin(), rows.rend(),
                                               [](const DiffRow& row) { return row.old_number + row.new_number != 0; });
        const std::size_t largest = last == rows.rend() ? 0 : std::max(last->old_number, last->new_number);
        const float number_width = text_width(std::to_string(std::max<std::size_t>(largest, 10) * 10));
        const float height = em(1.25F);
        ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(rows.size()), height);
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row)
                draw_row(rows[row], number_width, height);
        }
        ImGui::PopStyleVar();
    }
    ImGui::EndChild();
}

}  // namespace tw::ui
