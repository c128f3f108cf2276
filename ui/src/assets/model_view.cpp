#include "model_view.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include <tickwork/ui/widgets.hpp>

#include "canvas.hpp"

namespace tw::ui::browser {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr double zoom_step = 1.25;
constexpr double time_step = 1 / 30.0;

/// The one of the same name, or else the one in the same place if it has no twin either.
std::optional<std::size_t> matching_animation(const DrawableModel& in, const DrawableModel& leader, std::size_t index) {
    const std::string& name = leader.animations[index].name;
    if (index < in.animations.size() && in.animations[index].name == name) return index;
    const auto named = std::ranges::find(in.animations, name, &ModelAnimation::name);
    if (named != in.animations.end()) return named - in.animations.begin();
    const bool is_renamed =
        in.animations.size() == leader.animations.size() &&
        std::ranges::count(leader.animations, in.animations[index].name, &ModelAnimation::name) == 0;
    return is_renamed ? std::optional(index) : std::nullopt;
}

/// One that was drawn for an area of another shape keeps the model's proportions and size.
void draw_picture(const GpuImage& image, const ImRect& area) {
    const ImVec2 pixels = to_vector(image.size);
    ImVec2 size = pixels * (std::min(area.GetWidth(), area.GetHeight()) / std::min(pixels.x, pixels.y));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (std::abs(size.x * size.y / area.GetArea() - 1) < 0.02F) {
        size = area.GetSize();
    } else {
        list.AddRectFilled(area.Min, area.Max, model_backdrop());
    }
    list.AddImage(static_cast<ImTextureID>(*image.texture), area.GetCenter() - size / 2, area.GetCenter() + size / 2);
}

float switches_width() {
    return button_width("Wireframe") + button_width("Bounds") + ImGui::GetFrameHeight() + 2 * em(0.25F);
}

}  // namespace

ImU32 model_backdrop() { return mix(palette().pane, IM_COL32(128, 128, 128, 255), 0.33F); }

void ModelView::follow(const SharedPreview& leader) {
    if (leader == leader_) return;
    // A file that has changed is shown as it was before.
    const bool is_same_file = leader_ && leader_->name == leader->name;
    if (is_same_file && animation_) animation_ = matching_animation(*leader->model, *leader_->model, *animation_);
    leader_ = leader;
    if (!is_same_file) orbit_ = {};
    if (is_same_file && animation_) {
        refit();
    } else {
        choose(std::nullopt);
    }
    choices_ = {"Rest pose"};
    for (const ModelAnimation& animation : leader->model->animations) choices_.push_back(animation.name);
}

void ModelView::end_frame() {
    if (std::exchange(was_drawn_, false)) return;
    pictures_.clear();
    fitting_.cancel();
    leader_.reset();
}

ModelCamera ModelView::camera() const {
    ModelCamera camera = fitted_;
    for (std::size_t axis = 0; axis < 3; ++axis) camera.target[axis] += orbit_.pan[axis] * camera.radius;
    camera.radius /= orbit_.zoom;
    camera.yaw += orbit_.turn;
    camera.pitch += orbit_.tilt;
    return camera;
}

void ModelView::turn_by(ImVec2 angles) {
    const double pitch = fitted_.pitch;
    orbit_.turn -= angles.x;
    orbit_.tilt = std::clamp<double>(orbit_.tilt + angles.y, -pi / 2 - pitch, pi / 2 - pitch);
}

void ModelView::pan_by(ImVec2 distance) {
    const ModelCamera now = camera();
    const std::array right{std::cos(now.yaw), 0.0, -std::sin(now.yaw)};
    const std::array up{-std::sin(now.yaw) * std::sin(now.pitch), std::cos(now.pitch),
                        -std::cos(now.yaw) * std::sin(now.pitch)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        orbit_.pan[axis] += (up[axis] * distance.y - right[axis] * distance.x) / orbit_.zoom;
    }
}

void ModelView::zoom_about(ImVec2 place, double factor) {
    pan_by(-place);
    orbit_.zoom = std::clamp(orbit_.zoom * factor, 0.05, 1000.0);
    pan_by(place);
}

void ModelView::steer(const Surface& surface, ImVec2 size, ImVec2 pointer) {
    const ImGuiIO& io = ImGui::GetIO();
    const float half_side = std::min(size.x, size.y) / 2;
    // The pointer may have come from anywhere in the frame of the press.
    const bool is_pressed_now = std::ranges::any_of(io.MouseClicked, std::identity());
    if (surface.is_held() && !is_pressed_now) {
        if (ImGui::IsMouseDown(ImGuiMouseButton_Left) && !io.KeyShift) {
            turn_by(io.MouseDelta * (pi / em(20)));
        } else {
            pan_by(io.MouseDelta / half_side);
        }
    }
    if (const float wheel = surface.take_wheel(); wheel != 0)
        zoom_about(pointer / half_side, std::pow(zoom_step, wheel));
    if (surface.double_clicked()) orbit_ = {};
    if (io.KeyCtrl || io.KeyAlt) return;
    steer_by_keys(surface);
    if (!leader_->model->animations.empty()) play_by_keys(surface);
}

