#include "waveform.hpp"

#include <algorithm>
#include <cmath>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui::browser {
namespace {

constexpr std::size_t most_lanes = 8;

void draw_channel(const std::vector<SoundPeak>& peaks, const ImRect& lane, double measured, ImU32 colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto width = static_cast<std::size_t>(lane.GetWidth() * measured);
    const auto y_of = [&](float sample) {
        return std::floor(lane.GetCenter().y - std::clamp(sample, -1.0F, 1.0F) * (lane.GetHeight() / 2 - 2));
    };
    list.AddRectFilled({lane.Min.x, y_of(0)}, {lane.Max.x, y_of(0) + 1}, palette().border);
    for (std::size_t x = 0; x < width && !peaks.empty(); ++x) {
        const std::size_t first = x * peaks.size() / width;
        SoundPeak peak = peaks[first];
        for (std::size_t index = first + 1; index < (x + 1) * peaks.size() / width; ++index) {
            peak = {std::min(peak.low, peaks[index].low), std::max(peak.high, peaks[index].high)};
        }
        list.AddRectFilled({lane.Min.x + x, y_of(peak.high)}, {lane.Min.x + x + 1, y_of(peak.low) + 1}, colour);
    }
}

}  // namespace

void draw_waveform(const SoundPreview& sound, const ImRect& area, bool is_heard, bool is_looping) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(area.Min, area.Max, palette().well);
    mark("Waveform", area.Min, area.Max);
    const auto x_of = [&](double seconds) {
        return std::round(area.Min.x + area.GetWidth() * static_cast<float>(seconds / sound.seconds));
    };
    ImRect loop;
    if (sound.loop) {
        loop = {x_of(sound.loop->start), area.Min.y, x_of(sound.loop->end), area.Max.y};
        loop.Max.x = std::max(loop.Max.x, loop.Min.x + 1);
        list.AddRectFilled(loop.Min, loop.Max, mix(palette().well, palette().success, is_looping ? 0.22F : 0.1F));
        mark("Looped part", loop.Min, loop.Max);
    }

    const std::size_t lanes = std::min(sound.waveform.size(), most_lanes);
    const ImU32 colour = is_heard ? palette().accent : mix(palette().well, palette().muted, 0.6F);
    for (std::size_t channel = 0; channel < lanes; ++channel) {
        const ImVec2 lane(area.GetWidth(), area.GetHeight() / lanes);
        const ImVec2 min = area.Min + ImVec2(0, lane.y * channel);
        draw_channel(sound.waveform[channel], {min, min + lane}, sound.measured, colour);
    }
    if (!sound.loop) return;
    list.AddRectFilled(loop.Min, {loop.Max.x, loop.Min.y + em(0.2F)}, palette().success);
    for (const float x : {loop.Min.x, loop.Max.x - 1}) {
        list.AddRectFilled({x, loop.Min.y}, {x + 1, loop.Max.y}, palette().success);
    }
}

}  // namespace tw::ui::browser
