#include "canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <tickwork/ui/context.hpp>
#include <tickwork/ui/widgets.hpp>

namespace tw::ui::browser {

struct Canvas::View {
    ImRect area;     ///< All of the canvas.
    ImRect frame;    ///< All of the image, mostly outside the canvas when it is zoomed in.
    ImRect visible;  ///< Where the two meet.
    float fitting_zoom = 1;
    float wipe_x = 0;
};

namespace {

constexpr float largest_zoom = 64;
constexpr float most_stops = 16;
constexpr float exposure_slider_ems = 6;
constexpr float exposure_label_ems = 4.4F;
constexpr float zoom_step = 1.41421356F;

std::shared_ptr<const Picture> picture_of(const SharedPreview& preview, std::size_t mip) {
    return {preview, preview->mips[mip].get()};
}

std::string mip_label(const Preview& preview, std::size_t mip) {
    const PixelSize size = preview.mips[mip]->size(0);
    return std::format("Mip {}: {}×{}", mip, size.width, size.height);
}

/// The pixel of a picture of this size that is under the pointer.
std::array<int, 2> pointed_pixel(const ImRect& frame, PixelSize size) {
    const ImVec2 pixel = (ImGui::GetIO().MousePos - frame.Min) / frame.GetSize() * to_vector(size);
    return {std::clamp(static_cast<int>(pixel.x), 0, size.width - 1),
            std::clamp(static_cast<int>(pixel.y), 0, size.height - 1)};
}

void draw_pixel(const ImRect& area, const ImRect& frame, int line, std::string_view side, const Picture& picture,
                const PictureLook& look) {
    const auto [x, y] = pointed_pixel(frame, picture.size(0));
    const auto [red, green, blue, alpha] = picture.pixel(x, y);
    const auto text = [](float value) {
        return std::abs(value) >= 1000 && std::abs(value) < 1e7F ? std::format("{:.0f}", value)
                                                                 : std::format("{:.4g}", value);
    };
    std::string words = std::format("{}{}, {}   R {}  G {}  B {}", side, x, y, text(red), text(green), text(blue));
    if (!picture.is_opaque()) words += "  A " + text(alpha);
    const auto shown = picture.shown_color(x, y, look);
    draw_badge(area, line, words, IM_COL32(shown[0], shown[1], shown[2], 255));
}

/// Both sides of a wipe get one curve, the source's, so that equal values look equal.
std::optional<FloatCurve> shared_curve(const Preview& subject, const Preview* before) {
    const std::optional<FloatCurve> first = before ? before->mips.front()->float_curve() : std::nullopt;
    return first ? first : subject.mips.front()->float_curve();
}

/// Outlines that are too small to tell apart are left out. Returns the sprite under the pointer, or null.
const SpriteOutline* draw_outlines(const Preview& atlas, const ImRect& frame, const ImRect& visible) {
    constexpr std::size_t most_outlines = 1500;
    const ImVec2 scale = frame.GetSize() / to_vector(atlas.mips.front()->size(0));
    const SpriteOutline* pointed = nullptr;
    ImRect pointed_box;
    std::vector<ImRect> boxes;
    for (const SpriteOutline& sprite : atlas.sprites) {
        const ImVec2 min = frame.Min + to_vector({sprite.area.x, sprite.area.y}) * scale;
        const ImRect box(ImFloor(min), ImFloor(min + to_vector({sprite.area.width, sprite.area.height}) * scale));
        if (box.Contains(ImGui::GetIO().MousePos)) std::tie(pointed, pointed_box) = std::pair(&sprite, box);
        if (box.Overlaps(visible) && box.GetArea() >= 36) boxes.push_back(box);
    }
    if (boxes.size() > most_outlines) boxes.clear();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const ImRect& box : boxes) {
        list.AddRect(box.Min, box.Max, palette().accent);
        mark("Outline", box.Min, box.Max);
    }
    if (pointed != nullptr) list.AddRect(pointed_box.Min, pointed_box.Max, palette().warning, 0, em(0.125F));
    return pointed;
}

}  // namespace

