#include "help/help_panel.hpp"

#include <algorithm>
#include <ranges>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/process.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

#include "help/manual_view.hpp"

namespace tw::ui {
namespace {

using Kind = ManualBlock::Kind;

/// A row of the list of keys.
void draw_key(std::string_view keys, std::string_view action) {
    const Group group(action, ImGui::TableGetRowIndex());
    ImGui::TableNextColumn();
    paragraph(action);
    ImGui::TableNextColumn();
    paragraph(keys, palette().accent);
}

void draw_key_heading(std::string_view title) {
    ImGui::TableNextColumn();
    if (ImGui::TableGetRowIndex() != 0) ImGui::Spacing();
    heading(title);
    ImGui::TableNextColumn();
}

void draw_menu_keys(std::span<const MenuEntry> entries) {
    std::string_view menu;
    for (const MenuEntry& entry : entries) {
        if (entry.shortcut == 0) continue;
        if (std::exchange(menu, entry.menu.front()) != entry.menu.front()) draw_key_heading(menu);
        draw_key(ImGui::GetKeyChordName(entry.shortcut), entry.label);
    }
}

/// The panes' keys are those of the manual's tables whose first column is "To" and whose last is "Keys".
void draw_pane_keys(const ManualPage& page) {
    std::string section;
    for (const ManualBlock& block : page.blocks) {
        if (block.kind == Kind::heading && block.level > 1) section = ": " + plain_text(block.text);
        if (block.kind != Kind::table) continue;
        if (plain_text(block.rows[0].front()) != "To" || plain_text(block.rows[0].back()) != "Keys") continue;
        draw_key_heading(page.title + section);
        for (const auto& row : block.rows | std::views::drop(1)) {
            if (!row.back().empty()) draw_key(plain_text(row.back()), plain_text(row.front()));
        }
    }
}

}  // namespace

void HelpPanel::follow(std::span<const Tab> to_show) {
    for (const Tab tab : to_show) {
        if (tab != Tab::manual && tab != Tab::keys) continue;
        open_.insert(tab);
        is_to_focus_ = true;
        if (!manual_.empty() || !loading_.is_finished()) continue;
        loading_ = workspace_.jobs.chore("Read the manual", "Can't read the manual", [this] { return load(); });
    }
}

Task<> HelpPanel::load() {
    try {
        manual_ = co_await with_work(
            [](Work& work) { return read_manual(companion_file("share/doc/tickwork/docs").parent_path(), work); });
        place_.page = page_named("docs/editor.md").value_or(0);
    } catch (const FileError& error) {
        error_ = error.what();
    }
}

std::vector<Page> HelpPanel::pages() {
    std::vector<Page> pages;
    pages.reserve(open_.size());
    for (const Tab tab : open_) {
        pages.push_back({.tab = tab,
                         .title = tab == Tab::manual ? "Manual" : "Keys",
                         .draw = [this, tab] { tab == Tab::manual ? draw_manual() : draw_keys(); },
                         .close = [this, tab] { open_.erase(tab); }});
    }
    return pages;
}

void HelpPanel::draw_keys() {
    if (std::exchange(is_to_focus_, false)) ImGui::SetWindowFocus();
    if (!ImGui::BeginTable("Keys", 2, ImGuiTableFlags_NoSavedSettings)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, std::min(em(24), ImGui::GetWindowWidth() * 0.55F));
    draw_menu_keys(list_entries_());
    for (const ManualPage& page : manual_) draw_pane_keys(page);
    ImGui::EndTable();
    if (manual_.empty() && !error_.empty()) paragraph("The panes' keys are missing: " + error_, palette().danger);
}

void HelpPanel::draw_manual() {
    if (manual_.empty()) return empty_state(error_.empty() ? "Loading…" : "Can't read the manual", error_);
    draw_toolbar();
    const bool is_searching = !query_.empty();
    if (std::exchange(is_to_focus_, false)) ImGui::SetNextWindowFocus();
    if (ImGui::BeginChild(is_searching ? "Matches" : "Text", {0, 0}, ImGuiChildFlags_AlwaysUseWindowPadding))
        is_searching ? draw_matches() : draw_page();
    ImGui::EndChild();
}

void HelpPanel::draw_toolbar() {
    if (button("Back", Emphasis::normal, !trail_.empty())) {
        go_to(trail_.back());
        trail_.resize(trail_.size() - 2);
    }
    ImGui::SameLine();
    std::vector<std::string> titles(manual_.size());
    std::ranges::transform(manual_, titles.begin(), &ManualPage::title);
    const float width = std::min(em(16), (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2);
    if (std::size_t page = place_.page; combo("Page", page, titles, width)) go_to({page});
    ImGui::SameLine();
    if (search_box("Search the manual", query_, width)) search();
}

void HelpPanel::draw_page() {
    const std::vector<ManualBlock>& blocks = manual_[place_.page].blocks;
    const bool is_scrolling = std::exchange(is_to_scroll_, false);
    std::string clicked;
    ImGui::PushID(static_cast<int>(place_.page));
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const float top = ImGui::GetCursorPosY() - ImGui::GetStyle().WindowPadding.y;
        if (is_scrolling && index == place_.block) ImGui::SetScrollY(top);
        if (!is_scrolling && top <= ImGui::GetScrollY()) place_.block = index;
        ImGui::PushID(static_cast<int>(index));
        clicked += draw_manual_block(blocks[index]);
        ImGui::PopID();
    }
    ImGui::PopID();
    if (!clicked.empty()) follow_link(clicked);
}

void HelpPanel::search() {
    std::vector<std::string> words;
    const std::string query = ascii_lower(query_);
    for (const auto word : std::views::split(query, ' ')) words.emplace_back(word.begin(), word.end());
    matches_.clear();
    std::size_t titles = 0;
    for (std::size_t page = 0; page < manual_.size(); ++page) {
        const std::vector<ManualBlock>& blocks = manual_[page].blocks;
        for (auto first = blocks.begin(); first != blocks.end();) {
            const auto last = std::ranges::find(first + 1, blocks.end(), Kind::heading, &ManualBlock::kind);
            const auto all_are_before = [&](auto end) {
                return std::ranges::all_of(words, [&](const std::string& word) {
                    return std::any_of(first, end,
                                       [&](const auto& block) { return block.words.find(word) != std::string::npos; });
                });
            };
            // Sections that have the words in their title come first.
            const Place place{page, static_cast<std::size_t>(first - blocks.begin())};
            if (all_are_before(last))
                matches_.insert(all_are_before(first + 1) ? matches_.begin() + titles++ : matches_.end(), place);
            first = last;
        }
    }
}

void HelpPanel::draw_matches() {
    if (matches_.empty()) return empty_state("No matches", "No section of the manual holds all of these words.");
    for (const Place& place : matches_) {
        const ManualPage& page = manual_[place.page];
        const Group group("Match", &place - matches_.data());
        const std::string section = place.block == 0 ? "" : ": " + plain_text(page.blocks[place.block].text);
        if (selectable(page.title + section, false)) go_to(place);
    }
}

void HelpPanel::follow_link(const std::string& link) {
    const std::size_t hash = std::min(link.find('#'), link.size());
    const std::filesystem::path folder = std::filesystem::path(manual_[place_.page].name).parent_path();
    const std::optional<std::size_t> page =
        hash == 0 ? place_.page : page_named((folder / link.substr(0, hash)).lexically_normal().generic_string());
    if (!page) {
        ImGui::SetClipboardText(link.c_str());
        return workspace_.toasts.tell(LogLevel::info, "Copied the link", link);
    }
    const std::vector<ManualBlock>& blocks = manual_[*page].blocks;
    const auto heading = std::ranges::find_if(blocks, [&](const ManualBlock& block) {
        return block.kind == Kind::heading && "#" + block.name == link.substr(hash);
    });
    go_to({*page, heading == blocks.end() ? 0 : static_cast<std::size_t>(heading - blocks.begin())});
}

void HelpPanel::go_to(Place place) {
    trail_.push_back(std::exchange(place_, place));
    is_to_scroll_ = true;
    query_.clear();
}

std::optional<std::size_t> HelpPanel::page_named(std::string_view name) const {
    const auto page = std::ranges::find(manual_, name, &ManualPage::name);
    return page == manual_.end() ? std::nullopt : std::optional<std::size_t>(page - manual_.begin());
}

}  // namespace tw::ui
