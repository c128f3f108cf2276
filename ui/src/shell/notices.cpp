#include "shell/notices.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "panels/job_look.hpp"

namespace tw::ui {
namespace {

/// Words in the status bar that lead to the Jobs panel.
bool status_link(const char* name, const std::string& label, ImU32 colour) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool pressed = ImGui::InvisibleButton(name, {text_width(label), em()});
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    draw_text(corner, text_width(label), label, colour);
    ImGui::SameLine(0, em(0.75F));
    return pressed;
}

bool is_paused(const AnyJob& job) { return job.state() == State::paused; }

/// Looks at the first jobs only, so that a frame costs no more as they pile up.
std::size_t count_paused(const JobList& jobs) {
    return std::ranges::count_if(jobs.running() | std::views::values | std::views::take(256), is_paused);
}

std::string describe_unfinished(const JobList& jobs) {
    const std::size_t paused = count_paused(jobs);
    const std::size_t running = jobs.running().size() - paused;
    if (paused == 0) return with_commas(running) + " running";
    return (running == 0 ? "" : with_commas(running) + " running, ") + with_commas(paused) + " paused";
}

/// How a watch stands, and whether there is nothing to say beyond that it is on.
struct WatchState {
    StateLook look{"Watching", palette().accent};
    bool is_calm = true;
};

WatchState state_of_watch(JobList& jobs, const AnyJob& watcher) {
    const JobEntry* entry = jobs.find(watcher.id());
    if (watcher.is_finished() || entry == nullptr) return {};
    if (entry->is_held) return {{"Watch is held", palette().danger}, false};
    const std::vector<std::shared_ptr<Batch>> batches = jobs.batches_of(watcher);
    const std::size_t items = count_items(batches, ItemStatus::failed);
    const std::size_t steps = std::ranges::count(batches, State::failed, &Batch::state);
    std::string news = std::ranges::count(batches, State::running, &Batch::state) != 0 ? ", building" : "";
    if (items != 0) news += ", " + counted(items, "item") + " failed";
    if (steps != 0) news += ", " + counted(steps, "step") + " can't run";
    if (news.empty()) return {};
    return {{"Watching:" + news.substr(1), items + steps != 0 ? palette().danger : palette().accent}, false};
}

void draw_status(Workspace& workspace, Quitting& quitting, const AnyJob& watcher) {
    const JobList& jobs = workspace.jobs.list();
    const Palette& colours = palette();
    const WatchState watch = state_of_watch(workspace.jobs.list(), watcher);
    if (jobs.running().empty()) {
        if (watch.is_calm) status_link("Idle", "Ready", colours.muted);
    } else if (status_link("Running", describe_unfinished(jobs), colours.text)) {
        workspace.navigation.reveal(jobs.running().begin()->second);
    }
    if (const std::optional<double> progress = jobs.progress()) {
        progress_bar(*progress, em(6), colours.accent);
        ImGui::SameLine(0, em(0.75F));
    }
    if (!jobs.askers().empty() && status_link("Asking", counted(jobs.askers().size(), "question"), colours.warning)) {
        workspace.navigation.reveal(jobs.askers().begin()->second);
        workspace.navigation.show(Tab::review);
    }
    if (jobs.failed_count() != 0 &&
        status_link("Failed", with_commas(jobs.failed_count()) + " failed", colours.danger)) {
        workspace.navigation.reveal(std::ranges::find_if(jobs.entries(), &JobEntry::failed)->job);
    }
    if (!watcher.is_finished() && status_link("Watching", watch.look.word, watch.look.colour)) {
        workspace.navigation.reveal(watcher);
        workspace.navigation.show(Tab::details);
    }
    if (quitting.is_waiting() && status_link("Quitting", "Quits when they finish", colours.warning)) quitting.request();

    const Duration load =
        jobs.running().empty() ? Duration() : workspace.jobs.activity().load(workspace.jobs.runner().now());
    const std::string cost =
        std::format("jobs {:.1f} of {:.3g} ms per frame", std::chrono::duration<double, std::milli>(load).count(),
                    workspace.settings.budget_ms);
    const float spare = ImGui::GetContentRegionAvail().x - text_width(cost);
    if (spare < 0) return;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare);
    if (status_link("Cost", cost, colours.muted)) workspace.navigation.show(Tab::timeline);
}

