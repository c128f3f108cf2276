#include "panels/details_panel.hpp"

#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"
#include "panels/jobs_panel.hpp"
#include "panels/python_stack.hpp"

namespace tw::ui {
namespace {

constexpr std::size_t failures_shown = 4;
constexpr std::size_t frames_shown = 16;
constexpr std::size_t log_lines_shown = 12;

void draw_progress_of(const AnyJob& job, Batches batches) {
    const StateLook look = look_of(job, batches);
    text(look.word, look.colour);
    if (const std::string time = time_of(job); !time.empty()) {
        align_right(text_width(time));
        muted(time);
    }
    if (!job.is_finished() && fraction_of(job) >= 0) {
        progress_bar(fraction_of(job), ImGui::GetContentRegionAvail().x, look.colour);
    }
    // One line while it changes, so that the buttons below stay where they are.
    const bool is_one_batch = batches.size() == 1 && batches.front()->state() == State::running;
    if (!job.is_finished()) return text(is_one_batch ? batches.front()->tally() : summary_of(job, batches));
    const std::string summary = summary_of(job, batches);
    if (!summary.empty()) paragraph(summary, job.state() == State::failed ? palette().danger : 0);
}

void draw_controls(Workspace& workspace, const AnyJob& job, Batches batches) {
    bool first = true;
    const auto offer = [&](std::string_view label) {
        if (!std::exchange(first, false)) same_line_if_fits(button_width(label));
        return button(label);
    };
    if (workspace.jobs.can_control(job)) {
        const bool paused = job.state() == State::paused;
        if (offer("Cancel")) job.cancel();
        if (offer(paused ? "Resume" : "Pause")) paused ? job.resume() : job.pause();
        const std::array<std::string, 3> priorities = {"Low priority", "Normal priority", "High priority"};
        auto priority = static_cast<std::size_t>(job.priority());
        same_line_if_fits(em(8.5F));
        if (combo("Priority", priority, priorities, em(8.5F))) job.set_priority(static_cast<Priority>(priority));
        if (job.kind() == JobKind::watcher && !batches.empty() && offer("Show results"))
            workspace.navigation.show(Tab::results);
        return;
    }
    if (count_items(batches, ItemStatus::failed) != 0 && offer("Retry failed")) workspace.jobs.retry_failed(job);
    if (workspace.jobs.can_run_again(job) && offer("Run again")) workspace.jobs.run_again(job);
    if (workspace.jobs.list().has_results(job) && offer("Show results")) workspace.navigation.show(Tab::results);
    const std::filesystem::path output = workspace.jobs.output_folder(job);
    if (!output.empty() && offer("Show output folder")) workspace.jobs.show_folder(output);
    if (job.state() == State::failed && offer("Copy error")) ImGui::SetClipboardText(failure_text(job).c_str());
}

void draw_questions(Workspace& workspace, const AnyJob& job) {
    for (const auto& [id, asker] : workspace.jobs.list().askers() | std::views::take(frames_shown)) {
        if (asker.question() == nullptr || (asker != job && asker.root_id() != job.id())) continue;
        const Group group("Question", id);
        section("Question");
        paragraph(asker.question()->text, palette().warning);
        draw_answers(workspace, asker);
    }
}

void draw_failures(Workspace& workspace, const AnyJob& job, Batches batches) {
    const std::size_t count = count_items(batches, ItemStatus::failed);
    if (count == 0) return;
    section("Failed items");
    std::size_t shown = 0;
    for (const auto& batch : batches) {
        const auto failures = batch->with_status(ItemStatus::failed) | std::views::take(failures_shown - shown);
        if (!failures.empty() && !step_prefix(job, *batch).empty()) text("In " + batch->request().title());
        for (const std::size_t index : failures) {
            text(batch->item(index).input, palette().danger);
            paragraph(batch->item(index).message, palette().muted);
            const Group group("Traceback", shown++);
            if (batch->request().tool->info.script && workspace.settings.layout.show_job_internals)
                draw_python_stack(workspace, parse_stack(batch->item(index).log));
        }
    }
    if (count > shown) muted(with_commas(count - shown) + " more in Results");
}

void draw_steps(const Workspace& workspace, Batches batches) {
    if (batches.empty()) return;
    if (batches.size() == 1) {
        section("Folders");
        const BatchRequest& request = batches.front()->request();
        fact("Input", request.input == workspace.paths.project() ? "the whole project"
                                                                 : workspace.paths.abbreviate(request.input));
        if (!request.output.empty()) fact("Output", workspace.paths.abbreviate(request.output));
        return;
    }
    section("Steps");
    for (const auto& batch : batches) {
        const Group group(batch->request().title(), &batch - batches.data());
        const bool has_stopped = batch->state() == State::failed;
        const std::string outcome = has_stopped ? batch->error() : batch->tally();
        text(batch->request().title());
        align_right(text_width(outcome));
        text(outcome, has_stopped || batch->count(ItemStatus::failed) != 0 ? palette().danger : palette().muted);
    }
}

/// A heading that folds what follows it. Returns `is_open`.
bool fold(std::string_view title, bool& is_open) {
    ImGui::Spacing();
    ImGui::Separator();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    if (ImGui::Selectable("##fold")) is_open = !is_open;
    draw_icon(is_open ? Icon::chevron_down : Icon::chevron_right, corner + ImVec2(em(0.4F), em(0.5F)), em(),
              palette().muted);
    ImGui::PushFont(Context::current().bold_font(), 0);
    draw_text(corner + ImVec2(em(1.1F), 0), ImGui::GetContentRegionAvail().x - em(1.1F), title);
    ImGui::PopFont();
    return is_open;
}

/// Returns whether it had a stack to show.
bool draw_script(Workspace& workspace, const AnyJob& job) {
    const Scripts* scripts = workspace.scripts.scripts();
    if (scripts == nullptr) return false;
    const std::vector<StackFrame> stack =
        job.is_finished() ? parse_stack(traceback_in(job.error())) : scripts->stack_of(job);
    if (stack.empty()) return false;
    section(job.is_finished() ? "Traceback" : "Python stack");
    draw_python_stack(workspace, stack);
    return true;
}

void draw_cost(const AnyJob& job) {
    if (!job.is_finished()) {
        const std::string waiting_on = job.waiting_on();
        fact("Waiting on", waiting_on.empty() ? "nothing" : waiting_on);
    }
    fact("Phase", job.phase() == Phase::resources ? "resources" : "logic");
    fact("Busy", std::format("{} of {}", time_text(job.busy_time()), time_text(job.wall_time())));
    tooltip("Time in its steps on the editor's thread, against the time since it began. Workers' time is not in it.");
    fact("Longest step", time_text(job.longest_step()));
    if (const std::optional<Overrun> overrun = job.overrun())
        fact("Over budget", overrun->describe(), palette().warning);
}

void draw_await_stack(const AnyJob& job) {
    const std::vector<AwaitPoint> stack = job.await_stack(frames_shown);
    if (stack.empty()) return;
    section(job.is_finished() ? "Where it failed" : "Await stack");
    const Group group("Await stack");
    for (const AwaitPoint& point : stack) {
        const std::string place = point.place();
        text(point.function() + "()");
        align_right(text_width(place));
        muted(place);
    }
}

/// Leaves out the await stack that follows a failure, which has its place under "For programmers".
void draw_log(const LogBook& log, JobId root) {
    std::vector<const LogLine*> latest;
    for (const LogLine& line : log.lines() | std::views::reverse) {
        const bool is_await_point = line.level == LogLevel::error && line.text.starts_with("    in ");
        if (line.job == root && !is_await_point) latest.push_back(&line);
        if (latest.size() == log_lines_shown) break;
    }
    if (latest.empty()) return;
    section("Log");
    const Group group("Log");
    for (const LogLine* line : latest | std::views::reverse) paragraph(line->text, colour_of(line->level));
}

}  // namespace

void draw_details(Workspace& workspace) {
    const AnyJob job = workspace.navigation.selected;
    if (!job) return empty_state("No job selected", "Select one in Jobs to see how far it is, and what failed.");
    const std::vector<std::shared_ptr<Batch>> batches = workspace.jobs.list().batches_of(job);
    heading(job.name(), 1.125F);
    draw_progress_of(job, batches);
    draw_controls(workspace, job, batches);
    draw_questions(workspace, job);
    draw_failures(workspace, job, batches);
    draw_steps(workspace, batches);
    if (fold("For programmers", workspace.settings.layout.show_job_internals)) {
        draw_cost(job);
        if (!draw_script(workspace, job)) draw_await_stack(job);
    }
    draw_log(workspace.log, job.root_id());
}

}  // namespace tw::ui
