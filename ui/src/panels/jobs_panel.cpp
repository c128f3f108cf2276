#include "panels/jobs_panel.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"

namespace tw::ui {
namespace {

using Kind = JobRow::Kind;

/// Rows stay put for this long after the pointer stops, and for as long as it rests on their buttons.
constexpr float hold_seconds = 1.5F;

float row_height() { return ImGui::GetFrameHeight(); }

/// A pill at the right of `right`, which returns its left edge.
float draw_overrun_badge(const Overrun& overrun, float right, float top) {
    const std::string label = time_text(overrun.duration);
    const ImVec2 min(right - text_width(label) - em(1.75F), top - em(0.06F));
    const ImVec2 max(right, top + em(1.06F));
    ImGui::GetWindowDrawList()->AddRectFilled(min, max, mix(palette().pane, palette().warning, 0.18F), em(0.25F));
    draw_icon(Icon::warning, {min.x + em(0.7F), top + em(0.5F)}, em(0.8F), palette().warning);
    draw_text({min.x + em(1.35F), top}, FLT_MAX, label, palette().warning);
    mark("Overrun", min, max);
    if (ImGui::IsMouseHoveringRect(min, max)) tooltip("Over the frame's budget: it " + overrun.describe());
    return min.x - em(0.4F);
}

}  // namespace

/// Where one row and its columns lie on the screen.
struct JobsPanel::Line {
    Line() : min(ImGui::GetCursorScreenPos()), max(min + ImVec2(ImGui::GetContentRegionAvail().x, row_height())) {
        const float width = max.x - min.x;
        const bool wide = width > em(44);
        text_y = min.y + ImGui::GetStyle().FramePadding.y;
        buttons = max.x - 3 * row_height() - em(0.25F);
        time = buttons - (wide ? em(6.5F) : 0);
        state = min.x + std::round(std::min(width * (width > em(30) ? 0.32F : 0.48F), em(24)));
        bar = state + em(5);
        summary = bar + (wide ? em(7.5F) : width > em(30) ? em(3.5F) : 0);
    }

    void write(float left, float right, std::string_view words, ImU32 colour) const {
        if (words.empty() || right - left < em(2)) return;
        const bool cut = draw_text({left, text_y}, right - left - em(0.5F), words, colour);
        if (cut && ImGui::IsMouseHoveringRect({left, min.y}, {right, max.y})) tooltip(words);
    }
    void go_to_button(int number) const { ImGui::SetCursorScreenPos({buttons + number * row_height(), min.y}); }
    [[nodiscard]] float indent(int depth) const { return min.x + em(0.25F) + depth * em(1); }

    ImVec2 min;
    ImVec2 max;
    float text_y, state, bar, summary, time, buttons;
};

void JobsPanel::draw_actions() {
    const JobList& jobs = workspace_.jobs.list();
    if (ImGui::GetWindowWidth() > em(29)) {
        if (button("Clear finished", Emphasis::quiet, jobs.finished_count() != 0)) workspace_.jobs.clear_finished();
        ImGui::SameLine(0, 0);
    }
    if (button("Cancel all", Emphasis::quiet, jobs.entries().size() > jobs.finished_count())) jobs.cancel_all();
}

void JobsPanel::draw() {
    const bool held = pointer_ && drawn_in_frame_ == ImGui::GetFrameCount() - 1;
    rows_.refresh(roots_in_view_, held ? pointer_ : std::nullopt);
    roots_in_view_.clear();
    if (held) follow_until_ = 0;
    pointer_.reset();
    drawn_in_frame_ = ImGui::GetFrameCount();
    scroll_to_selected();

    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(rows_.size()), row_height());
    while (clipper.Step()) {
        for (int number = clipper.DisplayStart; number < clipper.DisplayEnd; ++number) {
            const JobRow row = rows_[number];
            const Line line;
            if (roots_in_view_.empty() || roots_in_view_.back() != row.root) roots_in_view_.push_back(row.root);
            draw_row(row, line);
            ImGui::SetCursorScreenPos(line.min);
            ImGui::ItemSize({0, row_height() - ImGui::GetStyle().ItemSpacing.y});
        }
    }
    if (workspace_.jobs.list().entries().empty() && rows_.size() == 1) {
        empty_state("No jobs yet",
                    "Start one from the Tools menu. It shows here with its progress, and you can "
                    "pause or cancel it at any time.");
    }
    if (after_rows_) std::exchange(after_rows_, nullptr)();
}

