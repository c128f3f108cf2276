#include "surface.hpp"

#include <algorithm>
#include <cmath>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui::browser {

Surface::Surface(const char* name, ImVec2 corner, ImVec2 size, bool take_focus) : id_(ImGui::GetID(name)) {
    ImGuiWindow* window = ImGui::GetCurrentWindow();
    const ImRect area(corner, corner + size);
    if (window->SkipItems || !ImGui::ItemAdd(area, id_)) return;
    mark(name);
    ImGui::ButtonBehavior(area, id_, &hovered_, &held_, ImGuiButtonFlags_MouseButtonMask_);
    if (take_focus) {
        ImGui::FocusWindow(window);
        ImGui::SetFocusID(id_, window);
    }
    hovered_ = ImGui::IsItemHovered(ImGuiHoveredFlags_NoNavOverride);
    focused_ = ImGui::IsItemFocused();
    // The key that brought the focus here, such as the Escape that closed a menu, is not meant for the surface.
    int& last_focused_frame = *ImGui::GetStateStorage()->GetIntRef(id_);
    takes_keys_ = focused_ && last_focused_frame == ImGui::GetFrameCount() - 1;
    if (focused_) last_focused_frame = ImGui::GetFrameCount();
}

bool Surface::shows_cursor() const { return focused_ && ImGui::GetCurrentContext()->NavCursorVisible; }

bool Surface::pressed(ImGuiKey key) const {
    if (!focused_) return false;
    ImGui::SetKeyOwner(key, id_);
    // A held Enter would open one thing after another, or one file in many programs.
    const ImGuiInputFlags repeats = key == ImGuiKey_Enter ? ImGuiInputFlags_None : ImGuiInputFlags_Repeat;
    return takes_keys_ && ImGui::IsKeyPressed(key, repeats, id_);
}

bool Surface::pressed_unless_taken(ImGuiKey key) const {
    return focused_ && ImGui::Shortcut(key, ImGuiInputFlags_RouteFocused, id_) && takes_keys_;
}

bool Surface::wants_menu() const {
    return pressed(ImGuiKey_Menu) || (ImGui::GetIO().KeyShift && pressed(ImGuiKey_F10)) ||
           (hovered_ && ImGui::IsMouseReleased(ImGuiMouseButton_Right));
}

float Surface::take_wheel() const {
    if (!hovered_) return 0;
    ImGui::SetKeyOwner(ImGuiKey_MouseWheelY, id_);
    return ImGui::GetIO().MouseWheel;
}

Cells::Cells(const char* name, std::size_t count, ImVec2 cell, bool take_focus) : count_(count), cell_(cell) {
    // Room for the scrollbar is always kept, so that cells don't shift when it appears.
    const float width = std::max(1.0F, ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize);
    if (cell.x > 0) columns_ = std::max<std::size_t>(1, static_cast<std::size_t>(width / cell.x));
    cell_.x = std::floor(width / columns_);
    const std::size_t lines = (count + columns_ - 1) / columns_;
    ImGui::SetNextWindowContentSize({0, lines * cell_.y});
    ImGui::BeginChild(name, {0, 0}, ImGuiChildFlags_NavFlattened);
    corner_ = ImGui::GetWindowPos();
    size_ = {width, ImGui::GetWindowHeight()};
    scroll_ = ImGui::GetScrollY();
    surface_.emplace(name, corner_, size_, take_focus);
}

ImVec2 Cells::corner(std::size_t index) const {
    const std::size_t line = index / columns_;
    const auto top = static_cast<float>(std::floor(static_cast<double>(line) * cell_.y - scroll_));
    return corner_ + ImVec2((index % columns_) * cell_.x, top);
}

std::size_t Cells::line_at(float y) const { return static_cast<std::size_t>(std::max(0.0, scroll_ + y) / cell_.y); }

std::size_t Cells::first() const { return std::min(count_, line_at(0) * columns_); }

std::size_t Cells::end() const { return std::min(count_, (line_at(size_.y - 1) + 1) * columns_); }

