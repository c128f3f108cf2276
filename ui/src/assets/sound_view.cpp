#include "sound_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <tickwork/ui/widgets.hpp>

#include "waveform.hpp"

namespace tw::ui::browser {
namespace {

constexpr std::array<const char*, 2> side_names{"Before", "After"};
constexpr float playhead_period = 1.0F / 30;

/// "1.250" or "12:05.3", as suits a sound of this length.
std::string time_text(double seconds, double length) {
    if (length < 60) return std::format("{:.3f}", seconds);
    const auto tenths = static_cast<long>(seconds * 10 + 1e-6);
    return std::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
}

double pointed_part(const ImRect& area) {
    return std::clamp((ImGui::GetIO().MousePos.x - area.Min.x) / area.GetWidth(), 0.0F, 1.0F);
}

/// Words on a ground of their own, so that they can be read over a waveform.
void draw_label(ImVec2 corner, std::string_view words, ImU32 colour) {
    const ImVec2 min = corner + ImVec2(em(0.3F), em(0.3F));
    ImGui::GetWindowDrawList()->AddRectFilled(min, min + ImVec2(text_width(words) + em(0.6F), em(1.3F)),
                                              palette().raised, em(0.25F));
    draw_text(min + ImVec2(em(0.3F), em(0.15F)), text_width(words), words, colour);
}

}  // namespace

void SoundView::draw(const SoundPreview& subject, const SoundPreview* before, ImVec2 size, bool take_focus) {
    const std::array both{before, &subject};
    const Sounds sounds = Sounds(both).last(before != nullptr ? 2 : 1);
    take(sounds);

    const float bottom = ImGui::GetCursorScreenPos().y + size.y;
    ImGui::BeginGroup();
    draw_controls(size.x);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImRect area(corner, ImMax(ImVec2(corner.x + size.x, bottom), corner + ImVec2(1, em())));
    ImGui::Dummy(area.GetSize());
    const Surface surface("Sound", area.Min, area.GetSize(), take_focus);
    steer(surface, area);
    send();
    draw_sounds(sounds, area);
    draw_playhead(surface, area);
    ImGui::EndGroup();
    if (!player_->status().is_settled) request_redraw(playhead_period);
}

void SoundView::end_frame() {
    if (std::exchange(is_drawn_, false) || playlist_.sounds.empty()) return;
    aligning_.cancel();
    rewind();
    playlist_.sounds.clear();
    send();
}

/// Other files start afresh, while a new version of the same file goes on in place.
void SoundView::take(Sounds sounds) {
    is_drawn_ = true;
    if (!player_) player_ = previews_.make_player();
    std::vector<PlayedSound> sources;
    for (const SoundPreview* sound : sounds) sources.push_back(sound->source);
    const auto has_same = [&](auto part) { return std::ranges::equal(sources, playlist_.sounds, {}, part, part); };
    if (!has_same(&PlayedSound::file)) {
        rewind();
        playlist_.heard = sounds.size() - 1;
        offset_ = 0;
    }
    if (!has_same(&PlayedSound::file) || !has_same(&PlayedSound::stamp)) {
        aligning_.cancel();
        // It may read all of a long sound, which must not hold up the worker that is kept for previews.
        const Priority priority = sounds.front()->measured < 1 ? Priority::normal : Priority::high;
        if (sounds.size() == 2)
            aligning_.start("Line up two sounds", align(sources[0].file, sources[1].file), priority);
    }

    sources.front().start = std::max(0.0, -offset_);
    sources.back().start = std::max(0.0, offset_);
    playlist_.seconds =
        std::max(sources.front().start + sounds.front()->seconds, sources.back().start + sounds.back()->seconds);
    playlist_.sounds = std::move(sources);
    send();
}

Task<> SoundView::align(fs::path before, fs::path after) {
    try {
        offset_ = co_await previews_.find_sound_offset(std::move(before), std::move(after));
    } catch (const FileError&) {
        // The file's own preview gives the cause.
        offset_ = 0;
    }
}

void SoundView::rewind() {
    player_->set_playing(false);
    player_->seek(0);
}

void SoundView::send() {
    if (playlist_ != sent_) player_->set(sent_ = playlist_);
}

void SoundView::toggle_playing() {
    const PlayerStatus status = player_->status();
    if (!status.is_playing && status.seconds >= playlist_.seconds) player_->seek(0);
    player_->set_playing(!status.is_playing);
}

void SoundView::draw_controls(float width) {
    const PlayerStatus status = player_->status();
    const float right = ImGui::GetCursorScreenPos().x + width;
    if (icon_button(status.is_playing ? Icon::pause : Icon::play, status.is_playing ? "Pause" : "Play")) {
        toggle_playing();
    }
    ImGui::SameLine();
    if (chip("Loop", playlist_.is_looping)) playlist_.is_looping = !playlist_.is_looping;
    tooltip("Repeat its loop, or else all of it (L)");
    for (std::size_t side = 0; side < 2 && playlist_.sounds.size() == 2; ++side) {
        ImGui::SameLine(0, side == 0 ? em() : -1);
        if (chip(side_names[side], playlist_.heard == side)) {
            playlist_.heard = side;
        }
        tooltip("Hear this one, from the same place (Up, Down)");
    }

    const double length = playlist_.seconds;
    const std::string time = std::format("{} / {}{}", time_text(std::clamp(status.seconds, 0.0, length), length),
                                         time_text(length, length), length < 60 ? " s" : "");
    const ImVec2 corner(ImGui::GetItemRectMax().x + em(0.6F),
                        ImGui::GetItemRectMin().y + ImGui::GetStyle().FramePadding.y);
    draw_text(corner, right - corner.x, aligning_.is_busy() ? time + "   Lining up…" : time, palette().muted);
    if (status.problem.empty()) return;
    const ImVec2 below = ImGui::GetCursorScreenPos();
    ImGui::Dummy({width, em()});
    if (draw_text(below, width, status.problem, palette().warning)) tooltip(status.problem);
}

void SoundView::steer(const Surface& surface, const ImRect& area) {
    const ImGuiIO& io = ImGui::GetIO();
    const double length = playlist_.seconds;
    const std::size_t last = playlist_.sounds.size() - 1;
    const bool clicked = surface.clicked(ImGuiMouseButton_Left);
    if (clicked) playlist_.heard = io.MousePos.y < area.GetCenter().y ? 0 : last;
    if (clicked || (surface.is_held() && io.MouseDown[ImGuiMouseButton_Left] && io.MouseDelta.x != 0)) {
        player_->seek(pointed_part(area) * length);
    }
    if (io.KeyCtrl || io.KeyAlt) return;

    const double step = std::min(5.0, length / 10) / (io.KeyShift ? 10 : 1);
    const std::pair<ImGuiKey, double> moves[] = {
        {ImGuiKey_LeftArrow, -step}, {ImGuiKey_RightArrow, step}, {ImGuiKey_Home, -length}, {ImGuiKey_End, length}};
    for (const auto& [key, move] : moves) {
        if (surface.pressed(key)) player_->seek(std::clamp(player_->status().seconds + move, 0.0, length));
    }
    const auto tapped = [&](ImGuiKey key) { return surface.pressed(key) && ImGui::GetKeyData(key)->DownDuration == 0; };
    if (tapped(ImGuiKey_Space)) toggle_playing();
    if (tapped(ImGuiKey_L)) playlist_.is_looping = !playlist_.is_looping;
    if (last > 0 && surface.pressed(ImGuiKey_UpArrow)) playlist_.heard = 0;
    if (last > 0 && surface.pressed(ImGuiKey_DownArrow)) playlist_.heard = last;
}

void SoundView::draw_sounds(Sounds sounds, const ImRect& area) const {
    if (sounds.size() == 1) return draw_waveform(*sounds.front(), area, true, playlist_.is_looping);
    const float height = std::floor((area.GetHeight() - em(0.3F)) / 2);
    const auto x_of = [&](double seconds) {
        return std::round(area.Min.x + area.GetWidth() * static_cast<float>(seconds / playlist_.seconds));
    };
    for (std::size_t side = 0; side < 2; ++side) {
        const Group group(side_names[side]);
        const double start = playlist_.sounds[side].start;
        const float top = side == 0 ? area.Min.y : area.Max.y - height;
        const ImRect lane(x_of(start), top, std::max(x_of(start) + 1, x_of(start + sounds[side]->seconds)),
                          top + height);
        const bool is_heard = side == playlist_.heard;
        draw_waveform(*sounds[side], lane, is_heard, playlist_.is_looping);
        draw_label({area.Min.x, top}, side_names[side], is_heard ? palette().text : palette().muted);
    }
}

void SoundView::draw_playhead(const Surface& surface, const ImRect& area) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const double length = playlist_.seconds;
    const auto line_at = [&](double part, float width) {
        const float x = area.Min.x + std::round(static_cast<float>(part) * (area.GetWidth() - width));
        return ImRect(x, area.Min.y, x + width, area.Max.y);
    };
    if (surface.is_hovered()) {
        const ImRect pointer = line_at(pointed_part(area), 1);
        list.AddRectFilled(pointer.Min, pointer.Max, palette().muted);
        const std::string time = time_text(pointed_part(area) * length, length);
        draw_label({std::min(pointer.Max.x, area.Max.x - text_width(time) - em(1.2F)), area.Max.y - em(1.9F)}, time, 0);
    }
    const ImRect playhead = line_at(std::clamp(player_->status().seconds / length, 0.0, 1.0), em(0.125F));
    list.AddRectFilled(playhead.Min, playhead.Max, palette().text);
    mark("Playhead", playhead.Min, playhead.Max);
    if (surface.shows_cursor()) list.AddRect(area.Min, area.Max, palette().accent);
}

}  // namespace tw::ui::browser
