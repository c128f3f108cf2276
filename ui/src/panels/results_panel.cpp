#include "panels/results_panel.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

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

std::string notes_of(const ItemResult& item) {
    if (item.status == ItemStatus::failed) return item.message;
    std::string notes = item.message;
    const auto add = [&](const std::string& note) { notes += (notes.empty() || note.empty() ? "" : " · ") + note; };
    // Details of one word come first, since the end of the line is seldom in view.
    for (const bool brief : {true, false}) {
        for (const auto& [name, value] : item.details) {
            const std::string words = to_string(value);
            if ((words.find(' ') == std::string::npos) != brief) continue;
            std::string note = name;
            std::ranges::replace(note, '_', ' ');
            add(note.append(": ").append(words));
        }
    }
    if (!item.reason.empty()) add("built because: " + item.reason);
    return notes;
}

void draw_summary(const Summary& summary) {
    constexpr std::size_t most_columns = 32;
    std::vector<Column> columns;
    for (const std::string& name : summary.columns | std::views::take(most_columns)) {
        columns.push_back({.name = name.c_str(), .weight = columns.empty() ? 3.0F : 1.0F});
    }
    if (columns.empty() || !begin_table("Summary", columns)) return;
    table_rows(summary.rows.size(), [&](std::size_t row) {
        for (std::size_t column = 0; column < std::min(columns.size(), summary.rows[row].size()); ++column) {
            const Value& value = summary.rows[row][column];
            const auto* whole = std::get_if<std::int64_t>(&value);
            ImGui::TableSetColumnIndex(static_cast<int>(column));
            if (whole == nullptr || *whole < 0) {
                text(to_string(value));
            } else {
                text(summary.columns[column].ends_with("bytes") ? size_text(*whole) : with_commas(*whole));
            }
        }
    });
    ImGui::EndTable();
}

void draw_pruned(const Batch& batch) {
    const std::array<Column, 1> columns = {
        {{.name = batch.request().run.dry_run ? "Output that would be removed" : "Removed output", .weight = 1}}};
    if (!begin_table("Pruned", columns)) return;
    table_rows(batch.pruned().size(), [&](std::size_t row) { text(batch.pruned()[row]); });
    ImGui::EndTable();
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
    for (const BatchNote& note : batch_->notes() | std::views::take(most_notes)) {
        text(capitalised(note.text), note.is_warning ? palette().warning : palette().muted);
    }
    switch (view_.kind) {
        case View::Kind::findings:
            return findings_.draw(batch_);
        case View::Kind::summary:
            return draw_summary(batch_->summaries()[view_.which]);
        case View::Kind::pruned:
            return draw_pruned(*batch_);
        default:
            return draw_items();
    }
}

void ResultsPanel::follow(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches) {
    if (job != job_) {
        job_ = job;
        const auto failing =
            std::ranges::find_if(batches, [](const auto& batch) { return batch->count(ItemStatus::failed) != 0; });
        step_ = failing == batches.end() ? 0 : failing - batches.begin();
    }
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

void ResultsPanel::draw_toolbar(const AnyJob& job, std::span<const std::shared_ptr<Batch>> batches) {
    if (batches.size() > 1) {
        std::vector<std::string> steps;
        for (const auto& batch : batches) steps.push_back(batch->request().title());
        combo("Step", step_, steps, em(11));
    } else if (ImGui::GetContentRegionAvail().x > em(36)) {
        ImGui::AlignTextToFramePadding();
        heading(batch_->request().title());
    } else {
        ImGui::Dummy({0, 0});
    }
    const auto offer = [&](const std::string& name, std::optional<std::size_t> count, View view) {
        if (count == 0 && view != view_ && view != View()) return;
        const std::string label = count ? name + " " + with_commas(*count) : name;
        same_line_if_fits(button_width(label));
        if (!chip(label, view == view_, name)) return;
        view_ = view;
        view_chosen_ = true;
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

    if (batch_->count(failed) == 0) return;
    align_right(button_width("Copy errors") + button_width("Retry failed") + ImGui::GetStyle().ItemSpacing.x);
    if (button("Copy errors")) copy_errors();
    ImGui::SameLine();
    if (button("Retry failed", Emphasis::normal, batch_->state() != State::running)) workspace_.jobs.retry_failed(job);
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
    constexpr std::array<Column, 5> columns = {{{.name = "File", .weight = 2},
                                                {"Status", 4.5F},
                                                {.name = "Before", .width = 3.75F, .minor = true},
                                                {.name = "After", .width = 3.75F, .minor = true},
                                                {.name = "Notes", .weight = 3}}};
    if (!begin_table("Items", columns)) return;
    table_rows(all ? batch_->size() : some.size(), [&](std::size_t row) { draw_item(all ? row : some[row]); });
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
