#include <tickwork/ui/shell.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include <imgui_internal.h>

#include <tickwork/platform/files.hpp>
#include <tickwork/ui/widgets.hpp>

#include "help/help_panel.hpp"
#include "model/settings_saver.hpp"
#include "panels/asset_steps_panel.hpp"
#include "panels/console_panel.hpp"
#include "panels/details_panel.hpp"
#include "panels/jobs_panel.hpp"
#include "panels/recipe_panel.hpp"
#include "panels/results_panel.hpp"
#include "panels/review_panel.hpp"
#include "panels/scripts_panel.hpp"
#include "panels/timeline_panel.hpp"
#include "panels/welcome.hpp"
#include "shell/command_palette.hpp"
#include "shell/host_panels.hpp"
#include "shell/menu_bar.hpp"
#include "shell/menus.hpp"
#include "shell/notices.hpp"
#include "shell/pane.hpp"
#include "tour/tour_panel.hpp"

namespace tw::ui {
namespace {

/// The length of the second of two panes, for a share of `whole`. Each keeps `least` for as long as both can.
float split(float whole, float share, float least) {
    least = std::min(least, whole * 0.42F);
    return std::round(std::clamp(whole * share, least, whole - least));
}

/// Keeps frames coming for what changes with no step to tell of it: progress from workers, and clocks.
void keep_drawing(const JobList& jobs) {
    const auto is_moving = [](const AnyJob& job) {
        return job.state() == State::running || job.state() == State::cancelling;
    };
    if (std::ranges::any_of(jobs.running() | std::views::values | std::views::take(64), is_moving)) {
        request_redraw(1.0F / 30);
    } else if (!jobs.running().empty()) {
        request_redraw(1);
    }
}

}  // namespace

class Shell::Parts {
public:
    Parts(Runner& runner, const Registry& tools, Previews& previews, LogBook& log, ShellOptions options)
        : workspace(runner, tools, log, std::move(options)),
          assets(runner, workspace.jobs.engine(), tools, previews,
                 {.open_form = [this](BatchRequest request) { workspace.navigation.form_to_open = std::move(request); },
                  .commands = workspace.host.commands,
                  .choose_command = std::bind_front(&CommandControl::choose, &workspace.commands),
                  .rename = std::bind_front(&CommandControl::rename, &workspace.commands),
                  .remove = std::bind_front(&CommandControl::remove, &workspace.commands),
                  .open_outside = std::bind_front(&JobControl::open_outside, &workspace.jobs)}) {
        assets.layout() = workspace.settings.layout.assets;
        const std::string& problem = workspace.host.settings.problem;
        if (!problem.empty()) workspace.toasts.tell(LogLevel::warning, "Using the default settings", problem);
    }

    void draw();
    /// Keeps the Assets pane and the model in step.
    void update_assets();

    Workspace workspace;
    AssetBrowser assets;
    Project project{workspace};
    SettingsSaver saver{workspace};
    Quitting quitting{workspace};
    JobsPanel jobs{workspace};

private:
    void draw_panes(ImVec2 min, ImVec2 max);
    [[nodiscard]] std::vector<Page> main_pages();
    [[nodiscard]] std::vector<Page> lower_pages();
    [[nodiscard]] std::vector<Page> side_pages();
    void draw_assets();
    void warn_of_shortcuts(std::span<const MenuEntry> entries);
    void choose_project();
    void go_to(Tab tab);

