#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "surface.hpp"
#include "tiled_picture.hpp"

namespace tw::ui::browser {

/// A line of text on a ground of its own, over a lower corner of a picture. Line 0 is the lowest.
void draw_badge(const ImRect& area, int line, std::string_view words, std::optional<ImU32> swatch = std::nullopt);
/// The arrow keys that are pressed, as a step to the right and down.
[[nodiscard]] ImVec2 arrows_pressed(const Surface& surface);

/// An image to zoom, pan and read pixels from, or two with a wipe between them.
class Canvas {
public:
    explicit Canvas(Runner& runner) : before_(runner), after_(runner) {}

    /// `subject` has a picture. `before`, if it is not null, has one too, and is shown left of the wipe.
    /// The subject is stretched to its size, so that the same place in both is under the pointer.
    void draw(const SharedPreview& subject, const SharedPreview& before, ImVec2 size, bool take_focus);
    /// The choice of channels and of mip level, the exposure of floats, and the zoom, on as many lines as they need.
    void draw_controls(const Preview& subject);
    /// What they take on one line, with nothing cut short.
    [[nodiscard]] float controls_width(const Preview& subject) const;

    /// Frees its textures, and goes back to showing the whole image. The channels and the exposure stay.
    void clear();

private:
    struct View;

    void steer(const Surface& surface, const View& view, bool has_wipe);
    void zoom_about(ImVec2 point, float zoom, const View& view);
    void draw_wipe(const View& view) const;
    void draw_exposure();
    void step_exposure(const Surface& surface);
    [[nodiscard]] View lay_out(const ImRect& area, PixelSize size);

    TiledPicture before_;
    TiledPicture after_;
    Channels channels_ = Channels::all;
    float exposure_ = 0;
    bool shows_floats_ = false;  ///< On either side of the wipe.
    std::size_t mip_ = 0;
    bool show_outlines_ = true;
    PixelSize size_;
    std::optional<float> zoom_;  ///< Unset, the whole image fits.
    float shown_zoom_ = 1;
    ImVec2 centre_ = {0.5F, 0.5F};  ///< The point in the middle of the view, in parts of the image.
    float wipe_ = 0.5F;             ///< In parts of the view's width.
    bool is_wiping_ = false;
};

}  // namespace tw::ui::browser