double seconds_shown(const Toast& toast) { return toast.level == LogLevel::info ? 4 : 10; }

float words_width(float toast_width) { return toast_width - em(3.25F); }

/// Good news has one line, and a problem up to three for its cause.
float body_height(const Toast& toast, float toast_width) {
    if (toast.level == LogLevel::info) return em();
    return std::min(ImGui::CalcTextSize(toast.body.c_str(), nullptr, false, words_width(toast_width)).y, em(3));
}

ImVec2 size_of(const Toast& toast, float width) {
    return {width, toast.body.empty() ? em(2) : em(2.2F) + body_height(toast, width)};
}

/// The oldest give way to those that fit in the room, so that none covers the menus. The newest always shows.
std::size_t first_that_fits(Toasts& toasts, float width, float room) {
    std::size_t first = toasts.all().size();
    for (; first > 0; --first) {
        room -= size_of(toasts.all()[first - 1], width).y + em(0.5F);
        if (room < 0 && first < toasts.all().size()) break;
    }
    return first;
}

void draw_body(const Toast& toast, ImVec2 corner, float toast_width) {
    const ImVec2 size(words_width(toast_width), body_height(toast, toast_width));
    if (size.y < em(1.5F)) {
        if (draw_text(corner, size.x, toast.body, palette().muted)) tooltip(toast.body);
        return;
    }
    const ImVec4 clip = ImRect(corner, corner + size).ToVec4();
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, corner, palette().muted, toast.body.c_str(), nullptr, size.x,
                                        &clip);
    mark(toast.body, corner, corner + size);
    tooltip(toast.body);
}

/// Returns whether it was clicked.
bool draw_toast(const Toast& toast, ImVec2 corner, ImVec2 size) {
    const bool good = toast.level == LogLevel::info;
    const ImU32 colour = good ? palette().success : colour_of(toast.level);
    const bool clicked = ImGui::InvisibleButton("Toast", size);
    draw_icon(good ? Icon::check : Icon::warning, corner + ImVec2(em(1.25F), size.y / 2), em(1.125F), colour);
    draw_body(toast, corner + ImVec2(em(2.5F), em(1.7F)), size.x);
    ImGui::PushFont(Context::current().bold_font(), 0);
    draw_text(corner + ImVec2(em(2.5F), em(0.5F)), words_width(size.x), toast.title);
    ImGui::PopFont();
    return clicked;
}

void follow(Workspace& workspace, const Toast& toast) {
    if (toast.job) {
        workspace.navigation.reveal(toast.job);
        workspace.navigation.show(Tab::details);
        if (workspace.jobs.list().has_results(toast.job)) workspace.navigation.show(Tab::results);
        if (toast.job.question() != nullptr) workspace.navigation.show(Tab::review);
    } else if (!toast.folder.empty()) {
        workspace.jobs.show_folder(toast.folder);
    } else if (toast.tab) {
        workspace.navigation.show(*toast.tab);
    } else if (toast.level != LogLevel::info) {
        workspace.navigation.show(Tab::console);
    }
}

}  // namespace

void draw_status_bar(Workspace& workspace, Quitting& quitting, ImVec2 min, ImVec2 max, const AnyJob& watcher) {
    ImGui::SetCursorScreenPos(min);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().bar);
    ImGui::PushStyleVarY(ImGuiStyleVar_WindowPadding, std::floor((max.y - min.y - em()) / 2));
    const bool visible = ImGui::BeginChild("Status", max - min, ImGuiChildFlags_AlwaysUseWindowPadding,
                                           ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoNav);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    if (visible) {
        const Group group("Status");
        draw_status(workspace, quitting, watcher);
    }
    ImGui::EndChild();
}

