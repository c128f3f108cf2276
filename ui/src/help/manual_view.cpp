#include "help/manual_view.hpp"

#include <algorithm>
#include <cmath>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

using Kind = ManualBlock::Kind;

/// Longer lines are hard to read.
float page_width() { return std::clamp(ImGui::GetContentRegionAvail().x, 1.0F, em(52)); }

/// Paints as much of a span as stands on one line. Returns whether it is a link that was clicked.
bool draw_piece(const TextSpan& span, std::string_view piece, ImRect box) {
    if (!ImGui::IsRectVisible(box.Min, box.Max)) return false;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 margin(em(0.125F), 0);
    if (span.is_code) list.AddRectFilled(box.Min - margin, box.Max + margin, palette().hover, em(0.2F));
    list.AddText(box.Min, span.link.empty() ? palette().text : palette().accent, piece.data(),
                 piece.data() + piece.size());
    if (span.link.empty()) return false;
    mark(span.text, box.Min, box.Max);
    if (!ImGui::IsWindowHovered() || !ImGui::IsMouseHoveringRect(box.Min, box.Max)) return false;
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    list.AddLine(box.GetBL(), box.Max, palette().accent);
    return ImGui::IsMouseClicked(ImGuiMouseButton_Left);
}

/// Wraps the text at `width`, and sets `clicked` if one of its links is.
void draw_rich_text(const RichText& text, float width, std::string& clicked, bool is_bold = false) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImVec2 pen;
    const auto start_line = [&](std::string_view& rest) {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        pen = {0, pen.y + em(1.25F)};
    };
    for (const TextSpan& span : text) {
        ImGui::PushFont(span.is_bold || is_bold ? Context::current().bold_font() : nullptr, 0);
        for (std::string_view rest = span.text; !rest.empty();) {
            const float word = text_width(rest.substr(0, rest.find(' ', 1)));
            // Punctuation stays with the span before it.
            const bool clings = rest.size() == span.text.size() && std::string_view(",.;:)").find(rest[0]) != rest.npos;
            if (pen.x > 0 && pen.x + word > width && !clings) {
                start_line(rest);
                continue;
            }
            const char* stop = ImGui::GetFont()->CalcWordWrapPosition(
                em(), rest.data(), rest.data() + rest.size(), std::max(width - pen.x, pen.x > 0 ? word + 1 : em()));
            const std::string_view piece = rest.substr(0, std::max<std::size_t>(stop - rest.data(), 1));
            const ImVec2 size(text_width(piece), em());
            if (draw_piece(span, piece, {corner + pen, corner + pen + size})) clicked = span.link;
            pen.x += size.x;
            rest.remove_prefix(piece.size());
            if (!rest.empty()) start_line(rest);
        }
        ImGui::PopFont();
    }
    ImGui::Dummy({width, pen.y + em(1.125F)});
    if (ImGui::IsItemVisible()) mark(plain_text(text));
}

void draw_table(const ManualBlock& table, std::string& clicked) {
    const std::size_t columns = table.rows.front().size();
    constexpr ImGuiTableFlags flags =
        ImGuiTableFlags_BordersH | ImGuiTableFlags_NoSavedSettings | ImGuiTableFlags_PadOuterX;
    if (!ImGui::BeginTable("Table", static_cast<int>(columns), flags, {page_width(), 0})) return;
    for (std::size_t column = 0; column < columns; ++column) {
        std::size_t longest = 4;
        for (const auto& row : table.rows) longest = std::max(longest, plain_text(row[column]).size());
        ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch, std::sqrt(static_cast<float>(longest)));
    }
    for (const auto& row : table.rows) {
        for (const RichText& cell : row) {
            if (!ImGui::TableNextColumn()) continue;
            draw_rich_text(cell, ImGui::GetContentRegionAvail().x, clicked, &row == table.rows.data());
        }
    }
    ImGui::EndTable();
}

void draw_code(const std::string& code) {
    ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().well);
    constexpr ImGuiChildFlags flags = ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened;
    const ImVec2 size(page_width(),
                      ImGui::CalcTextSize(code.c_str(), nullptr, false, page_width() - em(1.25F)).y + em());
    if (ImGui::BeginChild("Code", size, flags, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse)) {
        paragraph(code);
        if (ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
            ImGui::SetCursorPos({size.x - button_width("Copy") - em(0.25F), em(0.25F)});
            if (button("Copy")) ImGui::SetClipboardText(code.c_str());
        }
    }
    ImGui::EndChild();
    ImGui::PopStyleColor();
}

}  // namespace

std::string draw_manual_block(const ManualBlock& block) {
    std::string clicked;
    switch (block.kind) {
        case Kind::heading:
            if (block.level > 1) ImGui::Dummy({0, em(0.25F)});
            heading(plain_text(block.text), block.level == 1 ? 1.5F : block.level == 2 ? 1.25F : 1);
            break;
        case Kind::paragraph:
            draw_rich_text(block.text, page_width(), clicked);
            break;
        case Kind::item: {
            const float width = std::max(page_width() - em(1.5F), 1.0F);
            draw_text(ImGui::GetCursorScreenPos() + ImVec2(em(0.25F), 0), em(1.25F), block.name, palette().muted);
            ImGui::Indent(em(1.5F));
            draw_rich_text(block.text, width, clicked);
            ImGui::Unindent(em(1.5F));
            break;
        }
        case Kind::code:
            draw_code(block.text.front().text);
            break;
        case Kind::table:
            draw_table(block, clicked);
            break;
    }
    return clicked;
}

}  // namespace tw::ui