std::optional<std::size_t> Cells::hovered() const {
    if (!surface_->is_hovered()) return std::nullopt;
    const ImVec2 pointer = ImGui::GetIO().MousePos - corner_;
    const std::size_t column = std::min(columns_ - 1, static_cast<std::size_t>(std::max(0.0F, pointer.x) / cell_.x));
    const std::size_t index = line_at(pointer.y) * columns_ + column;
    return index < count_ ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> Cells::move(std::optional<std::size_t> cursor) const {
    if (count_ == 0 || ImGui::GetIO().KeyAlt) return std::nullopt;
    const auto line = static_cast<std::ptrdiff_t>(columns_);
    const auto page = line * std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(size_.y / cell_.y));
    const auto all = static_cast<std::ptrdiff_t>(count_);
    const std::pair<ImGuiKey, std::ptrdiff_t> steps[] = {
        {ImGuiKey_UpArrow, -line}, {ImGuiKey_DownArrow, line}, {ImGuiKey_PageUp, -page}, {ImGuiKey_PageDown, page},
        {ImGuiKey_Home, -all},     {ImGuiKey_End, all},        {ImGuiKey_LeftArrow, -1}, {ImGuiKey_RightArrow, 1},
    };
    std::optional<std::size_t> moved;
    for (const auto& [key, step] : steps) {
        const bool is_sideways = key == ImGuiKey_LeftArrow || key == ImGuiKey_RightArrow;
        if (!surface_->pressed(key) || (is_sideways && columns_ == 1)) continue;
        const std::ptrdiff_t target = static_cast<std::ptrdiff_t>(cursor.value_or(0)) + step;
        if (key == ImGuiKey_UpArrow && target < 0 && cursor) continue;
        moved = cursor || key == ImGuiKey_End ? std::clamp<std::ptrdiff_t>(target, 0, all - 1) : first();
    }
    if (moved) {
        scroll_to(*moved);
        ImGui::SetNavCursorVisible(true);
    }
    return moved;
}

void Cells::scroll_to(std::size_t index) const {
    const std::size_t line = index / columns_;
    const double top = static_cast<double>(line) * cell_.y;
    const double scroll = std::min(top, std::max(scroll_, top + cell_.y - size_.y));
    if (scroll == scroll_) return;
    ImGui::SetScrollY(static_cast<float>(scroll));
    request_redraw();
}

void Cells::place_menus_at(std::size_t index) const {
    if (!surface_->is_focused() || index < first() || index >= end()) return;
    ImGuiWindow* window = ImGui::GetCurrentWindow();
    window->NavRectRel[ImGuiNavLayer_Main] = ImGui::WindowRectAbsToRel(window, {corner(index), corner(index) + cell_});
}

void draw_image(const GpuImage& image, ImVec2 min, ImVec2 max) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
    const bool as_squares =
        platform.DrawCallback_SetSamplerNearest != nullptr &&
        (max.x - min.x) * ImGui::GetIO().DisplayFramebufferScale.x >= 2.0F * image.size.width - 0.5F;
    if (as_squares) list.AddCallback(platform.DrawCallback_SetSamplerNearest);
    list.AddImage(static_cast<ImTextureID>(*image.texture), min, max);
    if (as_squares) list.AddCallback(platform.DrawCallback_SetSamplerLinear);
}

void draw_checkerboard(ImVec2 min, ImVec2 max) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 shades[] = {mix(palette().pane, palette().text, 0.12F), mix(palette().pane, palette().text, 0.2F)};
    const float side = em(0.7F);
    list.AddRectFilled(min, max, shades[0]);
    for (int row = 0; min.y + row * side < max.y; ++row) {
        for (int column = row % 2; min.x + column * side < max.x; column += 2) {
            const ImVec2 corner = min + ImVec2(column * side, row * side);
            list.AddRectFilled(corner, ImMin(corner + ImVec2(side, side), max), shades[1]);
        }
    }
}

}  // namespace tw::ui::browser
