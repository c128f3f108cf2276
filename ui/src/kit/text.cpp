#include <algorithm>
#include <cfloat>
#include <cmath>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

ImU32 ink(ImU32 colour) { return colour != 0 ? ImGui::GetColorU32(colour) : ImGui::GetColorU32(ImGuiCol_Text); }

// Dear ImGui takes a null end for "up to the terminator", and an empty view may be null.
std::string_view non_null(std::string_view words) { return words.empty() ? "" : words; }

/// The start of `words` that fits on one line of `width` pixels, and how wide it is.
std::pair<std::string_view, float> fitting(std::string_view words, float width) {
    const std::string_view line = non_null(words.substr(0, words.find('\n')));
    const char* end = line.data();
    const ImVec2 size = ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), std::max(width, 0.0F), 0, line.data(),
                                                        line.data() + line.size(), &end);
    return {line.substr(0, end - line.data()), size.x};
}

/// The end of `line` that fits in `width` pixels.
std::string_view ending(std::string_view line, float width) {
    const std::size_t surplus = fitting(line, text_width(line) - width).first.size();
    if (surplus == line.size()) return "";
    unsigned straddling = 0;
    return line.substr(surplus + ImTextCharFromUtf8(&straddling, &line[surplus], line.data() + line.size()));
}

bool is_path(std::string_view line) {
    return line.find('/') < line.find(' ') && line.find(": ") == line.npos && line.find('\n') == line.npos;
}

/// The " (2)" that tells a name from another, or else nothing.
std::string_view numbering_of(std::string_view line) {
    const std::size_t start = line.rfind(" (");
    const bool has_one =
        start != line.npos && line.ends_with(')') && line.find_first_not_of("0123456789", start + 2) == line.size() - 1;
    return has_one ? line.substr(start) : "";
}

void centred(std::string_view words, float wrap, ImU32 colour) {
    const float middle = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x / 2;
    const ImVec2 top = ImGui::GetCursorScreenPos();
    const char* const end = words.data() + words.size();
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.15F));
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    for (const char* line = words.data(); line < end;) {
        const char* stop = std::max(ImGui::GetFont()->CalcWordWrapPosition(em(), line, end, wrap), line + 1);
        ImGui::SetCursorPosX(std::round(middle - text_width({line, stop}) / 2));
        ImGui::TextUnformatted(line, stop);
        line = std::find_if(stop, end, [](char letter) { return letter != ' '; });
    }
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    mark(words, top, ImGui::GetItemRectMax());
    ImGui::Spacing();
}

}  // namespace

float text_width(std::string_view line) { return std::ceil(fitting(line, FLT_MAX).second); }

bool draw_text(ImVec2 position, float width, std::string_view line, ImU32 colour) {
    constexpr std::string_view ellipsis = "…";
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto paint = [&](float x, std::string_view part) {
        list.AddText({position.x + x, position.y}, ink(colour), part.data(), part.data() + part.size());
    };
    auto [shown, shown_width] = fitting(line, width + 1);
    const bool cut = shown.size() < line.size();
    if (cut && is_path(line)) {
        shown = ending(line, width - text_width(ellipsis));
        paint(0, ellipsis);
        paint(text_width(ellipsis), shown);
        mark(line, position, position + ImVec2(width, em()));
        return true;
    }
    if (cut) {
        const std::string end = std::string(ellipsis).append(numbering_of(line));
        std::tie(shown, shown_width) = fitting(line, width - text_width(end));
        if (!shown.empty()) paint(shown_width, end);
    }
    paint(0, shown);
    mark(line, position, position + ImVec2(shown_width, em()));
    return cut;
}

void text(std::string_view line, ImU32 colour) {
    const ImGuiWindow& window = *ImGui::GetCurrentWindow();
    if (window.SkipItems) return;
    const bool grows = (window.Flags & ImGuiWindowFlags_AlwaysAutoResize) != 0 &&
                       (window.Flags & (ImGuiWindowFlags_Modal | ImGuiWindowFlags_ChildWindow)) == 0;
    const float room = grows ? em(40) : std::max(ImGui::GetContentRegionAvail().x, 1.0F);
    const ImVec2 position = window.DC.CursorPos + ImVec2(0, window.DC.CurrLineTextBaseOffset);
    const ImVec2 size(std::min(text_width(line) + (line.find('\n') == line.npos ? 0 : em()), room), em());
    ImGui::ItemSize(size, 0);
    if (!ImGui::ItemAdd(ImRect(position, position + size), 0)) return;
    if (draw_text(position, size.x, line, colour)) tooltip(line);
}

void muted(std::string_view line) { text(line, palette().muted); }

void heading(std::string_view line, float size) {
    ImGui::PushFont(Context::current().bold_font(), std::round(ImGui::GetStyle().FontSizeBase * size));
    text(line);
    ImGui::PopFont();
}

void section(std::string_view title) {
    ImGui::Spacing();
    ImGui::Separator();
    heading(title);
}

void paragraph(std::string_view words, ImU32 colour) {
    words = non_null(words);
    ImGui::PushStyleColor(ImGuiCol_Text, colour != 0 ? colour : palette().text);
    ImGui::PushTextWrapPos(0);
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
    mark(words);
}

void fact(std::string_view name, std::string_view value, ImU32 colour) {
    const float value_x = ImGui::GetCursorPosX() + std::max(em(6), text_width(name) + em(0.5F));
    muted(name);
    ImGui::SameLine();
    ImGui::SetCursorPosX(value_x);
    paragraph(value, colour);
}

void empty_state(std::string_view title, std::string_view hint, float room) {
    hint = non_null(hint);
    const ImVec2 space = ImGui::GetContentRegionAvail();
    const float wrap = std::clamp(space.x - em(2), em(4), em(26));
    const float hint_height = ImGui::CalcTextSize(hint.data(), hint.data() + hint.size(), false, wrap).y;
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + std::floor(std::max(0.0F, space.y - em(3) - hint_height - room) / 2));
    ImGui::PushFont(Context::current().bold_font(), 0);
    centred(title, wrap, palette().text);
    ImGui::PopFont();
    centred(hint, wrap, palette().muted);
}

void tooltip(std::string_view words) {
    if (words.empty() || ImGui::IsItemActive()) return;
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip) || !ImGui::BeginTooltip()) return;
    ImGui::PushFont(Context::current().regular_font(), ImGui::GetStyle().FontSizeBase);
    ImGui::PushStyleColor(ImGuiCol_Text, palette().text);
    ImGui::PushTextWrapPos(em(28));
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    mark("Tooltip: " + std::string(words));
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
    ImGui::PopFont();
    ImGui::EndTooltip();
}

std::string as_label(std::string_view words) {
    constexpr std::string_view zero_width_space = "\u200b";
    std::string label;
    for (const char letter : words) {
        label += letter == '\n' ? ' ' : letter;
        if (letter == '#') label += zero_width_space;
    }
    return label;
}

}  // namespace tw::ui
