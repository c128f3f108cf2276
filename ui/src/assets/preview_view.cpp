#include "preview_view.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

namespace tw::ui::browser {
namespace {

void draw_channel(const std::vector<SoundPeak>& peaks, const ImRect& lane) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto width = static_cast<std::size_t>(lane.GetWidth());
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
        list.AddRectFilled({lane.Min.x + x, y_of(peak.high)}, {lane.Min.x + x + 1, y_of(peak.low) + 1},
                           palette().accent);
    }
}

void draw_waveform(const Preview& sound, ImVec2 size) {
    constexpr std::size_t most_lanes = 8;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::Dummy(size);
    mark("Waveform");
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, palette().well);
    const std::size_t lanes = std::min(sound.waveform.size(), most_lanes);
    const ImVec2 lane(size.x, size.y / lanes);
    for (std::size_t channel = 0; channel < lanes; ++channel) {
        const ImVec2 min = corner + ImVec2(0, lane.y * channel);
        draw_channel(sound.waveform[channel], {min, min + lane});
    }
    if (!ImGui::IsItemHovered()) return;
    const float x = std::floor(ImGui::GetIO().MousePos.x);
    ImGui::GetWindowDrawList()->AddRectFilled({x, corner.y}, {x + 1, corner.y + size.y}, palette().muted);
    draw_text(corner + ImVec2(em(0.3F), em(0.2F)), size.x,
              std::format("{:.3f} s", sound.seconds * (x - corner.x) / size.x));
}

void draw_facts(const Preview& preview) {
    ImGui::BeginChild("Facts");
    for (const std::string& warning : preview.warnings) paragraph(warning, palette().warning);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.2F));
    fact("File", (preview.format.empty() ? "" : preview.format + ", ") + size_text(preview.file_size));
    for (const Fact& each : preview.facts) fact(each.name, each.value);
    ImGui::PopStyleVar();
    if (preview.facts.empty()) empty_state("No preview", "Images, sounds and models have one.");
    ImGui::EndChild();
}

/// Returns whether there is a preview to draw. If not, it has said why.
bool is_ready(const Shown& file) {
    if (file.is_pending()) empty_state("Loading…", "");
    if (!file.error.empty()) empty_state("Can't show this file", file.name + ": " + file.error);
    return file.preview != nullptr;
}

void draw_content(const SharedPreview& preview, Canvas& canvas, ImVec2 size, bool take_focus) {
    if (preview->mips.empty()) return draw_waveform(*preview, ImMax(size, {1, 1}));
    canvas.draw(preview, nullptr, size, take_focus);
}

std::string summary_of(const Preview& preview) {
    const PixelSize size = preview.mips.front()->size(0);
    return std::format("{} × {}, {}", size.width, size.height, preview.format);
}

std::string change_text(std::uint64_t before, std::uint64_t after) {
    if (before == 0 || before == after) return "";
    const double ratio = static_cast<double>(after) / static_cast<double>(before);
    if (ratio >= 2) return std::format(" ({:.1f}×)", ratio);
    const double percent = std::abs(ratio - 1) * 100;
    return std::format(" ({}{:.{}f}%)", ratio < 1 ? "−" : "+", percent, percent < 1 || percent > 99 ? 1 : 0);
}

void draw_captions(const Preview& before, const Preview& after) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const auto draw_line = [&](float y, const std::string& left, const std::string& right, ImU32 colour) {
        const float right_width = std::min(text_width(right), std::max(width / 2, width - text_width(left) - em()));
        draw_text(corner + ImVec2(0, y), width - right_width - em(0.5F), left, colour);
        draw_text(corner + ImVec2(width - right_width, y), right_width, right, colour);
    };
    draw_line(0, "Before: " + size_text(before.file_size),
              "After: " + size_text(after.file_size) + change_text(before.file_size, after.file_size), 0);
    draw_line(em(1.15F), summary_of(before), summary_of(after), palette().muted);
    ImGui::Dummy({width, em(2.15F)});
}

void draw_side(const char* side, const Shown& file, Canvas& canvas, float width, bool take_focus) {
    const Group group(side);
    ImGui::BeginChild(side, {width, 0}, ImGuiChildFlags_NavFlattened);
    heading(side);
    ImGui::SameLine();
    muted(file.name);
    draw_preview(file, canvas, take_focus);
    ImGui::EndChild();
}

}  // namespace

void draw_preview(const Shown& file, Canvas& canvas, bool take_focus) {
    if (!is_ready(file)) return;
    const Preview& preview = *file.preview;
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const bool is_picture = !preview.mips.empty();
    if (!is_picture && preview.waveform.empty()) return draw_facts(preview);

    if (room.x > em(20) && room.x > 1.3F * room.y) {
        draw_content(file.preview, canvas, {std::max(room.x - em(15), em(8)), room.y}, take_focus);
        ImGui::SameLine(0, em(0.75F));
    } else if (room.y < em(9) && is_picture) {
        return draw_content(file.preview, canvas, room, take_focus);
    } else {
        const float facts = (em() + em(0.2F)) * (preview.facts.size() + 1) + ImGui::GetStyle().ItemSpacing.y;
        const float most = is_picture ? room.x : em(9);
        const float height = std::min(most, std::max(room.y - facts, room.y * (is_picture ? 0.6F : 0.3F)));
        draw_content(file.preview, canvas, {room.x, std::floor(height)}, take_focus);
    }
    draw_facts(preview);
}

void draw_comparison(const Shown& before, const Shown& after, Canvas& canvas, bool take_focus) {
    if (before.is_pending() || after.is_pending()) return empty_state("Loading…", "");
    if (!before.has_picture() || !after.has_picture()) {
        draw_side("Before", before, canvas, std::floor(ImGui::GetContentRegionAvail().x / 2 - em(0.5F)), take_focus);
        ImGui::SameLine(0, em());
        draw_side("After", after, canvas, 0, take_focus);
        return;
    }

    const ImVec2 captions(0, em(2.15F) + ImGui::GetStyle().ItemSpacing.y);
    canvas.draw(after.preview, before.preview, ImGui::GetContentRegionAvail() - captions, take_focus);
    draw_captions(*before.preview, *after.preview);
}

}  // namespace tw::ui::browser
