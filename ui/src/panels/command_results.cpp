#include "panels/command_results.hpp"

#include <algorithm>
#include <array>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"
#include "panels/table.hpp"

namespace tw::ui {
namespace {

std::size_t count_changes(const CommandResult& result) {
    std::size_t count = 0;
    for (const auto& edit : result.edits()) count += edit->changes.size();
    return count;
}

void draw_notes(const CommandResult& result) {
    constexpr std::array<Column, 1> columns = {{{.name = "Note", .weight = 1}}};
    if (!begin_table("Notes", columns)) return;
    table_rows(result.note_count(), [&](std::size_t row) { text(result.note(row)); });
    ImGui::EndTable();
}

}  // namespace

bool CommandResults::draw(const std::shared_ptr<const CommandResult>& result, bool has_batches) {
    if (std::exchange(result_, result) != result) chosen_.reset();
    struct Offer {
        View view;
        std::string name;
        std::size_t count;
    };
    const std::array<Offer, 4> offers = {{{View::findings, "Findings", result->finding_count()},
                                          {View::changes, "Changes", count_changes(*result)},
                                          {View::batches, "Batches", has_batches ? 1U : 0U},
                                          {View::notes, "Notes", result->note_count()}}};
    const auto* const first = std::ranges::find_if(offers, [](const Offer& offer) { return offer.count != 0; });
    if (first == offers.end()) {
        empty_state("No results", "This command has reported no finding, change or note.");
        return true;
    }
    const View view = chosen_.value_or(first->view);
    ImGui::AlignTextToFramePadding();
    heading(result->request().command->title());
    for (const auto& [offered, name, count] : offers) {
        if (count == 0) continue;
        const std::string label = offered == View::batches ? name : name + " " + with_commas(count);
        same_line_if_fits(button_width(label));
        if (chip(label, offered == view, name)) chosen_ = offered;
    }
    if (view == View::findings) findings_.draw(result);
    if (view == View::changes) draw_changes();
    if (view == View::notes) draw_notes(*result);
    return view != View::batches;
}

void CommandResults::draw_changes() {
    constexpr std::array<Column, 4> columns = {
        {{.name = "File", .weight = 3}, {"Change", 5}, {"Applied", 4}, {.name = "Edit", .weight = 2, .minor = true}}};
    if (!begin_table("Changes", columns)) return;
    const auto edits = result_->edits();
    table_rows(count_changes(*result_), [&](std::size_t row) {
        auto edit = edits.begin();
        std::size_t index = row;
        for (; index >= (*edit)->changes.size(); ++edit) index -= (*edit)->changes.size();
        const FileChange& change = (*edit)->changes[index];
        const Group group(change.name.text(), row);
        if (selectable(names_of(change), false, ImGuiSelectableFlags_SpanAllColumns)) {
            workspace_.navigation.reveal(result_->request().project / path_of(change.name));
        }
        const StateLook look = look_of(change.kind);
        ImGui::TableNextColumn();
        text(look.word, look.colour);
        ImGui::TableNextColumn();
        text((*edit)->state == ProposedEdit::State::applied ? "Yes" : "No");
        ImGui::TableNextColumn();
        muted((*edit)->title);
    });
    ImGui::EndTable();
}

}  // namespace tw::ui
