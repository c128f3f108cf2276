#include "shell/menus.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "panels/timeline_panel.hpp"

namespace tw::ui {
namespace {

constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord ctrl_shift = ImGuiMod_Ctrl | ImGuiMod_Shift;

/// Adds commands to one menu of the bar. Their own `menu` names only the submenus under it.
class Menu {
public:
    Menu(std::vector<Command>& commands, const char* name) : commands_(commands), name_(name) {}

    void add(Command command) {
        command.menu.insert(command.menu.begin(), name_);
        command.starts_section = std::exchange(new_section_, false);
        commands_.push_back(std::move(command));
    }
    void new_section() { new_section_ = true; }

private:
    std::vector<Command>& commands_;
    const char* name_;
    bool new_section_ = false;
};

void add_file_menu(Menu menu, const CommandTargets& to) {
    const Workspace& workspace = to.workspace;
    const bool open = !workspace.paths.project().empty();
    menu.add({.label = "Open project…", .run = to.choose_project, .shortcut = ctrl | ImGuiKey_O});
    for (const std::string& folder : workspace.settings.recent_projects) {
        menu.add({.menu = {"Open recent"}, .label = folder, .run = [&to, folder] { to.project.open(folder); }});
    }
    if (to.project.has_sample())
        menu.add({.label = "Open the sample project", .run = [&] { to.project.open_sample(false); }});
    menu.new_section();
    menu.add({.label = "Show project folder",
              .run = [&to] { to.workspace.jobs.show_folder(to.workspace.paths.project()); },
              .enabled = open});
    menu.add({.label = "Close project", .run = [&] { to.project.close(); }, .enabled = open});
    menu.new_section();
    menu.add({.label = "Quit", .run = to.quit, .shortcut = ctrl | ImGuiKey_Q});
}

void open_form(const CommandTargets& to, const Tool& tool) {
    if (to.assets.selection().count != 0) return to.assets.open_form_on_selection(tool);
    to.workspace.navigation.form_to_open = BatchRequest{.tool = &tool};
}

void add_tools_menu(Menu menu, const CommandTargets& to) {
    Workspace& workspace = to.workspace;
    std::vector<const Tool*> tools;
    for (const Tool& tool : workspace.tools.tools()) tools.push_back(&tool);
    std::ranges::stable_sort(tools, {}, [](const Tool* tool) {
        return std::pair(tool->info.menu.find('/') == std::string::npos, std::string_view(tool->info.menu));
    });
    for (const Tool* tool : tools) {
        Command command{.label = std::format("{}…", tool->title()),
                        .run = [&to, tool] { open_form(to, *tool); },
                        .help = tool->info.help};
        for (const auto part : std::views::split(tool->info.menu, '/'))
            command.menu.emplace_back(part.begin(), part.end());
        if (!command.menu.empty()) command.menu.pop_back();
        menu.add(std::move(command));
    }
    if (const Tool* tool = to.form.tool()) {
        menu.add({.label = std::format("Run the form of {}", tool->title()),
                  .run = [&] { to.form.run(); },
                  .shortcut = ctrl | ImGuiKey_Enter,
                  .enabled = to.form.can_run()});
    }

    menu.new_section();
    const bool has_steps = !to.project.steps().empty();
    const std::string& mistake = to.project.recipe_error();
    const auto help = [&](const char* when_usable) {
        return has_steps          ? when_usable
               : !mistake.empty() ? mistake
                                  : "It needs a recipe. Save as step, in any form, starts one.";
    };
    menu.add({.label = "Build all",
              .run = [&] { to.project.build_all(); },
              .shortcut = ctrl | ImGuiKey_B,
              .enabled = !workspace.paths.project().empty() && (has_steps || !mistake.empty()),
              .help = help("Runs every step of the project's recipe.")});
    menu.add({.label = "Watch",
              .run = [&] { to.project.set_watching(!to.project.is_watching()); },
              .enabled = has_steps || to.project.is_watching(),
              .checked = to.project.is_watching(),
              .help = help("Builds the recipe, and again whenever an input or the recipe is saved.")});
    for (std::size_t index = 0; index < to.project.steps().size(); ++index) {
        const BatchRequest& step = to.project.steps()[index];
        menu.add({.menu = {"Steps"},
                  .label = step.title(),
                  .run = [&to, title = step.title()] { to.project.build_step(title); },
                  .help = to.project.step_commands()[index]});
    }
    if (!to.project.has_sample()) return;
    menu.new_section();
    menu.add({.label = "Run the sample batch",
              .run = [&] { to.project.open_sample(true); },
              .help = "Opens the sample project, and starts a batch on it to watch and cancel."});
}

void add_jobs_menu(Menu menu, const CommandTargets& to) {
    Workspace& workspace = to.workspace;
    JobList& jobs = workspace.jobs.list();
    const AnyJob job = workspace.navigation.selected;
    const bool live = workspace.jobs.can_control(job);
    const bool paused = job.state() == State::paused;
    menu.add({.label = paused ? "Resume" : "Pause",
              .run = [job, paused] { paused ? job.resume() : job.pause(); },
              .shortcut = ImGuiKey_F6,
              .enabled = live});
    menu.add({.label = "Cancel", .run = [job] { job.cancel(); }, .shortcut = ctrl | ImGuiKey_K, .enabled = live});
    menu.add({.label = "Run again",
              .run = [&workspace, job] { workspace.jobs.run_again(job); },
              .shortcut = ctrl | ImGuiKey_R,
              .enabled = workspace.jobs.can_run_again(job)});
    menu.add({.label = "Retry failed",
              .run = [&workspace, job] { workspace.jobs.retry_failed(job); },
              .shortcut = ctrl_shift | ImGuiKey_R,
              .enabled = !live && count_items(jobs.batches_of(job), ItemStatus::failed) != 0});
    menu.new_section();
    menu.add({.label = "Cancel all",
              .run = [&] { jobs.cancel_all(); },
              .shortcut = ctrl_shift | ImGuiKey_K,
              .enabled = jobs.entries().size() > jobs.finished_count()});
    menu.add({.label = "Clear finished",
              .run = [&] { workspace.jobs.clear_finished(); },
              .enabled = jobs.finished_count() != 0});
    menu.new_section();
    menu.add({.label = "Export trace", .run = [&] { export_trace(workspace); }});
}

void add_scale_menu(Menu& menu, Settings& settings) {
    constexpr std::array scales = {Settings::least_scale, 0.875F, 1.0F, 1.125F, 1.25F, 1.5F, 1.75F, 2.0F, 2.5F,
                                   Settings::most_scale};
    const auto set = [&](float scale) { return [&settings, scale] { settings.scale = scale; }; };
    const auto* const larger = std::ranges::upper_bound(scales, settings.scale);
    const auto* const not_smaller = std::ranges::lower_bound(scales, settings.scale);
    const std::vector<std::string> under = {std::format("Scale: {:.0f} %", settings.scale * 100)};
    menu.add({under, "Larger", set(larger == scales.end() ? scales.back() : *larger), ctrl | ImGuiKey_Equal});
    menu.add({under, "Smaller", set(not_smaller == scales.begin() ? scales.front() : not_smaller[-1]),
              ctrl | ImGuiKey_Minus});
    menu.add({under, "Normal size", set(1), ctrl | ImGuiKey_0});
}

void add_view_menu(Menu menu, const CommandTargets& to) {
    Workspace& workspace = to.workspace;
    menu.add({.label = "Command palette…", .run = to.open_palette, .shortcut = ctrl | ImGuiKey_P});
    menu.new_section();
    constexpr std::array<std::pair<const char*, Tab>, 6> tabs = {{{"Assets", Tab::assets},
                                                                  {"Jobs", Tab::jobs},
                                                                  {"Results", Tab::results},
                                                                  {"Console", Tab::console},
                                                                  {"Timeline", Tab::timeline},
                                                                  {"Details", Tab::details}}};
    int key = ImGuiKey_1;
    for (const auto& [title, tab] : tabs)
        menu.add({.label = title, .run = std::bind_front(to.go_to, tab), .shortcut = ctrl | key++});
    menu.add({.label = "Form",
              .run = std::bind_front(to.go_to, Tab::form),
              .shortcut = ctrl | key,
              .enabled = to.form.tool() != nullptr});
    for (std::size_t index = 0; index < workspace.host.panels.size(); ++index) {
        menu.add({.label = workspace.host.panels[index].title, .run = std::bind_front(to.go_to, extra_tab(index))});
    }
    menu.new_section();
    for (const Theme theme : {Theme::dark, Theme::light}) {
        menu.add({.label = theme == Theme::dark ? "Dark theme" : "Light theme",
                  .run = [&workspace, theme] { workspace.settings.theme = theme; },
                  .checked = workspace.settings.theme == theme});
    }
    add_scale_menu(menu, workspace.settings);
    menu.add({.label = "Reset layout", .run = [&] {
                  workspace.settings.layout = {};
                  to.assets.layout() = {};
              }});
}

void add_help_menu(Menu menu, const CommandTargets& to) {
    menu.add({.label = "Coroutine tour", .run = std::bind_front(to.go_to, Tab::tour), .shortcut = ImGuiKey_F1});
    menu.add({.label = "Show log folder",
              .run = [&] { to.workspace.jobs.show_folder(to.workspace.host.desktop.log_folder); }});
}

}  // namespace

std::vector<Command> list_commands(const CommandTargets& targets) {
    std::vector<Command> commands;
    add_file_menu({commands, "File"}, targets);
    add_tools_menu({commands, "Tools"}, targets);
    add_jobs_menu({commands, "Jobs"}, targets);
    add_view_menu({commands, "View"}, targets);
    add_help_menu({commands, "Help"}, targets);
    return commands;
}

}  // namespace tw::ui