    FolderPicker picker_{workspace};
    OpenForm form_{workspace, assets, picker_};
    RecipePanel recipe_{workspace, assets};
    AssetStepsPanel asset_steps_{workspace, assets};
    ResultsPanel results_{workspace};
    ReviewPanel review_{workspace};
    HostPanels panels_{workspace, assets};
    ConsolePanel console_{workspace.log};
    TimelinePanel timeline_{workspace};
    TourPanel tour_{workspace};
    HelpPanel help_{workspace, [this] { return list_menu_entries(targets_); }};
    CommandPalette palette_{workspace, assets};
    MenuBar menu_bar_;
    Pane main_pane_{"Main tabs"};
    Pane beside_pane_{"Beside tabs"};
    Pane lower_pane_{"Lower tabs"};
    Pane side_pane_{"Side tabs"};
    bool results_have_room_ = false;  ///< In a low window, until a tab above is wanted.
    bool tour_open_ = false;
    bool scripts_open_ = false;
    std::filesystem::path trust_declined_;
    bool shows_loose_files_ = false;  ///< The Assets pane has something to show, even with no project.
    std::optional<Tab> to_focus_;
    std::set<std::string> shortcut_warnings_;
    const MenuTargets targets_{
        .workspace = workspace,
        .project = project,
        .assets = assets,
        .form = form_,
        .panels = panels_,
        .choose_project = [this] { choose_project(); },
        .open_palette =
            [this] {
                workspace.recipe.refresh();
                palette_.open();
            },
        .quit = [this] { quitting.request(); },
        .go_to = [this](Tab tab) { go_to(tab); },
    };
};

void Shell::Parts::update_assets() {
    using Kind = AssetRequest::Kind;
    workspace.settings.layout.assets = assets.layout();
    for (const auto& [kind, path, result, line] : std::exchange(workspace.navigation.assets_to_show, {})) {
        if (kind == Kind::project) assets.open(path);
        if (kind == Kind::file) assets.reveal(workspace.paths.in_full(path), line);
        if (kind == Kind::comparison) assets.compare(workspace.paths.in_full(path), workspace.paths.in_full(result));
        shows_loose_files_ = kind != Kind::project;
    }
}

void Shell::Parts::draw() {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(display);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin("Editor", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar(3);

    const ImVec2 top = ImGui::GetCursorScreenPos();
    const std::vector<MenuEntry> entries = list_menu_entries(targets_);
    const MenuBarResult menus = menu_bar_.draw(entries);
    if (menus.opened == "Tools") workspace.recipe.refresh();
    if (menus.opened == "Edit") workspace.commands.refresh_history();
    warn_of_shortcuts(entries);
    if (menus.search_pressed) targets_.open_palette();
    if (menus.chosen != nullptr) menus.chosen->run();
    if (const std::function<void()> chosen = palette_.draw(entries)) chosen();
    update_assets();
    if (form_.follow()) to_focus_ = Tab::form;
    review_.follow();
    asset_steps_.follow(side_pane_.front());

    const float status_top = display.y - em(1.5F);
    const float bar = draw_trust_bar(workspace, top, display.x, trust_declined_);
    draw_panes(top + ImVec2(0, bar), {display.x, status_top});
    draw_status_bar(workspace, quitting, {0, status_top}, display, workspace.recipe.watcher());
    picker_.draw();
    quitting.draw_dialog();
    ImGui::End();

    if (workspace.navigation.dropped) project.open(*std::exchange(workspace.navigation.dropped, std::nullopt));
    update_assets();
    assets.end_frame();
    workspace.status.end_frame();
    keep_drawing(workspace.jobs.list());
    workspace.scripts.start();
}

void Shell::Parts::draw_panes(ImVec2 min, ImVec2 max) {
    Layout& layout = workspace.settings.layout;
    const ImVec2 size = ImMax(max - min, ImVec2(1, 1));
    const float gap = splitter_gap();
    const float x = max.x - split(size.x, layout.side, em(17));
    const float least_results = results_have_room_ ? std::round(std::min(em(14.5F), size.y * 0.68F)) : 0;
    const float y = max.y - std::max(split(size.y, layout.bottom, em(10)), least_results);
    const std::vector<Tab> to_show = std::exchange(workspace.navigation.tabs_to_show, {});
    const std::optional<Tab> to_focus = std::exchange(to_focus_, std::nullopt);
    help_.follow(to_show);
    tour_open_ |= std::ranges::count(to_show, Tab::tour) != 0;
    scripts_open_ |= std::ranges::count(to_show, Tab::scripts) != 0;

    const std::vector<Page> beside = panels_.pages(true);
    const float middle = beside.empty() ? x : x - split(x - min.x, layout.beside, em(12));
    if (main_pane_.draw(min, {middle, y}, main_pages(), to_show, to_focus)) results_have_room_ = false;
    if (!beside.empty()) {
        beside_pane_.draw({middle + gap, min.y}, {x, y}, beside, to_show, to_focus);
        if (const float pull = splitter("Beside splitter", {middle, min.y}, y - min.y, true); pull != 0) {
            layout.beside = std::clamp((x - middle - pull) / (x - min.x), 0.0F, 1.0F);
        }
    }
    if (const auto tab = lower_pane_.draw({min.x, y + gap}, {x, max.y}, lower_pages(), to_show, to_focus))
        results_have_room_ = tab == Tab::results;
    side_pane_.draw({x + gap, min.y}, max, side_pages(), to_show, to_focus);
    if (const float pull = splitter("Side splitter", {x, min.y}, size.y, true); pull != 0) {
        layout.side = std::clamp((max.x - x - pull) / size.x, 0.0F, 1.0F);
    }
    if (const float pull = splitter("Lower splitter", {min.x, y}, x - min.x, false); pull != 0) {
        results_have_room_ = false;
        layout.bottom = std::clamp((max.y - y - pull) / size.y, 0.0F, 1.0F);
    }
    // A file that is shown large has its controls at the lower edge, and so has a form.
    if (main_pane_.front() != Tab::assets || !assets.is_viewing()) return draw_toasts(workspace, min, {x, y});
    if (side_pane_.front() == Tab::details) return draw_toasts(workspace, {x, min.y}, max);
    draw_toasts(workspace, min, {x, max.y});
}

std::vector<Page> Shell::Parts::main_pages() {
    std::vector<Page> pages;
    pages.push_back({.tab = Tab::assets, .title = "Assets", .draw = [this] { draw_assets(); }, .padded = false});
    if (!workspace.paths.project().empty()) pages.push_back({Tab::recipe, "Recipe", [this] { recipe_.draw(); }});
    if (!workspace.jobs.reviews().empty()) pages.push_back({Tab::review, "Review", [this] { review_.draw(); }});
    std::ranges::move(panels_.pages(false), std::back_inserter(pages));
    if (scripts_open_) {
        pages.push_back({.tab = Tab::scripts,
                         .title = "Scripts",
                         .draw = [this] { draw_scripts(workspace); },
                         .close = [this] { scripts_open_ = false; }});
    }
    std::ranges::move(help_.pages(), std::back_inserter(pages));
    if (tour_open_) {
        pages.push_back({.tab = Tab::tour,
                         .title = "Coroutine tour",
                         .draw = [this] { tour_.draw(); },
                         .close = [this] { tour_open_ = false; }});
    }
    return pages;
}

std::vector<Page> Shell::Parts::lower_pages() {
    return {
        {.tab = Tab::jobs,
         .title = "Jobs",
         .draw = [this] { jobs.draw(); },
         .padded = false,
         .draw_actions = [this] { jobs.draw_actions(); }},
        {Tab::results, "Results", [this] { results_.draw(); }},
        {Tab::console, "Console", [this] { console_.draw(); }},
        {Tab::timeline, "Timeline", [this] { timeline_.draw(); }},
    };
}

std::vector<Page> Shell::Parts::side_pages() {
    std::vector<Page> pages = {{Tab::details, "Details", [this] { draw_details(workspace); }}};
    if (!workspace.recipe.steps().empty()) pages.push_back({Tab::asset, "Asset", [this] { asset_steps_.draw(); }});
    if (form_.is_open()) {
        pages.push_back({.tab = Tab::form,
                         .title = std::string(form_.title()),
                         .draw = [this] { form_.draw(); },
                         .padded = false,
                         .close = [this] { form_.close(); }});
    }
    return pages;
}

void Shell::Parts::draw_assets() {
    if (!workspace.paths.project().empty() || shows_loose_files_) return assets.draw();
    if (!project.is_opening()) draw_welcome(workspace, project, targets_.choose_project);
}

void Shell::Parts::warn_of_shortcuts(std::span<const MenuEntry> entries) {
    for (const MenuEntry& entry : entries) {
        if (entry.command == nullptr || entry.shortcut != 0) continue;
        const std::string title = std::format("{} has no shortcut", entry.command->title());
        const std::string problem = shortcut_problem(*entry.command, entries);
        if (problem.empty() || !shortcut_warnings_.insert(title + problem).second) continue;
        workspace.toasts.tell(LogLevel::warning, title, problem);
    }
}

void Shell::Parts::choose_project() {
    const std::filesystem::path start = workspace.paths.project().empty() ? workspace.host.desktop.working_folder
                                                                          : workspace.paths.project().parent_path();
    picker_.open("Open a project", start, [this](const std::filesystem::path& folder) { project.open(folder); });
}

void Shell::Parts::go_to(Tab tab) {
    workspace.navigation.show(tab);
    if (tab == Tab::assets && !workspace.paths.project().empty()) return assets.focus();
    to_focus_ = tab;
}

Shell::Shell(Runner& runner, const Registry& tools, Previews& previews, LogBook& log, ShellOptions options)
    : parts_(std::make_unique<Parts>(runner, tools, previews, log, std::move(options))) {}

Shell::~Shell() = default;

bool Shell::update() {
    const bool changed = parts_->workspace.jobs.update();
    const bool logged = parts_->workspace.log.collect();
    parts_->workspace.commands.update();
    parts_->workspace.scripts.update();
    parts_->workspace.recipe.update();
    parts_->workspace.status.update();
    parts_->update_assets();
    if (!parts_->jobs.is_held()) parts_->workspace.jobs.list().trim();
    parts_->saver.update();
    return changed || logged;
}

void Shell::draw() { parts_->draw(); }

void Shell::open_project(const std::filesystem::path& folder) { parts_->project.open(folder); }

void Shell::drop(std::filesystem::path path) { parts_->workspace.navigation.dropped = std::move(path); }

void Shell::show_job(const AnyJob& job) {
    parts_->workspace.jobs.list().list(job);
    parts_->workspace.navigation.reveal(job);
}

std::vector<std::filesystem::path> Shell::selection() const {
    std::vector<std::filesystem::path> paths;
    for (const Name& name : parts_->assets.selected_names()) paths.push_back(path_of(name));
    return paths;
}

void Shell::reveal(const std::filesystem::path& path) { parts_->workspace.navigation.reveal(project() / path); }

void Shell::start_command(const std::string& name, Values values) {
    parts_->workspace.commands.start(name, parts_->assets.selected_names(), std::move(values));
}

void Shell::request_quit() { parts_->quitting.request(); }

bool Shell::should_quit() const { return parts_->quitting.is_due(); }

std::string Shell::title() const {
    std::string title;
    if (const std::optional<double> progress = parts_->workspace.jobs.list().progress()) {
        title = std::format("{:.0f} % · ", std::floor(*progress * 100));
    }
    const std::string name = project().filename().string();
    // Window systems take only UTF-8, so any other byte becomes the replacement character.
    for (const char* next = name.c_str(); *next != '\0';) {
        unsigned letter = 0;
        next += ImTextCharFromUtf8(&letter, next, nullptr);
        char encoded[5];
        title.append(encoded, ImTextCharToUtf8(encoded, letter));
    }
    return title + (name.empty() ? "" : " · ") + parts_->workspace.host.title;
}

Duration Shell::budget() const {
    return std::chrono::round<Duration>(std::chrono::duration<float, std::milli>(parts_->workspace.settings.budget_ms));
}

const std::filesystem::path& Shell::project() const { return parts_->workspace.paths.project(); }

Engine& Shell::engine() { return parts_->workspace.jobs.engine(); }

Settings& Shell::settings() { return parts_->workspace.settings; }

void Shell::flush_settings() { parts_->saver.flush(); }

}  // namespace tw::ui
