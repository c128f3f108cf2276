#include "panels/row_order.hpp"

#include <algorithm>
#include <cmath>

#include "panels/table.hpp"

namespace tw::ui {
namespace {

using namespace std::chrono_literals;

/// Between the sorts of a table that is still filling.
constexpr Duration growing_pause = 250ms;

/// Numbers come before words.
struct Key {
    bool is_text = false;
    double number = 0;
    std::string text;

    auto operator<=>(const Key&) const = default;
};

Key key_from(const Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return {.number = static_cast<double>(*whole)};
    if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isnan(*real)) return {.number = *real};
    return {.is_text = true, .text = to_string(value)};
}

}  // namespace

const std::vector<std::size_t>* RowOrder::follow(const Rows& rows) {
    std::optional<Choice> choice;
    if (const ImGuiTableSortSpecs* specs = ImGui::TableGetSortSpecs(); specs != nullptr && specs->SpecsCount != 0)
        choice = {specs->Specs->ColumnIndex, specs->Specs->SortDirection == ImGuiSortDirection_Descending};
    const bool is_other = rows.owner != sorted_.owner || rows.view != sorted_.view;
    const bool is_new = is_other || choice != choice_;
    const bool has_changed = rows.count != sorted_.count || rows.revision != sorted_.revision;
    if (is_other || !choice) order_.reset();
    if (is_new || (has_changed && job_.is_finished())) {
        job_.cancel();
        sorted_ = rows;
        choice_ = choice;
        const auto body = [this, rows, choice, is_new] { return sort(rows, *choice, is_new ? 0s : growing_pause); };
        if (choice) job_ = jobs_.chore("Sort a table", "Can't sort the table", body);
    }
    return order_ ? &*order_ : nullptr;
}

void RowOrder::draw(const Rows& rows, const std::function<void(std::size_t)>& draw_row) {
    const std::vector<std::size_t>* order = follow(rows);
    table_rows(order != nullptr ? order->size() : rows.count,
               [&](std::size_t row) { draw_row(order != nullptr ? (*order)[row] : row); });
}

Task<> RowOrder::sort(Rows rows, Choice choice, Duration pause) {
    co_await delay(pause);
    using Keyed = std::pair<Key, std::size_t>;
    const Held<std::vector<Keyed>> keys(jobs_.runner().workers(), {});
    keys->reserve(rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
        if (const std::optional<Value> value = rows.key_of(row, choice.column))
            keys->emplace_back(key_from(*value), row);
        co_await slice();
    }
    order_ = co_await on_worker([&] {
        std::ranges::stable_sort(*keys, [&](const Keyed& one, const Keyed& other) {
            return choice.descending ? other.first < one.first : one.first < other.first;
        });
        std::vector<std::size_t> order(keys->size());
        std::ranges::transform(*keys, order.begin(), &Keyed::second);
        return order;
    });
}

}  // namespace tw::ui