void JobsPanel::scroll_to_selected() {
    // A job that has just started gets its children a moment later, and they should come into view too.
    if (std::exchange(workspace_.navigation.scroll_to_selected, false)) follow_until_ = ImGui::GetTime() + 1;
    if (ImGui::GetTime() > follow_until_) return;
    const JobId root = workspace_.navigation.selected.root_id();
    const std::optional<std::size_t> line = rows_.line_of(root);
    if (!line) return;
    const float top = static_cast<float>(*line) * row_height();
    const float bottom = top + static_cast<float>(rows_.lines_under(root) + 1) * row_height();
    const float scroll = std::min(top, std::max(ImGui::GetScrollY(), bottom - ImGui::GetWindowHeight()));
    if (scroll != ImGui::GetScrollY()) ImGui::SetScrollY(scroll);
}

void JobsPanel::draw_row(const JobRow& row, const Line& line) {
    const bool pointer_here = ImGui::IsMouseHoveringRect(line.min, line.max) &&
                              ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem);
    const bool aiming = ImGui::GetMousePos().x >= line.buttons || GImGui->MouseStationaryTimer < hold_seconds;
    if (pointer_here && aiming) {
        pointer_ = {row.root, row.depth != 0 || row.kind == Kind::blank};
        request_redraw(hold_seconds);
    }
    const Palette& colours = palette();
    switch (row.kind) {
        case Kind::blank:
            return;
        case Kind::job:
            return draw_job(row, line);
        case Kind::failed_item:
            return draw_failed_item(row, line);
        case Kind::own_jobs: {
            const Group group("Editor's own jobs");
            if (draw_ground(row, line, false)) after_rows_ = [this, row] { rows_.toggle(row); };
            draw_name(row, line, "Editor's own jobs", colours.muted);
            const std::size_t count = workspace_.jobs.list().own().size();
            return line.write(line.state, line.buttons, count == 0 ? "None" : counted(count, "job"), colours.muted);
        }
        case Kind::question: {
            const Question* question = row.job.question();
            if (question == nullptr) return;
            const Group group("Question", row.job.id());
            float answers = line.max.x;
            const std::vector<std::string> review{"Review"};
            for (const std::string& choice : workspace_.jobs.awaits_review(row.job) ? review : question->choices)
                answers -= button_width(choice) + em(0.5F);
            const float left = line.indent(row.depth);
            ImGui::SetCursorScreenPos(line.min);
            ImGui::Dummy({std::max(answers - line.min.x, 1.0F), row_height()});
            draw_icon(Icon::help, {left + em(0.6F), line.text_y + em(0.5F)}, em(), colours.warning);
            line.write(left + em(1.5F), answers, question->text, colours.warning);
            ImGui::SetCursorScreenPos({std::max(answers, line.min.x), line.min.y});
            return draw_answers(workspace_, row.job);
        }
        case Kind::more_children:
        case Kind::more_failures: {
            const Group group("More", row.job.id());
            const bool failures = row.kind == Kind::more_failures;
            if (draw_ground(row, line, false)) {
                if (failures) workspace_.navigation.selected = row.job;
                after_rows_ = [this, row, failures] {
                    failures ? workspace_.navigation.show(Tab::results) : rows_.show_all(row);
                };
            }
            const std::string label = with_commas(row.number) + (failures ? " more in Results" : " more");
            return line.write(line.indent(row.depth) + em(1.5F), line.buttons, label, colours.muted);
        }
    }
}

