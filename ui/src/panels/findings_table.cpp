#include "panels/findings_table.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <tickwork/ui/widgets.hpp>

#include "panels/table.hpp"

namespace tw::ui {
namespace {

using Row = FileFinding;

constexpr std::array<Column, 4> columns = {{{"Severity", 5},
                                            {.name = "Kind", .width = 7, .minor = true},
                                            {.name = "File", .weight = 2},
                                            {.name = "Finding", .weight = 3}}};

bool comes_before(const Row& a, const Row& b, int column) {
    switch (column) {
        case 0:
            return a.finding.severity > b.finding.severity;
        case 1:
            return a.finding.kind < b.finding.kind;
        case 2:
            return std::tie(a.file, a.finding.line.number) < std::tie(b.file, b.finding.line.number);
        default:
            return a.finding.message < b.finding.message;
    }
}

}  // namespace

Task<> FindingsTable::sort(Source source, Key key) {
    Held<std::vector<Row>> rows(workspace_.jobs.runner().workers(), {});
    rows->reserve(2 * source.groups);
    for (std::size_t group = 0; group < source.groups; ++group) {
        source.append(group, *rows);
        co_await slice();
    }
    co_await on_worker([&] {
        std::ranges::stable_sort(*rows, [](const Row& a, const Row& b) { return comes_before(a, b, 2); });
        std::ranges::stable_sort(*rows, [&](const Row& a, const Row& b) {
            return key.descending ? comes_before(b, a, key.column) : comes_before(a, b, key.column);
        });
    });
    rows_ = std::move(rows);
    selected_.reset();
}

void FindingsTable::follow(const Source& source) {
    if (source.owner != owner_) {
        owner_ = source.owner;
        sorting_.cancel();
        rows_.reset();
        key_ = {};
    }
    Key key{.groups = source.groups, .is_growing = source.is_growing};
    if (const ImGuiTableSortSpecs* order = ImGui::TableGetSortSpecs(); order != nullptr && order->SpecsCount != 0) {
        key.column = order->Specs->ColumnIndex;
        key.descending = order->Specs->SortDirection == ImGuiSortDirection_Descending;
    }
    if (key == key_ || !sorting_.is_finished()) return;
    key_ = key;
    sorting_ = workspace_.jobs.chore("Sort the findings", "Can't sort the findings",
                                     [this, source, key] { return sort(source, key); });
}

void FindingsTable::draw(const std::shared_ptr<Batch>& batch) {
    const auto append = [&batch = *batch](std::size_t group, std::vector<Row>& rows) {
        const ItemResult& item = batch.item(batch.with_findings()[group]);
        for (const Finding& finding : item.findings) rows.push_back({item.input, finding});
    };
    draw({batch, batch->input_folder(), batch->with_findings().size(), batch->state() == State::running, append});
}

void FindingsTable::draw(const std::shared_ptr<const CommandResult>& result) {
    const auto append = [&result = *result](std::size_t index, std::vector<Row>& rows) {
        rows.push_back(result.finding(index));
    };
    draw({result, result->request().project, result->finding_count(), false, append});
}

void FindingsTable::draw(const Source& source) {
    const Group group("Findings");
    if (!begin_table("Findings", columns, ImGuiTableFlags_Sortable)) return;
    follow(source);
    table_rows(rows_ ? (*rows_)->size() : 0, [&](std::size_t number) {
        const Row& row = (**rows_)[number];
        const Group line(row.file, number);
        const bool error = row.finding.severity == Finding::Severity::error;
        ImGui::PushStyleColor(ImGuiCol_Text, error ? palette().danger : palette().warning);
        const bool pressed =
            selectable(error ? "Error" : "Warning", selected_ == number, ImGuiSelectableFlags_SpanAllColumns);
        ImGui::PopStyleColor();
        if (pressed) {
            selected_ = number;
            workspace_.navigation.reveal(source.folder / row.file, row.finding.line);
        }
        const std::string place = place_of(row.file, row.finding);
        for (const std::string* cell : {&row.finding.kind, &place, &row.finding.message}) {
            ImGui::TableNextColumn();
            text(*cell);
        }
    });
    ImGui::EndTable();
}

}  // namespace tw::ui