void ModelView::steer_by_keys(const Surface& surface) {
    const ImVec2 arrows = arrows_pressed(surface);
    if (ImGui::GetIO().KeyShift) {
        pan_by(arrows / 8);
    } else if (arrows.x != 0 || arrows.y != 0) {
        turn_by(arrows * (pi / 12));
    }
    if (surface.pressed(ImGuiKey_Equal) || surface.pressed(ImGuiKey_KeypadAdd)) zoom_about({}, zoom_step);
    if (surface.pressed(ImGuiKey_Minus) || surface.pressed(ImGuiKey_KeypadSubtract)) zoom_about({}, 1 / zoom_step);
    if (surface.pressed(ImGuiKey_0) || surface.pressed(ImGuiKey_Keypad0)) orbit_ = {};
    if (surface.pressed(ImGuiKey_W)) shows_wireframe_ = !shows_wireframe_;
    if (surface.pressed(ImGuiKey_B)) shows_bounds_ = !shows_bounds_;
}

void ModelView::play_by_keys(const Surface& surface) {
    if (surface.pressed(ImGuiKey_Space)) toggle_playing();
    if (surface.pressed(ImGuiKey_A)) {
        const std::size_t step = ImGui::GetIO().KeyShift ? choices_.size() - 1 : 1;
        const std::size_t choice = ((animation_ ? *animation_ + 1 : 0) + step) % choices_.size();
        choose(choice > 0 ? std::optional(choice - 1) : std::nullopt);
    }
    for (const auto& [key, step] : {std::pair{ImGuiKey_Comma, -time_step}, std::pair{ImGuiKey_Period, time_step},
                                    std::pair{ImGuiKey_Home, -length()}, std::pair{ImGuiKey_End, length()}}) {
        if (!surface.pressed(key)) continue;
        played_until_.reset();
        seconds_ = std::clamp(seconds_ + step, 0.0, length());
    }
}

double ModelView::length() const { return animation_ ? leader_->model->animations[*animation_].seconds : 0; }

void ModelView::choose(std::optional<std::size_t> animation) {
    animation_ = animation;
    seconds_ = 0;
    played_until_ = length() > 0 ? std::optional(runner_.now()) : std::nullopt;
    refit();
}

void ModelView::refit() {
    fitting_.cancel();
    if (animation_) return fitting_.start("Fit the animation", fit(*animation_));
    fitted_ = leader_->model->fitted_camera;
}

Task<> ModelView::fit(std::size_t animation) { fitted_ = co_await leader_->model->fit(animation); }

void ModelView::toggle_playing() {
    if (!animation_) return choose(0);
    played_until_ = !played_until_ && length() > 0 ? std::optional(runner_.now()) : std::nullopt;
}

ModelPictures::Order ModelView::order_for(const SharedPreview& preview, ImVec2 size) const {
    const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
    const ImVec2 pixels = ImMax(size * scale, {1, 1});
    return {{preview, preview->model.get()},
            {.camera = camera(),
             .animation = animation_ ? matching_animation(*preview->model, *leader_->model, *animation_) : std::nullopt,
             .seconds = seconds_,
             .size = {static_cast<int>(pixels.x), static_cast<int>(pixels.y)},
             .background = model_backdrop(),
             .wireframe = shows_wireframe_ ? std::optional(palette().accent) : std::nullopt,
             .bounds = shows_bounds_ ? std::optional(palette().warning) : std::nullopt,
             .line_width = std::max(1.0F, em(0.0625F)) * scale.x}};
}

void ModelView::draw_notes(const Preview& preview, const ModelPicture& picture, const ImRect& area,
                           bool with_warning) const {
    int line = 0;
    if (animation_) {
        const bool has_it = matching_animation(*preview.model, *leader_->model, *animation_).has_value();
        draw_badge(area, line++, has_it ? std::format("{:.2f} of {:.2f} s", seconds_, length()) : "No such animation");
    }
    const auto [x, y, z] = picture.extent;
    if (shows_bounds_) draw_badge(area, line++, std::format("{:.4g} × {:.4g} × {:.4g} m", x, y, z));
    if (with_warning && !preview.warnings.empty()) draw_badge(area, line, preview.warnings.front(), palette().warning);
}