bool JobsPanel::draw_ground(const JobRow& row, const Line& line, bool selected) {
    ImGui::SetCursorScreenPos(line.min);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
    ImGui::PushStyleColor(ImGuiCol_HeaderHovered, selected ? palette().selection : palette().hover);
    const bool pressed = ImGui::Selectable("##row", selected, ImGuiSelectableFlags_AllowOverlap, line.max - line.min);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    const bool opens = (row.kind == Kind::job || row.kind == Kind::own_jobs) && rows_.can_open(row);
    const ImVec2 arrow(line.indent(row.depth), line.min.y);
    const ImVec2 arrow_end = arrow + ImVec2(em(1.4F), row_height());
    if (!opens) return pressed;
    draw_icon(rows_.is_open(row) ? Icon::chevron_down : Icon::chevron_right, (arrow + arrow_end) / 2, em(),
              palette().muted);
    mark("Open or close", arrow, arrow_end);
    const bool by_key = ImGui::IsItemFocused() && ImGui::IsKeyPressed(ImGuiKey_Space, false);
    if (by_key || (pressed && ImGui::IsMouseHoveringRect(arrow, arrow_end))) {
        after_rows_ = [this, row] { rows_.toggle(row); };
    }
    return pressed;
}

void JobsPanel::draw_name(const JobRow& row, const Line& line, std::string_view name, ImU32 colour) {
    float right = line.state;
    if (const std::optional<Overrun> overrun = row.kind == Kind::job ? row.job.overrun() : std::nullopt) {
        right = draw_overrun_badge(*overrun, right - em(0.5F), line.text_y) + em(0.5F);
    }
    line.write(line.indent(row.depth) + em(1.5F), right, name, colour);
}

void JobsPanel::draw_job(const JobRow& row, const Line& line) {
    const AnyJob& job = row.job;
    const Group group(job.name(), job.id());
    const std::vector<std::shared_ptr<Batch>> batches = workspace_.jobs.list().batches_of(job);
    if (draw_ground(row, line, job == workspace_.navigation.selected)) {
        workspace_.navigation.selected = job;
        workspace_.navigation.show(Tab::details);
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !batches.empty()) {
        workspace_.navigation.show(Tab::results);
    }
    const bool controlled = row.root != JobRows::own_jobs;
    if (controlled && ImGui::IsItemFocused() && ImGui::IsKeyPressed(ImGuiKey_Delete, false)) {
        after_rows_ = [this, job] { job.is_finished() ? workspace_.jobs.clear(job) : job.cancel(); };
    }
    if (controlled) ImGui::OpenPopupOnItemClick("Menu");

    const Palette& colours = palette();
    const StateLook look = look_of(job, batches);
    draw_name(row, line, job.name(), colours.text);
    line.write(line.state, line.bar + em(0.4F), look.word, look.colour);
    const double fraction = fraction_of(job);
    const bool has_bar = !job.is_finished() && (fraction >= 0 || job.state() == State::running);
    if (has_bar && line.summary > line.bar) {
        const float top = line.text_y + em(0.33F);
        draw_progress({line.bar, top}, {line.summary - em(0.75F), top + em(0.375F)}, fraction, look.colour);
    }
    const std::string time = row.depth == 0 || !batches.empty() ? time_of(job) : "";
    line.write(job.is_finished() ? line.bar : line.summary, time.empty() ? line.buttons : line.time,
               summary_of(job, batches), colours.muted);
    if (!time.empty()) {
        const float left = std::min(line.buttons - text_width(time) - em(0.6F), line.buttons - em(2));
        line.write(std::max(line.time, left), line.buttons, time, colours.muted);
    }
    if (controlled) draw_job_buttons(job, line);
    if (ImGui::BeginPopup("Menu")) {
        // The row of an open menu must outlast its job.
        pointer_ = {row.root, row.depth != 0};
        draw_job_menu(job);
        ImGui::EndPopup();
    }
}

