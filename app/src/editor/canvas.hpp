#pragma once

#include <cstdint>
#include <vector>

#include <imgui_internal.h>

namespace tw {

/// Keeps the window's picture from frame to frame, and paints again only the parts that have changed. On a software
/// renderer, painting is most of what a frame costs. It needs the window's GL context to be current while it lives.
class Canvas {
public:
    Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas();

    /// Finds where a frame differs from the last one, and returns whether it does. If so, call `paint`.
    [[nodiscard]] bool compare(const ImDrawData& frame, ImU32 ground);
    /// Paints what `compare` found, and copies the picture to the window's back buffer. It rewrites the frame's
    /// commands.
    void paint(ImDrawData& frame);

    /// Makes the next frame differ everywhere.
    void invalidate() { cells_.clear(); }
    [[nodiscard]] bool is_valid() const { return !cells_.empty(); }

private:
    void add_to_cells(const ImDrawList& list, const ImDrawCmd& command);
    void add_damage(ImRect area);
    void clip_to_damage(ImDrawList& list) const;

    unsigned framebuffer_ = 0;
    unsigned colour_buffer_ = 0;
    ImVec2 pixels_;
    ImU32 ground_ = 0;
    int columns_ = 0;
    /// For each cell of a grid, a hash of the triangles that reach into it.
    std::vector<std::uint64_t> cells_;
    std::vector<ImRect> damage_;  ///< No two overlap.
};

}  // namespace tw
