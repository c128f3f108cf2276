#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <imgui_internal.h>

#include "model_pictures.hpp"
#include "surface.hpp"

namespace tw::ui::browser {

/// Far enough from black and from white that a model of either shows on it.
[[nodiscard]] ImU32 model_backdrop();

/// A model to turn, zoom and animate, or two side by side with one camera and one time. Its controls are below it.
class ModelView {
public:
    explicit ModelView(Runner& runner) : runner_(runner), pictures_(runner), fitting_(runner) {}

    /// `subject` has a model. `before`, if it is not null, has one too. It is on the left, and the camera is fitted
    /// to it and the animations are its own.
    void draw(const SharedPreview& subject, const SharedPreview& before, ImVec2 size, bool take_focus);
    /// Call it once in each frame. A view that wasn't drawn stops, and frees its models.
    void end_frame();

private:
    /// How the user has moved the camera from where it fits the model.
    struct Orbit {
        double turn = 0;
        double tilt = 0;
        double zoom = 1;
        std::array<double, 3> pan{};  ///< In radii of the model.

        bool operator==(const Orbit&) const = default;
    };

    void follow(const SharedPreview& leader);
    void steer(const Surface& surface, ImVec2 size, ImVec2 pointer);
    void steer_by_keys(const Surface& surface);
    void play_by_keys(const Surface& surface);
    /// Distances are in halves of the picture's shorter side, to the right and down.
    void pan_by(ImVec2 distance);
    void zoom_about(ImVec2 place, double factor);
    void turn_by(ImVec2 angles);
    void choose(std::optional<std::size_t> animation);
    void refit();
    Task<> fit(std::size_t animation);
    void toggle_playing();
    [[nodiscard]] double length() const;
    [[nodiscard]] ModelCamera camera() const;
    [[nodiscard]] ModelPictures::Order order_for(const SharedPreview& preview, ImVec2 size) const;
    void draw_notes(const Preview& preview, const ModelPicture& picture, const ImRect& area, bool with_warning) const;
    void draw_playback(float width);
    void draw_switches();

    Runner& runner_;
    ModelPictures pictures_;
    SharedPreview leader_;
    std::vector<std::string> choices_;  ///< The rest pose, and then the leader's animations.
    bool was_drawn_ = false;

    ModelCamera fitted_;  ///< To the rest pose, or to the animation.
    Orbit orbit_;
    bool shows_wireframe_ = false;
    bool shows_bounds_ = false;
    std::optional<std::size_t> animation_;
    double seconds_ = 0;
    std::optional<TimePoint> played_until_;  ///< Set while it plays.
    JobSlot fitting_;
};

}  // namespace tw::ui::browser