void JobsPanel::draw_job_buttons(const AnyJob& job, const Line& line) {
    line.go_to_button(0);
    if (!job.is_finished()) {
        const bool paused = job.state() == State::paused;
        const bool live = job.state() != State::cancelling;
        if (icon_button(paused ? Icon::play : Icon::pause, paused ? "Resume" : "Pause", false, live)) {
            paused ? job.resume() : job.pause();
        }
        line.go_to_button(1);
        if (icon_button(Icon::close, "Cancel", false, live)) job.cancel();
    } else {
        const JobEntry* entry = workspace_.jobs.list().find(job.id());
        const bool failed = entry != nullptr && entry->failed && job.state() != State::cancelled;
        if (workspace_.jobs.can_run_again(job) && icon_button(Icon::retry, failed ? "Retry" : "Run again")) {
            after_rows_ = [this, job, failed] {
                failed ? workspace_.jobs.retry_failed(job) : workspace_.jobs.run_again(job);
            };
        }
        line.go_to_button(1);
        const std::filesystem::path output = workspace_.jobs.output_folder(job);
        if (!output.empty() && icon_button(Icon::folder, "Show output folder")) workspace_.jobs.show_folder(output);
    }
    line.go_to_button(2);
    if (icon_button(Icon::more, "More")) ImGui::OpenPopup("Menu");
}

void JobsPanel::draw_job_menu(const AnyJob& job) {
    const Group group("Menu");
    if (!job.is_finished()) {
        for (const Priority priority : {Priority::high, Priority::normal, Priority::low}) {
            const std::string label = capitalised(to_string(priority)) + " priority";
            if (menu_item(label, 0, job.priority() == priority)) job.set_priority(priority);
        }
        ImGui::Separator();
    }
    if (menu_item("Show results", 0, false, !workspace_.jobs.list().batches_of(job).empty())) {
        workspace_.navigation.selected = job;
        workspace_.navigation.show(Tab::results);
    }
    if (menu_item("Run again", 0, false, workspace_.jobs.can_run_again(job))) {
        after_rows_ = [this, job] { workspace_.jobs.run_again(job); };
    }
    if (!job.is_finished()) {
        if (menu_item("Cancel", ImGuiKey_Delete)) job.cancel();
    } else if (menu_item("Clear", ImGuiKey_Delete, false, job.id() == job.root_id())) {
        after_rows_ = [this, job] { workspace_.jobs.clear(job); };
    }
}

void JobsPanel::draw_failed_item(const JobRow& row, const Line& line) {
    const ItemResult& item = row.batch->item(row.number);
    ImGui::PushID(row.batch.get());
    {
        const Group group(item.input, row.number);
        if (draw_ground(row, line, false)) workspace_.navigation.reveal(row.batch->input_folder() / item.input);
        draw_name(row, line, item.input, palette().text);
        const std::string step = step_prefix(row.job, *row.batch);
        // A narrow pane has room for just the step or else the cause, in place of the state.
        const bool is_narrow = line.summary == line.bar;
        if (is_narrow) {
            const std::string words = step.empty() ? item.message : row.batch->request().title();
            line.write(line.state, line.buttons + 2 * row_height(), words, palette().danger);
        } else {
            line.write(line.state, line.bar, "Failed", palette().danger);
            line.write(line.bar, line.buttons, step + item.message, palette().muted);
        }
        line.go_to_button(is_narrow ? 2 : 0);
        if (icon_button(Icon::retry, "Retry"))
            after_rows_ = [this, row] { workspace_.jobs.retry_item(*row.batch, row.number); };
    }
    ImGui::PopID();
}

void draw_answers(Workspace& workspace, const AnyJob& asker) {
    if (workspace.jobs.awaits_review(asker)) {
        if (!button("Review", Emphasis::primary)) return;
        workspace.navigation.selected = asker;
        return workspace.navigation.show(Tab::review);
    }
    const Question& question = *asker.question();
    std::optional<std::size_t> chosen;
    for (std::size_t choice = 0; choice < question.choices.size(); ++choice) {
        if (choice != 0) same_line_if_fits(button_width(question.choices[choice]) - 1);
        ImGui::PushID(static_cast<int>(choice));
        if (button(question.choices[choice], choice == question.safe_choice ? Emphasis::primary : Emphasis::normal)) {
            chosen = choice;
        }
        ImGui::PopID();
    }
    if (chosen) asker.answer(*chosen);
}

}  // namespace tw::ui
