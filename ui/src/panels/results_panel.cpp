#include "panels/results_panel.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/item_text.hpp"
#include "panels/job_look.hpp"
#include "panels/table.hpp"

namespace tw::ui {
namespace {

/// The Console has them all.
constexpr std::size_t most_notes = 3;

bool has_output(const Batch& batch, const ItemResult& item) {
    const bool made = item.status == ItemStatus::done || item.status == ItemStatus::fresh;
    return made && !item.outputs.empty() && !batch.request().run.dry_run;
}

std::string error_line(const Batch& batch, const ItemResult& item) {
    std::string line = std::format("{}: {}\n", (batch.input_folder() / item.input).string(), item.message);
    return line + item.log;
}

bool has_failed(const Batch& batch) { return batch.state() == State::failed || batch.count(ItemStatus::failed) != 0; }

Value key_of(const ItemResult& item, int column) {
    switch (column) {
        case 0:
            return item.input;
        case 1:
            return to_string(item.status);
        case 2:
            return item.input_size;
        case 3:
            return item.output_size;
        default:
            return notes_of(item);
    }
}

}  // namespace

void ResultsPanel::draw() {
    AnyJob job = workspace_.navigation.selected;
    std::vector<std::shared_ptr<Batch>> batches = workspace_.jobs.list().batches_of(job);
    const JobEntry* root = workspace_.jobs.list().find(job.root_id());
    if (batches.empty() && root != nullptr) {
        job = root->job;
        batches = workspace_.jobs.list().batches_of(job);
    }
    follow(job, batches);
    if (root != nullptr && root->command && job == root->job && command_.draw(root->command, !batches.empty())) return;
    if (!batch_) return empty_state("No results", "Select a batch in Jobs to see what became of each file.");
    draw_toolbar(job, batches);
    draw_notes();
    switch (view_.kind) {
        case View::Kind::findings:
            return findings_.draw(batch_);
        case View::Kind::summary:
            return draw_summary();
        case View::Kind::pruned:
            return draw_pruned();
        default:
            return draw_items();
    }
}

void ResultsPanel::follow(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches) {
    if (std::exchange(job_, job) != job) {
        step_ = 0;
        step_chosen_ = view_chosen_ = false;
    }
    // Until the user picks something, the step on show is the first that failed.
    const auto failing = std::ranges::find_if(batches, [](const auto& batch) { return has_failed(*batch); });
    if (!step_chosen_ && !view_chosen_ && failing != batches.end()) step_ = failing - batches.begin();
    if (step_ >= batches.size()) step_ = 0;
    const std::shared_ptr<Batch> batch = step_ < batches.size() ? batches[step_] : nullptr;
    if (batch != batch_) {
        workspace_.jobs.runner().workers().dispose(std::exchange(batch_, batch));
        view_ = {};
        view_chosen_ = false;
        selected_.reset();
        filtered_from_ = {};
    }
    // Until the user picks a view, a finished batch shows what needs looking at.
    if (!batch_ || view_chosen_ || batch_->state() == State::running) return;
    if (!batch_->with_findings().empty()) {
        view_ = {View::Kind::findings};
    } else if (batch_->count(ItemStatus::failed) != 0) {
        view_ = {View::Kind::status, static_cast<std::size_t>(ItemStatus::failed)};
    }
}

/// One line at any width, since a narrow pane is likely to be low too.
void ResultsPanel::draw_toolbar(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches) {
    const bool is_narrow = ImGui::GetContentRegionAvail().x < em(40);
    if (batches.size() > 1) {
        draw_steps(batches);
        ImGui::SameLine();
    } else if (!is_narrow) {
        ImGui::AlignTextToFramePadding();
        heading(batch_->request().title());
        ImGui::SameLine();
    }
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    const float buttons =
        is_narrow ? 2 * ImGui::GetFrameHeight() : button_width("Copy errors") + button_width("Retry failed");
    const bool has_buttons = batch_->count(ItemStatus::failed) != 0;
    draw_offers(ImGui::GetContentRegionAvail().x - (has_buttons ? buttons + 2 * gap + 1 : 0));
    if (!has_buttons) return;
    align_right(buttons + gap);
    draw_failure_buttons(job, is_narrow);
}

void ResultsPanel::draw_steps(std::span<const std::shared_ptr<Batch>> batches) {
    std::vector<std::string> steps;
    float width = 0;
    for (const auto& batch : batches) {
        steps.push_back((has_failed(*batch) ? "Failed: " : "") + batch->request().title());
        width = std::max(width, text_width(steps.back()) + em(2.25F));
    }
    step_chosen_ |= combo("Step", step_, steps, std::min(width, ImGui::GetContentRegionAvail().x * 0.5F));
}

std::vector<ResultsPanel::Offer> ResultsPanel::offers() const {
    std::vector<Offer> offers;
    const auto offer = [&](const std::string& name, std::optional<std::size_t> count, View view) {
        if (count == 0 && view != view_ && view != View()) return;
        offers.push_back({name, count ? name + " " + with_commas(*count) : name, view});
    };
    using enum ItemStatus;
    offer("All", batch_->size(), {});
    for (const ItemStatus status : {done, fresh, skipped, failed, cancelled}) {
        offer(look_of(status).word, batch_->count(status), {View::Kind::status, static_cast<std::size_t>(status)});
    }
    if (!batch_->with_findings().empty()) offer("Findings", std::nullopt, {View::Kind::findings});
    for (std::size_t summary = 0; summary < batch_->summaries().size(); ++summary) {
        offer(batch_->summaries()[summary].title, std::nullopt, {View::Kind::summary, summary});
    }
    offer("Pruned", batch_->pruned().size(), {View::Kind::pruned});
    return offers;
}

/// As buttons if they all fit in `room`, and otherwise as a list that drops down.
void ResultsPanel::draw_offers(float room) {
    const std::vector<Offer> all = offers();
    std::vector<std::string> labels;
    float width = -ImGui::GetStyle().ItemSpacing.x;
    for (const Offer& offer : all)
        width += button_width(labels.emplace_back(offer.label)) + ImGui::GetStyle().ItemSpacing.x;
    std::size_t index = std::ranges::find(all, view_, &Offer::view) - all.begin();
    bool is_chosen = width > room && combo("View", index, labels, std::clamp(room, em(3), em(14)));
    for (std::size_t offer = 0; offer < all.size() && width <= room; ++offer) {
        if (offer != 0) ImGui::SameLine();
        if (!chip(all[offer].label, all[offer].view == view_, all[offer].name)) continue;
        index = offer;
        is_chosen = true;
    }
    if (!is_chosen) return;
    view_ = all[index].view;
    view_chosen_ = true;
}

void ResultsPanel::draw_failure_buttons(const AnyJob& job, bool is_narrow) {
    if (is_narrow ? icon_button(Icon::file, "Copy errors") : button("Copy errors")) copy_errors();
    ImGui::SameLine();
    const bool has_ended = batch_->state() != State::running;
    if (is_narrow ? icon_button(Icon::retry, "Retry failed", false, has_ended)
                  : button("Retry failed", Emphasis::normal, has_ended)) {
        workspace_.jobs.retry_failed(job);
    }
}

void ResultsPanel::draw_notes() const {
    if (is_clean_check(*batch_))
        text("No problems found in " + counted(batch_->count(ItemStatus::done), "file"), palette().success);
    // A low pane keeps its room for the rows.
    const bool is_low = ImGui::GetWindowHeight() < em(13);
    const auto is_shown = [&](const BatchNote& note) { return note.is_warning || !is_low; };
    for (const BatchNote& note :
         batch_->notes() | std::views::filter(is_shown) | std::views::take(is_low ? 1 : most_notes)) {
        text(capitalised(note.text), note.is_warning ? palette().warning : palette().muted);
    }
}

void ResultsPanel::draw_summary() {
    constexpr std::size_t most_columns = 32;
    const Summary& summary = batch_->summaries()[view_.which];
    std::vector<Column> columns;
    for (const std::string& name : summary.columns | std::views::take(most_columns)) {
        columns.push_back({.name = name.c_str(), .weight = columns.empty() ? 2.0F : 1.0F});
    }
    const Group group("Summary", view_.which);
    if (columns.empty() || !begin_table("Summary", columns, RowOrder::flags)) return;
    const auto cell = [&batch = *batch_, which = view_.which](std::size_t row, std::size_t column) {
        const std::vector<Value>& cells = batch.summaries()[which].rows[row];
        return column < cells.size() ? cells[column] : Value();
    };
    order_.draw({.owner = batch_, .view = view_.number(), .count = summary.rows.size(), .key_of = cell},
                [&](std::size_t row) {
                    for (std::size_t column = 0; column < columns.size(); ++column) {
                        ImGui::TableSetColumnIndex(static_cast<int>(column));
                        text(value_text(summary.columns[column], cell(row, column)));
                    }
                });
    ImGui::EndTable();
}

void ResultsPanel::draw_pruned() {
    const std::array<Column, 1> columns = {
        {{.name = batch_->request().run.dry_run ? "Output that would be removed" : "Removed output", .weight = 1}}};
    if (!begin_table("Pruned", columns, RowOrder::flags)) return;
    const auto name = [&batch = *batch_](std::size_t row, int /*column*/) { return Value(batch.pruned()[row]); };
    order_.draw({.owner = batch_, .view = view_.number(), .count = batch_->pruned().size(), .key_of = name},
                [&](std::size_t row) { text(batch_->pruned()[row]); });
    ImGui::EndTable();
}

void ResultsPanel::copy_errors() const {
    std::string lines;
    for (const std::size_t index : batch_->with_status(ItemStatus::failed))
        lines += error_line(*batch_, batch_->item(index));
    ImGui::SetClipboardText(lines.c_str());
}

std::span<const std::size_t> ResultsPanel::items_with(ItemStatus status) {
    const std::span<const std::size_t> once = batch_->with_status(status);
    if (once.size() == batch_->count(status)) return once;
    if (once.data() != filtered_from_.data() || filtered_.size() != batch_->count(status)) {
        filtered_from_ = once;
        filtered_.clear();
        std::ranges::copy_if(once, std::back_inserter(filtered_),
                             [&](std::size_t index) { return batch_->item(index).status == status; });
    }
    return filtered_;
}

void ResultsPanel::draw_items() {
    const bool all = view_.kind == View::Kind::all;
    const std::span<const std::size_t> some =
        all ? std::span<const std::size_t>() : items_with(static_cast<ItemStatus>(view_.which));
    if (batch_->size() == 0 && batch_->state() != State::running) {
        const bool failed = batch_->state() == State::failed;
        return empty_state(failed ? "The batch could not run" : "No files",
                           failed ? batch_->error() : "The input holds no file that this tool takes.");
    }
    const bool writes = batch_->request().tool->writes;
    const std::array<Column, 5> columns = {{{.name = "File", .weight = 2},
                                            {"Status", 4.5F},
                                            {.name = writes ? "Before" : "Size", .width = 4, .minor = true},
                                            {.name = "After", .width = 4, .minor = true, .unused = !writes},
                                            {.name = "Notes", .weight = 4}}};
    if (!begin_table("Items", columns, RowOrder::flags)) return;
    const auto key = [&batch = *batch_, all, status = view_.which](std::size_t index, int column) {
        const ItemResult& item = batch.item(index);
        const bool is_listed = all || item.status == static_cast<ItemStatus>(status);
        return is_listed ? std::optional(key_of(item, column)) : std::nullopt;
    };
    // An item only ever leaves `pending`, and then may fail.
    const std::size_t revision =
        batch_->size() - batch_->count(ItemStatus::pending) + batch_->count(ItemStatus::failed);
    if (const auto* order = order_.follow({batch_, view_.number(), batch_->size(), revision, key})) {
        table_rows(order->size(), [&](std::size_t row) { draw_item((*order)[row]); });
    } else {
        table_rows(all ? batch_->size() : some.size(), [&](std::size_t row) { draw_item(all ? row : some[row]); });
    }
    ImGui::EndTable();
}

void ResultsPanel::draw_item(std::size_t index) {
    const ItemResult& item = batch_->item(index);
    const Group group(item.input, index);
    if (selectable(item.input, selected_ == index, ImGuiSelectableFlags_SpanAllColumns)) open_item(index);
    if (ImGui::BeginPopupContextItem("Menu")) {
        draw_item_menu(index);
        ImGui::EndPopup();
    }
    const StateLook look = look_of(item.status);
    ImGui::TableNextColumn();
    text(look.word, look.colour);
    for (const std::uint64_t size : {item.input_size, item.output_size}) {
        ImGui::TableNextColumn();
        muted(size == 0 ? "" : size_text(size));
    }
    ImGui::TableNextColumn();
    text(notes_of(item), item.status == ItemStatus::failed ? palette().text : palette().muted);
}

void ResultsPanel::draw_item_menu(std::size_t index) {
    const Group group("Menu");
    const ItemResult& item = batch_->item(index);
    const bool failed = item.status == ItemStatus::failed;
    if (menu_item("Before and after", 0, false, has_output(*batch_, item))) open_item(index);
    if (menu_item("Show the input")) workspace_.navigation.reveal(batch_->input_folder() / item.input);
    if (menu_item("Show the output", 0, false, has_output(*batch_, item))) {
        workspace_.navigation.reveal(batch_->request().output / item.outputs.front());
    }
    ImGui::Separator();
    if (batch_->request().tool->info.script) {
        const std::vector<StackFrame> frames = parse_stack(item.log);
        const auto own = std::ranges::find_if(frames, &StackFrame::is_own);
        if (menu_item("Open the line that failed", 0, false, failed && own != frames.end()))
            workspace_.scripts.open(own->file, own->line);
    }
    if (menu_item("Copy error", 0, false, failed)) ImGui::SetClipboardText(error_line(*batch_, item).c_str());
    if (menu_item("Copy log", 0, false, !item.log.empty())) ImGui::SetClipboardText(item.log.c_str());
    if (menu_item("Retry", 0, false, failed)) workspace_.jobs.retry_item(*batch_, index);
}

void ResultsPanel::open_item(std::size_t index) {
    selected_ = index;
    view_chosen_ = true;
    const ItemResult& item = batch_->item(index);
    const std::filesystem::path input = batch_->input_folder() / item.input;
    if (!has_output(*batch_, item)) return workspace_.navigation.reveal(input);
    const std::filesystem::path output = batch_->request().output / item.outputs.front();
    // An item that is made of many files has no one source to stand beside.
    if (!batch_->request().tool->takes(input)) return workspace_.navigation.reveal(output);
    workspace_.navigation.compare(input, output);
}

}  // namespace tw::ui