void draw_toasts(Workspace& workspace, ImVec2 min, ImVec2 max) {
    if (ImGui::GetTopMostPopupModal() != nullptr) {
        // They would cover the dialog, so they wait for it.
        for (Toast& toast : workspace.toasts.all()) toast.shown_at.reset();
        return;
    }
    const double now = ImGui::GetTime();
    std::erase_if(workspace.toasts.all(),
                  [&](const Toast& toast) { return toast.shown_at && now >= *toast.shown_at + seconds_shown(toast); });
    std::optional<std::size_t> clicked;
    const float width = std::min(em(20), max.x - min.x - em());
    for (std::size_t index = first_that_fits(workspace.toasts, width, max.y - min.y);
         index < workspace.toasts.all().size(); ++index) {
        Toast& toast = workspace.toasts.all()[index];
        const ImVec2 size = size_of(toast, width);
        max.y -= size.y + em(0.5F);
        const ImVec2 corner(std::round((min.x + max.x - size.x) / 2), max.y);
        ImGui::SetNextWindowPos(corner);
        ImGui::SetNextWindowSize(size);
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
        ImGui::Begin(std::format("Toast {}", index).c_str(), nullptr,
                     ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing |
                         ImGuiWindowFlags_NoNav);
        ImGui::PopStyleVar();
        {
            const Group group("Toast");
            if (draw_toast(toast, corner, size)) clicked = index;
        }
        if (!toast.shown_at || ImGui::IsWindowHovered()) toast.shown_at = now;
        request_redraw(static_cast<float>(*toast.shown_at + seconds_shown(toast) - now));
        ImGui::End();
    }
    if (!clicked) return;
    const Toast toast = std::move(workspace.toasts.all()[*clicked]);
    workspace.toasts.all().erase(workspace.toasts.all().begin() + *clicked);
    follow(workspace, toast);
}

void Quitting::request() {
    if (stage_ != Stage::now) stage_ = workspace_.jobs.list().running().empty() ? Stage::now : Stage::to_ask;
}

bool Quitting::is_due() const {
    return stage_ == Stage::now || (stage_ == Stage::waiting && workspace_.jobs.list().running().empty());
}

void Quitting::wait_for_jobs() {
    stage_ = Stage::waiting;
    // A paused job would never finish.
    for (const auto& [id, job] : workspace_.jobs.list().running()) {
        if (is_paused(job)) job.resume();
    }
}

void Quitting::draw_dialog() {
    const std::string question = as_label("Quit " + workspace_.host.title + "?");
    const char* title = question.c_str();
    if (stage_ == Stage::to_ask) {
        stage_ = Stage::asking;
        // The list is fixed, so that the buttons stay where they are as jobs end.
        const auto first = workspace_.jobs.list().running() | std::views::values | std::views::take(4);
        listed_.clear();
        std::ranges::copy(first, std::back_inserter(listed_));
        ImGui::OpenPopup(title);
    }
    if (!begin_dialog(title, {em(28), 0})) return;
    {
        const Group group("Quit");
        paragraph(
            workspace_.jobs.list().running().empty()
                ? "The jobs have all finished by now, so quitting cancels nothing and leaves no file half written."
                : "Some jobs are unfinished. Cancelling keeps the files that are done, and leaves none half written.");
        for (const AnyJob& job : listed_) muted(job.name() + ": " + std::string(to_string(job.state())));
        ImGui::Spacing();
        if (button("Keep working", Emphasis::primary) || ImGui::IsKeyPressed(ImGuiKey_Escape)) stage_ = Stage::no;
        ImGui::SetItemDefaultFocus();
        same_line_if_fits(button_width("Quit when they finish"));
        if (button("Quit when they finish")) wait_for_jobs();
        tooltip("Resumes any that are paused. To stay after all, click the note in the status bar.");
        same_line_if_fits(button_width("Cancel them and quit"));
        if (button("Cancel them and quit")) stage_ = Stage::now;
        if (stage_ != Stage::asking) ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

}  // namespace tw::ui
