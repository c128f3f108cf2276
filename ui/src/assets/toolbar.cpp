#include "toolbar.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "file_view.hpp"

namespace tw::ui::browser {
namespace {

std::string name_of(const fs::path& folder) { return (folder.has_filename() ? folder.filename() : folder).string(); }

/// Shows as many of the last folders as fit. The open one always shows.
void draw_breadcrumbs(OpenFolder& folder, const fs::path& project, float width) {
    const Group group("Path");
    const float right = ImGui::GetCursorScreenPos().x + width;
    const float gap = em(0.6F);
    std::vector<fs::path> above;
    float left_over = width - button_width(name_of(folder.path()));
    for (fs::path each = folder.path(); can_go_up(each, project);) {
        each = each.parent_path();
        left_over -= button_width(name_of(each)) + gap;
        if (left_over < 0) break;
        above.push_back(each);
    }
    fs::path clicked;
    for (std::size_t index = above.size(); index-- > 0;) {
        ImGui::PushID(static_cast<int>(index));
        if (chip(name_of(above[index]), false)) clicked = above[index];
        ImGui::PopID();
        const ImVec2 after = ImGui::GetItemRectMax() + ImVec2(gap, -ImGui::GetFrameHeight()) / 2;
        draw_icon(Icon::chevron_right, after, em(0.75F), palette().muted);
        ImGui::SameLine(0, gap);
    }
    const ImVec2 position = ImGui::GetCursorScreenPos();
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImGui::Dummy({std::max(1.0F, right - position.x), ImGui::GetFrameHeight()});
    ImGui::PushFont(Context::current().bold_font(), 0);
    draw_text(position + padding, right - position.x - padding.x, name_of(folder.path()));
    ImGui::PopFont();
    tooltip(folder.path().string());
    if (!clicked.empty()) folder.open(clicked);
}

/// Returns whether Refresh was chosen.
bool draw_view_menu(OpenFolder& folder, AssetLayout& layout) {
    if (!ImGui::BeginPopup("View options")) return false;
    for (const auto& [label, size] : {std::pair{"Small thumbnails", smallest_thumbnail},
                                      std::pair{"Medium thumbnails", AssetLayout{}.thumbnail_size},
                                      std::pair{"Large thumbnails", largest_thumbnail}}) {
        if (!menu_item(label, 0, !layout.as_list && layout.thumbnail_size == size)) continue;
        layout.thumbnail_size = size;
        layout.as_list = false;
    }
    if (menu_item("List", 0, layout.as_list)) layout.as_list = true;
    ImGui::Separator();
    const Order order = folder.order();
    for (const auto& [key, words] : {std::pair{SortKey::name, "name"},
                                     {SortKey::type, "type"},
                                     {SortKey::size, "size"},
                                     {SortKey::pixels, "pixels"},
                                     {SortKey::gpu, "GPU memory"},
                                     {SortKey::modified, "modified"}}) {
        if (menu_item(std::string("Sort by ") + words, 0, order.key == key)) folder.set_order({key});
    }
    if (menu_item("Reversed", 0, order.descending)) folder.set_order({order.key, !order.descending});
    ImGui::Separator();
    if (menu_item("Folder tree", 0, layout.show_folders)) layout.show_folders = !layout.show_folders;
    if (menu_item("Preview", 0, layout.show_preview)) layout.show_preview = !layout.show_preview;
    ImGui::Separator();
    const bool refresh = menu_item("Refresh");
    ImGui::EndPopup();
    return refresh;
}

}  // namespace

bool can_go_up(const fs::path& folder, const fs::path& project) {
    return folder != project && folder.has_relative_path();
}

ToolbarWishes draw_toolbar(OpenFolder& folder, const fs::path& project, AssetLayout& layout) {
    ToolbarWishes wishes;
    const float width = ImGui::GetContentRegionAvail().x;
    const float square = ImGui::GetFrameHeight();
    const float gap = em(0.25F);
    const bool is_roomy = width > em(24);
    const float filter_width = std::floor(std::clamp(width * 0.25F, em(6), em(13)));

    wishes.go_up = icon_button(Icon::arrow_up, "Up a folder (Backspace)", false, can_go_up(folder.path(), project));
    ImGui::SameLine(0, 0);
    draw_breadcrumbs(folder, project, width - filter_width - square * (is_roomy ? 4 : 2) - gap * 2);
    ImGui::SameLine(0, gap);
    if (ImGui::Shortcut(ImGuiMod_Ctrl | ImGuiKey_F, ImGuiInputFlags_RouteGlobal) &&
        !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
        // Or else the item that has the focus, if it is drawn later, would call the move off.
        ImGui::SetWindowFocus();
        ImGui::SetKeyboardFocusHere();
    }
    std::string filter = folder.filter();
    if (search_box("Filter files", filter, filter_width)) folder.set_filter(filter);
    wishes.focus_files = (ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGuiKey_Enter)) ||
                         (ImGui::IsItemActive() && ImGui::IsKeyPressed(ImGuiKey_DownArrow));
    ImGui::SameLine(0, gap);
    if (is_roomy) {
        if (icon_button(Icon::grid, "Show thumbnails", !layout.as_list)) layout.as_list = false;
        ImGui::SameLine(0, 0);
        if (icon_button(Icon::list, "Show a list", layout.as_list)) layout.as_list = true;
        ImGui::SameLine(0, 0);
    }
    if (icon_button(Icon::more, "View options")) ImGui::OpenPopup("View options");
    wishes.refresh = draw_view_menu(folder, layout);
    return wishes;
}

std::string count_text(const OpenFolder& folder) {
    if (!folder.is_listed()) return "";
    std::string words = counted(folder.unfiltered_size(), "item");
    if (folder.size() < folder.unfiltered_size()) words = with_commas(folder.size()) + " of " + words;
    if (folder.selected_count() > 0) words += ", " + with_commas(folder.selected_count()) + " selected";
    if (const auto percent = folder.percent_measured()) words += std::format("  ·  reading sizes, {} %", *percent);
    if (folder.is_in_output()) words += "  ·  in an output folder";
    return words;
}

}  // namespace tw::ui::browser
