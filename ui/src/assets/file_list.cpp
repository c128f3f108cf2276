#include "file_list.hpp"

#include <algorithm>
#include <array>
#include <format>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "file_view.hpp"

namespace tw::ui::browser {
namespace {

std::string type_text(const OpenFolder& folder, const Entry& entry) {
    if (entry.is_folder()) return entry.is_output ? "Output" : "Folder";
    std::string type = folder.extension_of(entry);
    type.erase(0, 1);
    std::ranges::transform(type, type.begin(), [](char letter) { return ImToUpper(letter); });
    return type;
}

std::string time_text(LocalTime time) {
    return std::format("{}-{:02}-{:02} {:02}:{:02}", time.year, time.month, time.day, time.hour, time.minute);
}

std::string value_text(const OpenFolder& folder, std::size_t row, SortKey key) {
    const Entry& entry = folder.at(row);
    if (key == SortKey::type) return type_text(folder, entry);
    if (key == SortKey::modified) return time_text(entry.modified);
    if (key == SortKey::size && !entry.is_folder()) return size_text(entry.stamp.size);
    const auto [pixels, gpu_bytes] = folder.measure_at(row);
    if (key == SortKey::pixels && pixels.width > 0) return std::format("{} × {}", pixels.width, pixels.height);
    return key == SortKey::gpu && gpu_bytes > 0 ? size_text(gpu_bytes) : "";
}

}  // namespace

std::vector<Column> lay_out_columns(float width, SortKey sorted_by) {
    // The most useful come first.
    std::array<Column, 5> wanted{{{SortKey::size, 0, em(4.4F)},
                                  {SortKey::pixels, 0, em(6.2F)},
                                  {SortKey::gpu, 0, em(4.4F)},
                                  {SortKey::modified, 0, em(8)},
                                  {SortKey::type, 0, em(4)}}};
    std::ranges::stable_partition(wanted, [&](const Column& column) { return column.key == sorted_by; });
    std::vector<Column> columns = {{SortKey::name, 0, width}};
    for (const Column& column : wanted) {
        const bool is_minor =
            column.key != sorted_by && (column.key == SortKey::modified || column.key == SortKey::type);
        if (columns.front().width - column.width < em(is_minor ? 12 : 9)) continue;
        columns.front().width -= column.width;
        columns.push_back(column);
    }
    std::ranges::sort(columns, {}, &Column::key);
    for (std::size_t index = 1; index < columns.size(); ++index) {
        columns[index].x = columns[index - 1].x + columns[index - 1].width;
    }
    return columns;
}

void draw_header(OpenFolder& folder, const std::vector<Column>& columns) {
    const Group group("Sort by");
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float height = em(1.5F);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const Column& column : columns) {
        const char* name = name_of(column.key);
        const bool sorts = folder.order().key == column.key;
        ImGui::SetCursorScreenPos(corner + ImVec2(column.x, 0));
        if (ImGui::InvisibleButton(name, {column.width, height}, ImGuiButtonFlags_EnableNav)) {
            folder.set_order({column.key, sorts && !folder.order().descending});
        }
        if (column.key == SortKey::gpu) tooltip("The GPU memory that a texture takes, with its mips");
        if (ImGui::IsItemHovered())
            list.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), palette().hover);

        const ImVec2 position = corner + ImVec2(column.x + em(0.4F), em(0.25F));
        draw_text(position, column.width, name, sorts ? palette().text : palette().muted);
        if (!sorts) continue;
        const ImVec2 centre = position + ImVec2(text_width(name) + em(0.55F), em(0.55F));
        const float tip = folder.order().descending ? em(0.15F) : -em(0.15F);
        list.AddTriangleFilled(centre + ImVec2(0, tip), centre + ImVec2(-2 * tip, -tip), centre + ImVec2(2 * tip, -tip),
                               palette().muted);
    }
    const float right = corner.x + ImGui::GetWindowWidth();
    list.AddRectFilled({corner.x, corner.y + height}, {right, corner.y + height + 1}, palette().border);
    ImGui::SetCursorScreenPos(corner + ImVec2(0, height + em(0.2F)));
}

void draw_values(const OpenFolder& folder, std::size_t row, ImVec2 corner, const std::vector<Column>& columns) {
    for (const Column& column : columns) {
        draw_text(corner + ImVec2(column.x + em(0.4F), em(0.25F)), column.width - em(0.4F),
                  value_text(folder, row, column.key), palette().muted);
    }
}

}  // namespace tw::ui::browser
