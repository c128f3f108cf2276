#include "panels/review_panel.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

#include "assets/listing.hpp"
#include "panels/diff_view.hpp"
#include "panels/job_look.hpp"

namespace tw::ui {
namespace {

std::string summary_of(const FileChange& change, const TextDiff& diff) {
    if (change.is_folder) return "An empty folder";
    if (!change.changes_content) return "Its content stays the same";
    if (diff.kind == TextDiff::Kind::text)
        return std::format("+{}  −{}", with_commas(diff.added), with_commas(diff.removed));
    return std::format("{}: {} → {}", diff.note(), size_text(change.old_size), size_text(change.new_size));
}

std::vector<std::size_t> matching(const ProposedEdit& edit, const std::string& words, const Work& work) {
    const browser::Filter filter(words);
    std::vector<std::size_t> matches;
    for (std::size_t index = 0; index < edit.changes.size(); ++index) {
        work.check();
        if (filter.matches(fold_case(describe(edit.changes[index])))) matches.push_back(index);
    }
    return matches;
}

}  // namespace

void ReviewPanel::follow() {
    const std::vector<Review>& reviews = workspace_.jobs.reviews();
    const auto of_selected = std::ranges::find_if(reviews, [&](const Review& review) {
        return review.job.root_id() == workspace_.navigation.selected.root_id();
    });
    const bool is_open = std::ranges::count(reviews, review_.edit, &Review::edit) != 0;
    if (is_open && (of_selected == reviews.end() || of_selected->job.root_id() == review_.job.root_id())) return;
    const Review next = of_selected != reviews.end() ? *of_selected : reviews.empty() ? Review() : reviews.front();
    if (next.edit != review_.edit) show(next);
}

void ReviewPanel::show(const Review& review) {
    filtering_.cancel();
    comparing_.cancel();
    review_ = review;
    filter_.clear();
    matches_.reset();
    shown_.reset();
    if (!review.edit) return;
    tally_ = tally_of(review.edit->changes);
    choose(0);
}

void ReviewPanel::choose(std::size_t change) {
    chosen_ = change;
    comparing_.cancel();
    comparing_ = workspace_.jobs.chore("Compare a file", "Can't show the change",
                                       [this, change, edit = review_.edit]() -> Task<> {
                                           Held<Shown> shown(workspace_.jobs.runner().workers(), {.change = change});
                                           co_await with_work([&](Work& work) {
                                               const std::shared_ptr<const Edit> staged = edit->edit.lock();
                                               if (!staged) return;
                                               try {
                                                   const TextDiff diff = staged->diff(edit->changes[change], work);
                                                   shown->summary = summary_of(edit->changes[change], diff);
                                                   shown->rows = rows_of(diff, work);
                                               } catch (const FileError& error) {
                                                   shown->summary = "It can't be compared: " + error.cause();
                                               }
                                           });
                                           shown_ = std::move(shown);
                                       });
}

void ReviewPanel::filter() {
    filtering_.cancel();
    if (filter_.empty()) return matches_.reset();
    filtering_ = workspace_.jobs.chore(
        "Filter an edit", "Can't filter the files", [this, edit = review_.edit, words = filter_]() -> Task<> {
            matches_ = co_await with_work([&](Work& work) { return matching(*edit, words, work); });
            if (!matches_->empty() && !std::ranges::binary_search(*matches_, chosen_)) choose(matches_->front());
        });
}

void ReviewPanel::draw() {
    if (!review_.edit) return;
    draw_header();
    ImGui::PushID(review_.edit.get());
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float left = std::round(room.x * files_share_);
    if (ImGui::BeginChild("Files", {left, 0}, ImGuiChildFlags_NavFlattened)) draw_files();
    ImGui::EndChild();
    const float pull = splitter("Review splitter", corner + ImVec2(left + em(0.4F), 0), room.y, true);
    if (pull != 0) files_share_ = std::clamp((left + pull) / room.x, 0.15F, 0.8F);
    ImGui::SetCursorScreenPos(corner + ImVec2(left + em(0.8F), 0));
    if (ImGui::BeginChild("Change", {0, 0}, ImGuiChildFlags_NavFlattened)) draw_change();
    ImGui::EndChild();
    ImGui::PopID();
}

void ReviewPanel::draw_header() {
    const std::vector<Review> reviews = workspace_.jobs.reviews();
    for (std::size_t index = 0; reviews.size() > 1 && index < reviews.size(); ++index) {
        const Group group("Edits", index);
        if (index != 0) same_line_if_fits(button_width(reviews[index].edit->title));
        if (!chip(reviews[index].edit->title, reviews[index].edit == review_.edit)) continue;
        workspace_.navigation.selected = reviews[index].job;
        show(reviews[index]);
    }
    const float buttons = button_width("Discard") + button_width("Apply") + ImGui::GetStyle().ItemSpacing.x;
    const ImVec2 size(std::max(em(), ImGui::GetContentRegionAvail().x - buttons - em()), ImGui::GetFrameHeight());
    if (ImGui::BeginChild("Title", size, 0, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoNav)) {
        ImGui::AlignTextToFramePadding();
        heading(review_.edit->title);
        ImGui::SameLine();
        muted(tally_);
    }
    ImGui::EndChild();
    align_right(buttons);
    if (button("Discard")) answer(discard_edit);
    tooltip("Leaves every file as it is.");
    ImGui::SameLine();
    if (button("Apply", Emphasis::primary)) answer(apply_edit);
    tooltip("Makes all of the changes, whatever the filter shows. Edit > Undo takes them back.");
}

void ReviewPanel::answer(EditAnswer choice) const {
    // The second half of a double click would fall on the next edit, which nobody has seen yet.
    const bool is_repeated = ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
                             ImGui::GetIO().MouseClickedLastCount[ImGuiMouseButton_Left] > 1;
    if (!is_repeated) review_.job.answer(choice);
}

void ReviewPanel::draw_files() {
    const std::vector<FileChange>& changes = review_.edit->changes;
    if (search_box("Filter", filter_)) filter();
    if (ImGui::BeginChild("List", {0, 0}, ImGuiChildFlags_NavFlattened)) {
        if (matches_ && matches_->empty()) muted("No file matches");
        const float word_width = text_width("Rename") + em(0.6F);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(matches_ ? matches_->size() : changes.size()),
                      ImGui::GetTextLineHeightWithSpacing());
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
                const std::size_t index = matches_ ? (*matches_)[row] : row;
                const Group group("Files", index);
                const ImVec2 corner = ImGui::GetCursorScreenPos();
                const float width = ImGui::GetContentRegionAvail().x - word_width;
                if (selectable("", index == chosen_, ImGuiSelectableFlags_SelectOnNav) && index != chosen_)
                    choose(index);
                const StateLook look = look_of(changes[index].kind);
                draw_text(corner, word_width, look.word, look.colour);
                const std::string& name = changes[index].name.text();
                if (draw_text(corner + ImVec2(word_width, 0), width, name)) tooltip(name);
            }
        }
    }
    ImGui::EndChild();
}

void ReviewPanel::draw_change() {
    if (!shown_) return;
    const Shown& shown = **shown_;
    ImGui::AlignTextToFramePadding();
    heading(names_of(review_.edit->changes[shown.change]));
    same_line_if_fits(text_width(shown.summary));
    muted(shown.summary);
    ImGui::PushID(static_cast<int>(shown.change));
    draw_diff(shown.rows);
    ImGui::PopID();
}

}  // namespace tw::ui