void draw_badge(const ImRect& area, int line, std::string_view words, std::optional<ImU32> swatch) {
    ImGui::PushFont(nullptr, std::round(ImGui::GetStyle().FontSizeBase * 0.875F));
    const float indent = swatch ? em(1.15F) : 0;
    const float width = std::min(text_width(words), area.GetWidth() - em(1.4F) - indent);
    const ImVec2 min(area.Min.x + em(0.3F), area.Max.y - em(1.7F) * (line + 1));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(min, min + ImVec2(width + indent + em(0.8F), em(1.4F)), palette().raised, em(0.25F));
    if (swatch) list.AddRectFilled(min + ImVec2(em(0.35F), em(0.3F)), min + ImVec2(em(1.15F), em(1.1F)), *swatch);
    draw_text(min + ImVec2(em(0.4F) + indent, em(0.2F)), width, words);
    ImGui::PopFont();
}

ImVec2 arrows_pressed(const Surface& surface) {
    const auto along = [&](ImGuiKey less, ImGuiKey more) {
        return (surface.pressed(more) ? 1.0F : 0.0F) - (surface.pressed(less) ? 1.0F : 0.0F);
    };
    return {along(ImGuiKey_LeftArrow, ImGuiKey_RightArrow), along(ImGuiKey_UpArrow, ImGuiKey_DownArrow)};
}

Canvas::View Canvas::lay_out(const ImRect& area, PixelSize size) {
    const ImVec2 pixels = to_vector(size);
    const ImVec2 room = area.GetSize() / pixels;
    const float fit = std::min({room.x, room.y, largest_zoom});
    View view{.area = area, .fitting_zoom = fit >= 2 ? std::floor(fit) : fit};
    shown_zoom_ = zoom_.value_or(view.fitting_zoom);
    const ImVec2 shown = ImMax(ImFloor(pixels * shown_zoom_ + ImVec2(0.5F, 0.5F)), {1, 1});
    const ImVec2 margin = ImMin(area.GetSize() / shown / 2, {0.5F, 0.5F});
    centre_ = ImClamp(centre_, margin, ImVec2(1, 1) - margin);
    const ImVec2 corner = ImFloor(area.GetCenter() - centre_ * shown + ImVec2(0.5F, 0.5F));
    view.frame = view.visible = ImRect(corner, corner + shown);
    view.visible.ClipWithFull(area);
    view.wipe_x = std::round(std::lerp(view.visible.Min.x, view.visible.Max.x, wipe_));
    return view;
}

void Canvas::zoom_about(ImVec2 point, float zoom, const View& view) {
    zoom_ = std::clamp(zoom, std::min(view.fitting_zoom, 1.0F), largest_zoom);
    const ImVec2 anchor = (point - view.frame.Min) / view.frame.GetSize();
    centre_ = anchor - (point - view.area.GetCenter()) / (to_vector(size_) * *zoom_);
    if (*zoom_ == view.fitting_zoom) zoom_.reset();
}

