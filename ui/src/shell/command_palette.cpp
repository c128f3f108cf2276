#include "shell/command_palette.hpp"

#include <algorithm>
#include <ranges>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

namespace tw::ui {
namespace {

constexpr std::size_t most_files = 30;

std::string place_of(const MenuEntry& entry) {
    std::string place;
    for (const std::string& menu : entry.menu) place += (place.empty() ? "" : " › ") + menu;
    return place;
}

bool holds_every_word(std::string_view text, std::string_view words) {
    return std::ranges::all_of(std::views::split(words, ' '), [&](const auto& word) {
        return text.find(std::string_view(word.begin(), word.end())) != std::string_view::npos;
    });
}

}  // namespace

std::vector<MenuEntry> CommandPalette::matches(std::span<const MenuEntry> entries) const {
    const std::string words = fold_case(query_);
    std::vector<MenuEntry> found;
    for (const MenuEntry& entry : entries) {
        if (entry.enabled && holds_every_word(fold_case(place_of(entry) + " " + entry.label), words)) {
            found.push_back(entry);
        }
    }
    std::ranges::stable_sort(found, std::greater(), [&](const MenuEntry& entry) {
        return std::pair(fold_case(entry.label).starts_with(words), entry.menu.front() == "Tools");
    });
    if (query_.empty()) return found;
    for (const FoundFile& file : assets_.find_files(query_) | std::views::take(most_files)) {
        const std::filesystem::path path = file.path;
        std::string place = path.parent_path().string();
        if (file.is_output) place += place.empty() ? "output" : "  ·  output";
        found.push_back({.menu = {std::move(place)}, .label = path.filename().string(), .run = [this, path] {
                             workspace_.navigation.reveal(workspace_.paths.project() / path);
                         }});
    }
    return found;
}

std::function<void()> CommandPalette::draw(std::span<const MenuEntry> entries) {
    if (std::exchange(opening_, false)) {
        ImGui::OpenPopup("Palette");
        query_.clear();
        current_ = 0;
    }
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x / 2, em(2.5F)}, ImGuiCond_Always, {0.5F, 0});
    ImGui::SetNextWindowSize({std::min(em(36), display.x - em(2)), 0});
    if (!ImGui::BeginPopup("Palette", ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNavInputs)) return {};

    std::function<void()> chosen;
    {
        const Group group("Palette");
        if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown() && !ImGui::IsAnyItemHovered())
            ImGui::SetKeyboardFocusHere();
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        const bool typed = input("Query", query_, "Find a tool, a step, a command or a file");
        const std::vector<MenuEntry> found = matches(entries);
        const std::size_t count = std::max<std::size_t>(found.size(), 1);
        const bool down = ImGui::IsKeyPressed(ImGuiKey_DownArrow);
        const bool up = ImGui::IsKeyPressed(ImGuiKey_UpArrow);
        current_ = typed ? 0 : (std::min(current_, count - 1) + (down ? 1 : up ? count - 1 : 0)) % count;

        const MenuEntry* entry = draw_matches(found, typed || up || down);
        const bool entered =
            ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
        if (entered && !found.empty() && !ImGui::IsWindowAppearing()) entry = &found[current_];
        if (entry != nullptr) chosen = entry->run;
        if (chosen || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return chosen;
}

const MenuEntry* CommandPalette::draw_matches(std::span<const MenuEntry> found, bool moved) {
    if (found.empty()) {
        muted("Nothing matches");
        return nullptr;
    }
    const MenuEntry* clicked = nullptr;
    const float most_height = std::min(em(18), ImGui::GetIO().DisplaySize.y - em(7));
    const float height = static_cast<float>(found.size()) * ImGui::GetTextLineHeightWithSpacing() + em(0.25F);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(em(0.5F), em(0.25F)));
    const bool visible = ImGui::BeginChild("Matches", {0, std::min(height, most_height)},
                                           ImGuiChildFlags_AlwaysUseWindowPadding, ImGuiWindowFlags_NoNav);
    ImGui::PopStyleVar();
    for (std::size_t index = 0; visible && index < found.size(); ++index) {
        const MenuEntry& entry = found[index];
        const Group group("Match", index);
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const float width = ImGui::GetContentRegionAvail().x;
        if (selectable(entry.label, index == current_)) clicked = &entry;
        if (moved && index == current_) ImGui::ScrollToItem();
        const std::string keys = entry.shortcut != 0 ? ImGui::GetKeyChordName(entry.shortcut) : "";
        const float after_label = text_width(entry.label) + em(0.75F);
        draw_text(corner + ImVec2(after_label, 0), width - after_label - text_width(keys) - em(), place_of(entry),
                  palette().muted);
        draw_text(corner + ImVec2(width - text_width(keys), 0), width, keys, palette().muted);
    }
    ImGui::EndChild();
    return clicked;
}

}  // namespace tw::ui
