#include "panels/findings_table.hpp"

#include <algorithm>
#include <array>

#include <tickwork/ui/widgets.hpp>

#include "panels/table.hpp"

namespace tw::ui {
namespace {

using Row = FindingsTable::Row;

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
            return a.file < b.file;
        default:
            return a.finding.message < b.finding.message;
    }
}

Task<Held<std::vector<Row>>> sorted_findings(Workers workers, std::shared_ptr<Batch> batch, int column,
                                             bool descending) {
    Held<std::vector<Row>> rows(std::move(workers), {});
    rows->reserve(2 * batch->with_findings().size());
    // The batch may grow at each slice, so its list is looked up anew.
    for (std::size_t number = 0; number < batch->with_findings().size(); ++number) {
        const ItemResult& item = batch->item(batch->with_findings()[number]);
        for (const Finding& finding : item.findings) rows->push_back({item.input, finding});
        co_await slice();
    }
    co_await on_worker([&] {
        std::ranges::stable_sort(*rows, {}, &Row::file);
        std::ranges::stable_sort(*rows, [&](const Row& a, const Row& b) {
            return descending ? comes_before(b, a, column) : comes_before(a, b, column);
        });
    });
    co_return rows;
}

}  // namespace

void FindingsTable::follow(const std::shared_ptr<Batch>& batch) {
    if (batch != batch_) {
        batch_ = batch;
        sorting_.cancel();
        rows_.reset();
        source_ = {};
    }
    Source source{.batch = batch.get(), .items = batch->with_findings().size(), .state = batch->state()};
    if (const ImGuiTableSortSpecs* order = ImGui::TableGetSortSpecs(); order != nullptr && order->SpecsCount != 0) {
        source.column = order->Specs->ColumnIndex;
        source.descending = order->Specs->SortDirection == ImGuiSortDirection_Descending;
    }
    if (source == source_ || !sorting_.is_finished()) return;
    source_ = source;
    sorting_ = workspace_.jobs.chore("Sort the findings", "Can't sort the findings", [this, batch, source]() -> Task<> {
        rows_ = co_await sorted_findings(workspace_.jobs.runner().workers(), batch, source.column, source.descending);
        selected_.reset();
    });
}

void FindingsTable::draw(const std::shared_ptr<Batch>& batch) {
    const Group group("Findings");
    if (!begin_table("Findings", columns, ImGuiTableFlags_Sortable)) return;
    follow(batch);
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
            workspace_.navigation.reveal(batch->input_folder() / row.file);
        }
        for (const std::string* cell : {&row.finding.kind, &row.file, &row.finding.message}) {
            ImGui::TableNextColumn();
            text(*cell);
        }
    });
    ImGui::EndTable();
}

}  // namespace tw::ui
