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

/// The edits' changes, counted through as one list.
std::pair<const ProposedEdit&, const FileChange&> change_at(const CommandResult& result, std::size_t row) {
    const auto edits = result.edits();
    auto edit = edits.begin();
    for (; row >= (*edit)->changes.size(); ++edit) row -= (*edit)->changes.size();
    return {**edit, (*edit)->changes[row]};
}

const char* applied_text(const ProposedEdit& edit) { return edit.state == ProposedEdit::State::applied ? "Yes" : "No"; }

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
    if (view == View::notes) draw_notes();
    return view != View::batches;
}

void CommandResults::draw_notes() {
    constexpr std::array<Column, 1> columns = {{{.name = "Note", .weight = 1}}};
    if (!begin_table("Notes", columns, RowOrder::flags)) return;
    const auto key_of = [&result = *result_](std::size_t row, int /*column*/) { return Value(result.note(row)); };
    order_.draw({.owner = result_, .view = 0, .count = result_->note_count(), .key_of = key_of},
                [&](std::size_t row) { text(result_->note(row)); });
    ImGui::EndTable();
}

void CommandResults::draw_changes() {
    constexpr std::array<Column, 4> columns = {
        {{.name = "File", .weight = 3}, {"Change", 5}, {"Applied", 4}, {.name = "Edit", .weight = 2, .minor = true}}};
    if (!begin_table("Changes", columns, RowOrder::flags)) return;
    const auto key_of = [&result = *result_](std::size_t row, int column) {
        const auto [edit, change] = change_at(result, row);
        return std::array<Value, 4>{change.name.text(), to_string(change.kind), applied_text(edit), edit.title}.at(
            column);
    };
    order_.draw({.owner = result_, .view = 1, .count = count_changes(*result_), .key_of = key_of},
                [&](std::size_t row) {
                    const auto [edit, change] = change_at(*result_, row);
                    const Group group(change.name.text(), row);
                    if (selectable(names_of(change), false, ImGuiSelectableFlags_SpanAllColumns)) {
                        workspace_.navigation.reveal(result_->request().project / path_of(change.name));
                    }
                    const StateLook look = look_of(change.kind);
                    ImGui::TableNextColumn();
                    text(look.word, look.colour);
                    ImGui::TableNextColumn();
                    text(applied_text(edit));
                    ImGui::TableNextColumn();
                    muted(edit.title);
                });
    ImGui::EndTable();
}

}  // namespace tw::ui
