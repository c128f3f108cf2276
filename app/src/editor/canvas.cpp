#include "editor/canvas.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include <glad/glad.h>
#include <imgui_impl_opengl3.h>

namespace tw {
namespace {

constexpr float cell_side = 32;

template <class T>
std::uint64_t hash_in(std::uint64_t hash, const T& value) {
    for (const std::uint32_t word : std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value)) {
        hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

/// In whole pixels, so that two parts of it meet with no gap.
ImRect clip_of(const ImDrawCmd& command) {
    const ImRect clip(command.ClipRect);
    return {ImFloor(clip.Min), ImFloor(clip.Max)};
}

/// A callback that is not Dear ImGui's own may paint anything.
bool has_foreign_callback(const ImDrawList* list) {
    const ImGuiPlatformIO& own = ImGui::GetPlatformIO();
    const std::array<ImDrawCallback, 4> harmless = {nullptr, own.DrawCallback_ResetRenderState,
                                                    own.DrawCallback_SetSamplerLinear,
                                                    own.DrawCallback_SetSamplerNearest};
    return std::ranges::any_of(list->CmdBuffer, [&](const ImDrawCmd& command) {
        return std::ranges::count(harmless, command.UserCallback) == 0;
    });
}

}  // namespace

Canvas::Canvas() {
    glGenFramebuffers(1, &framebuffer_);
    glGenRenderbuffers(1, &colour_buffer_);
}

Canvas::~Canvas() {
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteRenderbuffers(1, &colour_buffer_);
}

bool Canvas::compare(const ImDrawData& frame, ImU32 ground) {
    const bool uploads = std::ranges::any_of(
        *frame.Textures, [](const ImTextureData* texture) { return texture->Status != ImTextureStatus_OK; });
    const bool everywhere = std::exchange(ground_, ground) != ground || uploads || !is_valid() ||
                            ImFloor(frame.DisplaySize * frame.FramebufferScale) != pixels_ ||
                            std::ranges::any_of(frame.CmdLists, has_foreign_callback);
    columns_ = static_cast<int>(frame.DisplaySize.x / cell_side) + 1;
    const int rows = static_cast<int>(frame.DisplaySize.y / cell_side) + 1;
    const std::vector<std::uint64_t> before = std::exchange(cells_, std::vector<std::uint64_t>(columns_ * rows));
    for (const ImDrawList* list : frame.CmdLists) {
        for (const ImDrawCmd& command : list->CmdBuffer) add_to_cells(*list, command);
    }
    damage_.clear();
    if (!everywhere && before == cells_) return false;
    // At a fractional scale, the cells' edges would fall inside pixels.
    if (everywhere || before.size() != cells_.size() || ImFloor(frame.FramebufferScale) != frame.FramebufferScale) {
        damage_.emplace_back(ImVec2(), frame.DisplaySize);
        return true;
    }
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns_; ++column) {
            if (before[row * columns_ + column] == cells_[row * columns_ + column]) continue;
            const ImVec2 corner(column * cell_side, row * cell_side);
            add_damage({corner, corner + ImVec2(cell_side, cell_side)});
        }
    }
    return true;
}

void Canvas::add_to_cells(const ImDrawList& list, const ImDrawCmd& command) {
    const int rows = static_cast<int>(cells_.size()) / columns_;
    ImRect clip = clip_of(command);
    clip.ClipWithFull({0, 0, columns_ * cell_side - 1, rows * cell_side - 1});
    const std::uint64_t state = hash_in(hash_in(1, command.ClipRect), command.TexRef._TexID);
    const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
    for (unsigned first = 0; first + 3 <= command.ElemCount; first += 3) {
        std::uint64_t hash = state;
        ImRect bounds(FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX);
        for (const ImDrawIdx index : std::span(list.IdxBuffer.Data + command.IdxOffset + first, 3)) {
            hash = hash_in(hash, vertices[index]);
            bounds.Add(vertices[index].pos);
        }
        if (!bounds.Overlaps(clip)) continue;
        bounds.ClipWithFull(clip);
        for (int row = static_cast<int>(bounds.Min.y / cell_side); row * cell_side <= bounds.Max.y; ++row) {
            for (int column = static_cast<int>(bounds.Min.x / cell_side); column * cell_side <= bounds.Max.x;
                 ++column) {
                std::uint64_t& cell = cells_[row * columns_ + column];
                cell = hash_in(cell, hash);
            }
        }
    }
}

void Canvas::add_damage(ImRect area) {
    // Each area is another pass over the commands that reach into it, so those that lie close become one.
    const auto is_near = [&](ImRect other) {
        other.Expand(2 * cell_side);
        return other.Overlaps(area);
    };
    for (auto near = damage_.begin(); (near = std::ranges::find_if(damage_, is_near)) != damage_.end();) {
        area.Add(*near);
        damage_.erase(near);
    }
    damage_.push_back(area);
}

void Canvas::clip_to_damage(ImDrawList& list) const {
    ImVector<ImDrawCmd> clipped;
    for (ImDrawCmd command : list.CmdBuffer) {
        if (command.UserCallback != nullptr) {
            clipped.push_back(command);
            continue;
        }
        const ImRect whole = clip_of(command);
        for (ImRect part : damage_) {
            if (!part.Overlaps(whole)) continue;
            part.ClipWith(whole);
            command.ClipRect = part.ToVec4();
            clipped.push_back(command);
        }
    }
    list.CmdBuffer.swap(clipped);
}

void Canvas::paint(ImDrawData& frame) {
    const ImVec2 scale = frame.FramebufferScale;
    const ImVec2 pixels = ImFloor(frame.DisplaySize * scale);
    const auto width = static_cast<int>(pixels.x);
    const auto height = static_cast<int>(pixels.y);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    if (std::exchange(pixels_, pixels) != pixels) {
        glBindRenderbuffer(GL_RENDERBUFFER, colour_buffer_);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour_buffer_);
    }

    const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(ground_);
    glClearColor(ground.x, ground.y, ground.z, ground.w);
    glEnable(GL_SCISSOR_TEST);
    for (const ImRect& area : damage_) {
        const ImRect box(ImFloor(area.Min * scale), ImFloor(area.Max * scale));
        glScissor(static_cast<int>(box.Min.x), height - static_cast<int>(box.Max.y), static_cast<int>(box.GetWidth()),
                  static_cast<int>(box.GetHeight()));
        glClear(GL_COLOR_BUFFER_BIT);
    }
    glDisable(GL_SCISSOR_TEST);
    for (ImDrawList* list : frame.CmdLists) clip_to_damage(*list);
    ImGui_ImplOpenGL3_RenderDrawData(&frame);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace tw
