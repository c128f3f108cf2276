#include "preview_view.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "text_view.hpp"

namespace tw::ui::browser {
namespace {

void draw_facts(const Preview& preview) {
    ImGui::BeginChild("Facts");
    for (const std::string& warning : preview.warnings) paragraph(warning, palette().warning);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.2F));
    fact("File", (preview.format.empty() ? "" : preview.format + ", ") + size_text(preview.file_size));
    for (const Fact& each : preview.facts) fact(each.name, each.value);
    ImGui::PopStyleVar();
    if (preview.facts.empty()) empty_state("No preview", "Images, sounds, models and text have one.");
    ImGui::EndChild();
}

/// Returns whether there is a preview to draw. If not, it has said why.
bool is_ready(const Shown& file) {
    if (file.is_pending()) empty_state("Loading…", "");
    if (!file.error.empty()) empty_state("Can't show this file", file.name + ": " + file.error);
    return file.preview != nullptr;
}

bool has_content(const Preview& preview) { return !preview.mips.empty() || preview.sound || preview.model; }

void draw_content(const SharedPreview& preview, Views& views, ImVec2 size, bool take_focus) {
    if (preview->sound) return views.sound.draw(*preview->sound, nullptr, size, take_focus);
    if (preview->model) return views.model.draw(preview, nullptr, size, take_focus);
    views.canvas.draw(preview, nullptr, size, take_focus);
}

float facts_height(const Preview& preview) {
    return (em() + em(0.2F)) * (preview.facts.size() + preview.warnings.size() + 1) + ImGui::GetStyle().ItemSpacing.y;
}

std::string levels_of(const Preview& sound) {
    std::string levels;
    for (const Fact& each : sound.facts) {
        if (each.name == "Loudness" || each.name == "True peak") levels += (levels.empty() ? "" : ", ") + each.value;
    }
    return levels;
}

std::string summary_of(const Preview& preview) {
    if (preview.sound) return levels_of(preview);
    if (preview.model) return std::format("{}, {}", counted(preview.model->triangles, "triangle"), preview.format);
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
    // Cooking is done to save GPU memory, and mostly makes a larger file.
    const bool is_cooked = after.is_cooked;
    const std::uint64_t from = is_cooked ? before.gpu_bytes : before.file_size;
    const std::uint64_t to = is_cooked ? after.gpu_bytes : after.file_size;
    draw_line(0, (is_cooked ? "GPU before: " : "Before: ") + size_text(from),
              "After: " + size_text(to) + change_text(from, to), 0);
    const auto details_of = [&](const Preview& preview) {
        const bool has_room = is_cooked && width > em(36);
        return summary_of(preview) + (has_room ? ", " + size_text(preview.file_size) + " on disk" : "");
    };
    draw_line(em(1.15F), details_of(before), details_of(after), palette().muted);
    ImGui::Dummy({width, em(2.15F)});
}

/// Gives each file half of the width, under its name.
template <class Draw>
void draw_sides(const Shown& before, const Shown& after, Draw draw) {
    const auto draw_side = [&](const char* side, const Shown& file, float width) {
        const Group group(side);
        ImGui::BeginChild(side, {width, 0}, ImGuiChildFlags_NavFlattened);
        heading(side);
        ImGui::SameLine();
        muted(file.name);
        draw(file);
        ImGui::EndChild();
    };
    draw_side("Before", before, std::floor(ImGui::GetContentRegionAvail().x / 2 - em(0.5F)));
    ImGui::SameLine(0, em());
    draw_side("After", after, 0);
}

float captions_height() { return em(2.15F) + ImGui::GetStyle().ItemSpacing.y; }

template <class View>
void compare_in(View& view, const Shown& before, const Shown& after, bool take_focus) {
    const ImVec2 captions(0, captions_height());
    view.draw(after.preview, before.preview, ImGui::GetContentRegionAvail() - captions, take_focus);
    draw_captions(*before.preview, *after.preview);
}

void compare_sounds(const Shown& before, const Shown& after, SoundView& view, bool take_focus) {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float facts = std::max(facts_height(*before.preview), facts_height(*after.preview)) + em(1.7F);
    const bool has_room = room.y - facts >= em(7);
    const float height = room.y - (has_room ? facts : captions_height());
    view.draw(*after.preview->sound, &*before.preview->sound, {room.x, std::floor(height)}, take_focus);
    if (!has_room) return draw_captions(*before.preview, *after.preview);
    draw_sides(before, after, [](const Shown& file) { draw_facts(*file.preview); });
}

}  // namespace

void draw_preview(const Shown& file, Views& views, bool take_focus) {
    if (!is_ready(file)) return;
    const Preview& preview = *file.preview;
    if (preview.text) return draw_text_view(preview, take_focus);
    if (!has_content(preview)) return draw_facts(preview);

    const ImVec2 room = ImGui::GetContentRegionAvail();
    if (room.x > em(preview.mips.empty() ? 28 : 20) && room.x > 1.3F * room.y) {
        draw_content(file.preview, views, {std::max(room.x - em(15), em(8)), room.y}, take_focus);
        ImGui::SameLine(0, em(0.75F));
    } else if (room.y < em(preview.model ? 14 : 9) && !preview.sound) {
        return draw_content(file.preview, views, room, take_focus);
    } else {
        const float least = preview.sound ? em(5) : room.y * 0.6F;
        const float height = std::min(preview.sound ? em(11) : room.x, std::max(room.y - facts_height(preview), least));
        draw_content(file.preview, views, {room.x, std::floor(height)}, take_focus);
    }
    draw_facts(preview);
}

void draw_comparison(const Shown& before, const Shown& after, Views& views, bool take_focus) {
    if (before.is_pending() || after.is_pending()) return empty_state("Loading…", "");
    if (before.has_picture() && after.has_picture()) return compare_in(views.canvas, before, after, take_focus);
    if (before.has_model() && after.has_model()) return compare_in(views.model, before, after, take_focus);
    if (before.has_sound() && after.has_sound()) return compare_sounds(before, after, views.sound, take_focus);
    draw_sides(before, after, [&](const Shown& file) { draw_preview(file, views, take_focus); });
}

}  // namespace tw::ui::browser