void ModelView::draw_playback(float width) {
    const bool is_playing = played_until_.has_value();
    if (icon_button(is_playing ? Icon::pause : Icon::play, is_playing ? "Pause (Space)" : "Play (Space)"))
        toggle_playing();
    ImGui::SameLine();
    const float room = width - ImGui::GetFrameHeight() - 2 * em(0.25F);
    const float list_width = std::floor(std::min(room * 0.55F, em(14)));
    std::size_t choice = animation_ ? *animation_ + 1 : 0;
    if (combo("Animation", choice, choices_, list_width)) choose(choice > 0 ? std::optional(choice - 1) : std::nullopt);
    tooltip("Animation (A and Shift+A)");
    ImGui::SameLine();
    constexpr float steps = 1000;
    auto place = static_cast<float>(length() > 0 ? steps * seconds_ / length() : 0);
    ImGui::BeginDisabled(length() <= 0);
    if (slider("Time", place, 0, steps, std::max(1.0F, room - list_width))) {
        played_until_.reset();
        seconds_ = length() * place / steps;
    }
    ImGui::EndDisabled();
    tooltip("Time. The comma and the full stop step.");
}

void ModelView::draw_switches() {
    if (chip("Wireframe", shows_wireframe_)) shows_wireframe_ = !shows_wireframe_;
    tooltip("The edges of the triangles (W)");
    ImGui::SameLine();
    if (chip("Bounds", shows_bounds_)) shows_bounds_ = !shows_bounds_;
    tooltip("The box around the model, and its size (B)");
    ImGui::SameLine(0, std::max(0.0F, ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - ImGui::GetItemRectMax().x -
                                          ImGui::GetFrameHeight()));
    if (icon_button(Icon::fit, "Fit (0)", false, orbit_ != Orbit{})) orbit_ = {};
}

void ModelView::draw(const SharedPreview& subject, const SharedPreview& before, ImVec2 size, bool take_focus) {
    was_drawn_ = true;
    follow(before ? before : subject);
    if (played_until_ && length() > 0) {
        const TimePoint now = runner_.now();
        const std::chrono::duration<double> passed = now - std::exchange(*played_until_, now);
        seconds_ = std::fmod(seconds_ + passed.count(), length());
        request_redraw(1 / 60.0F);
    }

    // Then no list of facts is there to give the warnings.
    const bool fills_window = before || size == ImGui::GetContentRegionAvail();
    size = ImMax(ImFloor(size), {1, 1});
    ImGui::BeginChild("Model", size, ImGuiChildFlags_NavFlattened,
                      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.25F), em(0.25F)});
    const bool is_animated = !leader_->model->animations.empty();
    const bool has_one_row = !is_animated || size.x > switches_width() + em(10);
    const float controls = (has_one_row ? 1 : 2) * ImGui::GetFrameHeightWithSpacing();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImRect area(corner, corner + ImVec2(size.x, std::max(1.0F, size.y - controls)));
    ImGui::ItemSize(area);
    const Surface surface("Model", area.Min, area.GetSize(), take_focus);

    const ImVec2 side(before ? std::max(1.0F, std::floor((size.x - em(0.25F)) / 2)) : size.x, area.GetHeight());
    std::vector<std::pair<SharedPreview, ImRect>> sides{{subject, {area.Max - side, area.Max}}};
    if (before) sides.emplace_back(before, ImRect(area.Min, area.Min + side));
    const ImVec2 pointer = ImGui::GetIO().MousePos;
    steer(surface, side, pointer - (pointer.x < area.GetCenter().x ? sides.back() : sides.front()).second.GetCenter());
    if (is_animated) draw_playback(has_one_row ? size.x - switches_width() - em(0.75F) : size.x);
    if (is_animated && has_one_row) ImGui::SameLine(0, em(0.75F));
    draw_switches();

    std::vector<ModelPictures::Order> orders;
    orders.reserve(sides.size());
    for (const auto& [preview, place] : sides) orders.push_back(order_for(preview, side));
    const std::vector<ModelPicture>& pictures = pictures_.update(std::move(orders));
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const auto& [preview, place] = sides[index];
        ImGui::PushClipRect(place.Min, place.Max, true);
        if (pictures.empty()) {
            ImGui::GetWindowDrawList()->AddRectFilled(place.Min, place.Max, model_backdrop());
        } else {
            draw_picture(pictures[index].image, place);
            draw_notes(*preview, pictures[index], place, fills_window);
        }
        ImGui::PopClipRect();
        if (pictures_.is_finished() && !fitting_.is_busy()) mark("Model picture", place.Min, place.Max);
    }
    if (!pictures_.error().empty()) draw_badge(area, 0, "Can't draw it: " + pictures_.error(), palette().danger);
    if (surface.shows_cursor()) ImGui::GetWindowDrawList()->AddRect(area.Min, area.Max, palette().accent);
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

}  // namespace tw::ui::browser