void Canvas::steer(const Surface& surface, const View& view, bool has_wipe) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool can_pan = !view.area.Contains(view.frame);
    const bool at_wipe = has_wipe && (!can_pan || std::abs(io.MousePos.x - view.wipe_x) < em(0.8F));
    if (!surface.is_held()) is_wiping_ = false;
    if (surface.clicked(ImGuiMouseButton_Left)) is_wiping_ = at_wipe;
    if (is_wiping_ || (surface.is_hovered() && at_wipe && !surface.is_held())) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (is_wiping_) {
        wipe_ = (io.MousePos.x - view.visible.Min.x) / view.visible.GetWidth();
    } else if (surface.is_held()) {
        centre_ -= io.MouseDelta / view.frame.GetSize();
    }
    if (const float wheel = surface.take_wheel(); wheel != 0) {
        zoom_about(io.MousePos, shown_zoom_ * std::pow(zoom_step, wheel), view);
    }
    if (surface.double_clicked() && !has_wipe) {
        zoom_about(io.MousePos, zoom_ ? view.fitting_zoom : std::max(1.0F, 2 * shown_zoom_), view);
    }

    if (io.KeyCtrl || io.KeyAlt) return;
    const auto either = [&](ImGuiKey key, ImGuiKey other) { return surface.pressed(key) || surface.pressed(other); };
    const ImVec2 middle = view.area.GetCenter();
    if (either(ImGuiKey_Equal, ImGuiKey_KeypadAdd)) zoom_about(middle, shown_zoom_ * zoom_step, view);
    if (either(ImGuiKey_Minus, ImGuiKey_KeypadSubtract)) zoom_about(middle, shown_zoom_ / zoom_step, view);
    if (either(ImGuiKey_1, ImGuiKey_Keypad1)) zoom_about(middle, 1, view);
    if (either(ImGuiKey_0, ImGuiKey_Keypad0)) zoom_.reset();
    const ImVec2 arrows = arrows_pressed(surface);
    if (has_wipe && (io.KeyShift || !can_pan)) {
        wipe_ += arrows.x / 16;
    } else {
        centre_ += arrows * em(3) / view.frame.GetSize();
    }
    wipe_ = std::clamp(wipe_, 0.0F, 1.0F);
}

void Canvas::draw_wipe(const View& view) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 grip(view.wipe_x, std::round(view.visible.GetCenter().y));
    const float half = em(0.0625F);
    list.AddRectFilled({grip.x - half, view.visible.Min.y}, {grip.x + half, view.visible.Max.y}, palette().accent);
    list.AddCircleFilled(grip, em(0.7F), palette().accent);
    for (const float side : {-1.0F, 1.0F}) {
        const ImVec2 base = grip + ImVec2(side * em(0.125F), 0);
        const ImVec2 rise(0, side * em(0.25F));
        list.AddTriangleFilled(base - rise, base + ImVec2(side * em(0.35F), 0), base + rise, palette().on_accent);
    }
    mark("Wipe", grip - ImVec2(em(0.7F), em(0.7F)), grip + ImVec2(em(0.7F), em(0.7F)));
}

void Canvas::draw(const SharedPreview& subject, const SharedPreview& before, ImVec2 size, bool take_focus) {
    const PixelSize pixels = (before ? before : subject)->mips.front()->size(0);
    if (pixels != size_) clear();
    size_ = pixels;
    mip_ = std::min(mip_, subject->mips.size() - 1);

    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImRect area(corner, corner + ImMax(ImFloor(size), {1, 1}));
    ImGui::ItemSize(area);
    const Surface surface("Canvas", area.Min, area.GetSize(), take_focus);
    if (!ImGui::IsItemVisible()) return;
    steer(surface, lay_out(area, pixels), before != nullptr);
    const View view = lay_out(area, pixels);
    const std::optional<FloatCurve> curve = shared_curve(*subject, before.get());
    if (shows_floats_ != curve.has_value()) request_redraw();
    shows_floats_ = curve.has_value();
    if (curve) step_exposure(surface);
    const PictureLook look{channels_, curve ? exposure_ : 0, curve.value_or(FloatCurve::none)};

    ImGui::PushClipRect(area.Min, area.Max, true);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto picture = picture_of(subject, mip_);
    if (!view.visible.Contains(area)) list.AddRectFilled(area.Min, area.Max, palette().well);
    if (channels_ == Channels::all && (!picture->is_opaque() || (before && !before->mips.front()->is_opaque()))) {
        draw_checkerboard(view.visible.Min, view.visible.Max);
    }
    ImRect right = view.visible;
    if (before) {
        right.Min.x = view.wipe_x;
        before_.draw(picture_of(before, 0), look, view.frame, {view.visible.Min, right.GetBL()});
    } else {
        before_.clear();
    }
    after_.draw(picture, look, view.frame, right);
    const SpriteOutline* sprite = show_outlines_ ? draw_outlines(*subject, view.frame, view.visible) : nullptr;
    if (before) draw_wipe(view);
    if (surface.is_hovered() && !is_wiping_ && view.visible.Contains(ImGui::GetIO().MousePos)) {
        draw_pixel(area, view.frame, 0, before ? "After  " : "", *picture, look);
        if (before) draw_pixel(area, view.frame, 1, "Before  ", *before->mips.front(), look);
        if (sprite != nullptr && !before) draw_badge(area, 1, sprite->name);
    }
    if (surface.shows_cursor()) list.AddRect(area.Min, area.Max, palette().accent);
    ImGui::PopClipRect();
}

