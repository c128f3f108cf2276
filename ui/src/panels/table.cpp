#include "panels/table.hpp"

#include <algorithm>

#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"

namespace tw::ui {

bool begin_table(const char* name, std::span<const Column> columns, ImGuiTableFlags flags, float height) {
    flags |= ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX | ImGuiTableFlags_NoSavedSettings;
    const ImVec2 room = ImGui::GetContentRegionAvail();
    if (!ImGui::BeginTable(name, static_cast<int>(columns.size()), flags,
                           {0, height > 0 ? height : std::max(room.y, em(5))}))
        return false;
    for (const Column& column : columns) {
        const bool fixed = column.width > 0;
        ImGuiTableColumnFlags kind = fixed ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch;
        if (column.unused || (column.minor && room.x < em(36))) kind |= ImGuiTableColumnFlags_Disabled;
        ImGui::TableSetupColumn(as_label(capitalised(column.name)).c_str(), kind,
                                fixed ? em(column.width) : column.weight);
    }
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    ImGui::PushStyleColor(ImGuiCol_Text, palette().muted);
    for (const Column& column : columns) {
        ImGui::TableNextColumn();
        if ((flags & ImGuiTableFlags_Sortable) == 0) {
            muted(capitalised(column.name));
            continue;
        }
        ImGui::TableHeader(ImGui::TableGetColumnName());
        mark(capitalised(column.name));
    }
    ImGui::PopStyleColor();
    return true;
}

void table_rows(std::size_t count, const std::function<void(std::size_t)>& draw) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count), em() + 2 * ImGui::GetStyle().CellPadding.y);
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            ImGui::TableNextRow();
            ImGui::TableNextColumn();
            draw(row);
        }
    }
}

}  // namespace tw::ui
