#pragma once

// What the browser's self-drawn views are built on.

#include <cstddef>
#include <optional>

#include <imgui.h>

#include <tickwork/ui/previews.hpp>

namespace tw::ui::browser {

/// One item that covers an area and reads the pointer and the keys itself. Make one in each frame.
/// To the keyboard it is a single stop, however much it shows.
class Surface {
public:
    Surface(const char* name, ImVec2 corner, ImVec2 size, bool take_focus);

    [[nodiscard]] bool is_hovered() const { return hovered_; }
    [[nodiscard]] bool is_held() const { return held_; }
    [[nodiscard]] bool is_focused() const { return focused_; }
    /// Whether the user is working it with the keyboard, so that its cursor should show.
    [[nodiscard]] bool shows_cursor() const;
    [[nodiscard]] bool clicked(ImGuiMouseButton button) const { return hovered_ && ImGui::IsMouseClicked(button); }
    [[nodiscard]] bool double_clicked() const { return hovered_ && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left); }
    /// Whether the pointer or the keyboard asks for a context menu.
    [[nodiscard]] bool wants_menu() const;

    /// Ask in every frame: that keeps the key from Dear ImGui's own navigation while the surface has the focus.
    [[nodiscard]] bool pressed(ImGuiKey key) const;
    /// For a key that a menu's or a command's shortcut may have instead. Ask in every frame.
    [[nodiscard]] bool pressed_unless_taken(ImGuiKey key) const;
    /// Takes the wheel from the window while the pointer is here.
    [[nodiscard]] float take_wheel() const;

private:
    ImGuiID id_;
    bool hovered_ = false;
    bool held_ = false;
    bool focused_ = false;
    bool takes_keys_ = false;
};

/// A scrolling child window of equal cells, of which only those in view cost anything. It ends as it dies.
class Cells {
public:
    /// Cells are at least `cell.x` wide and share out the rest. A width of 0 gives one column.
    Cells(const char* name, std::size_t count, ImVec2 cell, bool take_focus);
    Cells(const Cells&) = delete;
    Cells& operator=(const Cells&) = delete;
    ~Cells() { ImGui::EndChild(); }

    [[nodiscard]] const Surface& surface() const { return *surface_; }
    [[nodiscard]] ImVec2 cell_size() const { return cell_; }
    [[nodiscard]] ImVec2 corner(std::size_t index) const;
    /// The cells in view are from `first()` up to `end()`.
    [[nodiscard]] std::size_t first() const;
    [[nodiscard]] std::size_t end() const;
    [[nodiscard]] std::optional<std::size_t> hovered() const;

    /// Where an arrow, page, Home or End key has moved a cursor to, which is then scrolled into view.
    [[nodiscard]] std::optional<std::size_t> move(std::optional<std::size_t> cursor) const;
    void scroll_to(std::size_t index) const;
    /// Says where a menu that the keyboard opens should appear.
    void place_menus_at(std::size_t index) const;

private:
    [[nodiscard]] std::size_t line_at(float y) const;

    std::size_t count_;
    std::size_t columns_ = 1;
    ImVec2 cell_;
    ImVec2 corner_;
    ImVec2 size_;
    double scroll_ = 0;
    std::optional<Surface> surface_;
};

/// An enlarged image shows its pixels as squares.
void draw_image(const GpuImage& image, ImVec2 min, ImVec2 max);
void draw_checkerboard(ImVec2 min, ImVec2 max);

[[nodiscard]] inline ImVec2 to_vector(PixelSize size) {
    return {static_cast<float>(size.width), static_cast<float>(size.height)};
}

}  // namespace tw::ui::browser