void Canvas::step_exposure(const Surface& surface) {
    if (ImGui::GetIO().KeyCtrl || ImGui::GetIO().KeyAlt) return;
    if (surface.pressed(ImGuiKey_LeftBracket)) exposure_ = std::max(exposure_ - 0.5F, -most_stops);
    if (surface.pressed(ImGuiKey_RightBracket)) exposure_ = std::min(exposure_ + 0.5F, most_stops);
}

void Canvas::draw_exposure() {
    same_line_if_fits(em(exposure_slider_ems + exposure_label_ems));
    if (slider("Exposure", exposure_, -most_stops, most_stops, em(exposure_slider_ems))) {
        exposure_ = std::round(exposure_ * 2) / 2;
    }
    tooltip("Exposure, in stops ([ and ]). It changes only the view.");
    ImGui::SameLine();
    const char* const sign = exposure_ < 0 ? "−" : exposure_ > 0 ? "+" : "";
    const std::string stops = std::format("{}{:.1f} EV", sign, std::abs(exposure_));
    if (button(stops, Emphasis::quiet)) exposure_ = 0;
    tooltip("Back to an exposure of 0");
}

void Canvas::draw_controls(const Preview& subject) {
    const std::array<std::string, 6> channel_names = {"RGBA", "RGB", "Red", "Green", "Blue", "Alpha"};
    auto channels = static_cast<std::size_t>(channels_);
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, em(0.25F));
    if (combo("Show channels", channels, channel_names, em(4.4F))) channels_ = static_cast<Channels>(channels);
    if (subject.mips.size() > 1) {
        std::vector<std::string> levels;
        while (levels.size() < subject.mips.size()) levels.push_back(mip_label(subject, levels.size()));
        const float width = text_width(levels.front()) + em(2);
        same_line_if_fits(std::min(width, em(5)));
        const float room = ImGui::GetContentRegionAvail().x - em(5.6F);
        combo("Mip level", mip_, levels, std::clamp(room, std::min(width, em(5)), width));
    }
    if (!subject.sprites.empty()) {
        same_line_if_fits(button_width("Outlines"));
        if (chip("Outlines", show_outlines_)) show_outlines_ = !show_outlines_;
    }
    if (shows_floats_) draw_exposure();
    const std::string zoom = std::format("{:.0f}%", std::max(1.0F, shown_zoom_ * 100));
    align_right(button_width(zoom) + em(0.25F) + ImGui::GetFrameHeight());
    if (button(zoom, Emphasis::quiet)) zoom_ = 1;
    tooltip("Actual size (1). The wheel, + and − zoom.");
    ImGui::SameLine();
    if (icon_button(Icon::fit, "Fit (0)", false, zoom_.has_value())) zoom_.reset();
    ImGui::PopStyleVar();
}

float Canvas::controls_width(const Preview& subject) const {
    return em(10.3F) + (shows_floats_ ? em(exposure_slider_ems + exposure_label_ems + 0.5F) : 0) +
           (subject.mips.size() > 1 ? text_width(mip_label(subject, 0)) + em(2.25F) : 0) +
           (subject.sprites.empty() ? 0 : button_width("Outlines") + em(0.25F));
}

void Canvas::clear() {
    before_.clear();
    after_.clear();
    size_ = {};
    mip_ = 0;
    zoom_.reset();
    centre_ = {0.5F, 0.5F};
}

}  // namespace tw::ui::browser
