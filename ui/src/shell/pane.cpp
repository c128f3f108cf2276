#include "shell/pane.hpp"

#include <algorithm>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {

std::optional<Tab> Pane::draw(ImVec2 min, ImVec2 max, std::span<const Page> pages, std::span<const Tab> to_show,
                              std::optional<Tab> to_focus) {
    const auto page_of = [&](Tab tab) { return std::ranges::find(pages, tab, &Page::tab); };
    for (const Tab tab : to_show) {
        if (page_of(tab) != pages.end()) asked_for_ = front_ = tab;
    }
    if (page_of(front_) == pages.end()) front_ = pages.front().tab;
    const Page& page = *page_of(front_);

    const float strip_height = em() + 2 * em(0.4F);
    ImGui::SetCursorScreenPos(min);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().bar);
    const bool strip_visible = ImGui::BeginChild(name_, {max.x - min.x, strip_height}, ImGuiChildFlags_NavFlattened,
                                                 ImGuiWindowFlags_NoScrollbar);
    ImGui::PopStyleColor();
    if (strip_visible) draw_strip(pages, page);
    ImGui::EndChild();

    // Each page is a window of its own, so that it keeps its scroll position.
    const Group group(page.tab == Tab::form ? "Form" : page.title, static_cast<std::size_t>(page.tab));
    min.y += strip_height;
    ImGui::SetCursorScreenPos(min);
    const ImGuiChildFlags padding = page.padded ? ImGuiChildFlags_AlwaysUseWindowPadding : ImGuiChildFlags_None;
    if (ImGui::BeginChild("Page", {max.x - min.x, std::max(max.y - min.y, 1.0F)},
                          ImGuiChildFlags_NavFlattened | padding)) {
        if (to_focus == page.tab) {
            ImGui::SetWindowFocus();
            ImGui::SetKeyboardFocusHere();
            ImGui::SetNavCursorVisible(true);
        }
        page.draw();
    }
    ImGui::EndChild();
    if (page.close && std::exchange(closing_, false)) page.close();
    return std::exchange(asked_for_, std::nullopt);
}

void Pane::draw_strip(std::span<const Page> pages, const Page& front) {
    const Group group("Tabs");
    for (const Page& page : pages) {
        ImGui::PushID(static_cast<int>(page.tab));
        if (tab(page.title, &page == &front)) asked_for_ = front_ = page.tab;
        ImGui::PopID();
        ImGui::SameLine(0, 0);
    }
    if (!front.draw_actions && !front.close) return;
    const float left = std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - actions_width_ - em(0.25F));
    ImGui::NewLine();
    ImGui::SetCursorPos({left, (ImGui::GetWindowHeight() - ImGui::GetFrameHeight()) / 2});
    ImGui::BeginGroup();
    if (front.draw_actions) front.draw_actions();
    if (front.close) closing_ = icon_button(Icon::close, "Close");
    ImGui::EndGroup();
    actions_width_ = ImGui::GetItemRectSize().x;
}

}  // namespace tw::ui
