#include "shell/menus.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <tuple>

#include <tickwork/base/text.hpp>

#include "model/job_text.hpp"
#include "panels/timeline_panel.hpp"
#include "shell/shortcut.hpp"

namespace tw::ui {
namespace {

constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord ctrl_shift = ImGuiMod_Ctrl | ImGuiMod_Shift;

/// Adds entries to one menu of the bar. Their own `menu` names only the submenus under it.
class Menu {
public:
    Menu(std::vector<MenuEntry>& entries, const char* name) : entries_(entries), name_(name) {}

    void add(MenuEntry entry) {
        entry.menu.insert(entry.menu.begin(), name_);
        entry.starts_section = std::exchange(new_section_, false);
        entries_.push_back(std::move(entry));
    }
    void new_section() { new_section_ = true; }

private:
    std::vector<MenuEntry>& entries_;
    const char* name_;
    bool new_section_ = false;
};

void add_file_menu(Menu menu, const MenuTargets& to) {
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

void add_edit_menu(Menu menu, const MenuTargets& to) {
    CommandControl& commands = to.workspace.commands;
    const std::optional<PastEdit>& last = commands.last_edit();
    menu.add(
        {.label = last ? "Undo " + last->title : "Undo",
         .run = [&commands] { commands.undo(); },
         .shortcut = ctrl | ImGuiKey_Z,
         .enabled = commands.can_undo(),
         .help = last ? std::format("Restores {}.", counted(last->files, "file")) : "This project has no edit to undo.",
         .yields_to_typing = true});
    menu.add({.label = "Review the waiting edit",
              .run = std::bind_front(to.go_to, Tab::review),
              .enabled = !to.workspace.jobs.reviews().empty()});
}

void open_form(const MenuTargets& to, const Tool& tool) {
    if (to.assets.selection().count != 0) return to.assets.open_form_on_selection(tool);
    to.workspace.navigation.form_to_open = BatchRequest{.tool = &tool};
}

/// The menus above an entry with this path.
std::vector<std::string> submenus_of(std::string_view path) {
    std::vector<std::string> menus;
    for (const auto part : std::views::split(path, '/')) menus.emplace_back(part.begin(), part.end());
    if (!menus.empty()) menus.pop_back();
    return menus;
}

MenuEntry entry_of(const Command& command, const MenuTargets& to) {
    const bool has_project = !to.workspace.paths.project().empty();
    const bool lacks_files = command.info.selection == SelectionUse::required && to.assets.selection().count == 0;
    const char* hint = !has_project ? "\nOpen a project first." : lacks_files ? "\nSelect files in Assets first." : "";
    return {
        .menu = submenus_of(command.info.menu),
        .label = label_of(command),
        .run = [&to, kept = CommandRef(&command)] { to.workspace.commands.choose(*kept, to.assets.selected_names()); },
        .enabled = has_project && !lacks_files,
        .help = command.info.help + hint,
        .command = &command};
}

void add_tools_and_commands(Menu& menu, const MenuTargets& to) {
    std::vector<MenuEntry> entries;
    for (const Tool& tool : to.workspace.tools.all()) {
        entries.push_back({.menu = submenus_of(tool.info.menu),
                           .label = std::format("{}…", tool.title()),
                           .run = [&to, kept = ToolRef(&tool)] { open_form(to, *kept); },
                           .help = tool.info.help});
    }
    if (const Commands* commands = to.workspace.host.commands) {
        for (const Command& command : commands->all()) entries.push_back(entry_of(command, to));
    }
    std::ranges::stable_sort(entries, {}, [](const MenuEntry& entry) {
        return std::tuple<bool, const std::vector<std::string>&, const std::string&>(entry.menu.empty(), entry.menu,
                                                                                     entry.label);
    });
    for (MenuEntry& entry : entries) menu.add(std::move(entry));
}

/// A command gets its shortcut only if the editor, and each command before it, leaves that free.
void give_out_shortcuts(std::vector<MenuEntry>& entries) {
    for (MenuEntry& entry : entries) {
        if (entry.command == nullptr || entry.command->info.shortcut.empty()) continue;
        const ImGuiKeyChord keys = parse_shortcut(entry.command->info.shortcut);
        if (std::ranges::count(entries, keys, &MenuEntry::shortcut) != 0 || is_used_in_panes(keys)) continue;
        entry.shortcut = keys;
        entry.yields_to_typing = is_used_in_typing(keys);
    }
}

void add_tools_menu(Menu menu, const MenuTargets& to) {
    Workspace& workspace = to.workspace;
    add_tools_and_commands(menu, to);
    menu.add({.label = to.form.is_open() ? std::format("Run the form of {}", to.form.title()) : "Run the open form",
              .run = [&] { to.form.run(); },
              .shortcut = ctrl | ImGuiKey_Enter,
              .enabled = to.form.can_run()});

    menu.new_section();
    RecipeControl& recipe = workspace.recipe;
    const bool has_steps = !recipe.steps().empty();
    const std::string& mistake = recipe.mistake();
    const auto help = [&](const char* when_usable) {
        return has_steps          ? when_usable
               : !mistake.empty() ? mistake
                                  : "It needs a recipe. The Recipe tab starts one, as does Save as step in any form.";
    };
    menu.add({.label = "Build all",
              .run = [&] { recipe.build_all(); },
              .shortcut = ctrl | ImGuiKey_B,
              .enabled = !workspace.paths.project().empty() && (has_steps || !mistake.empty()),
              .help = help("Runs every step of the project's recipe.")});
    menu.add({.label = "Watch",
              .run = [&] { recipe.set_watching(!recipe.is_watching()); },
              .enabled = has_steps || recipe.is_watching(),
              .checked = recipe.is_watching(),
              .help = help("Builds the recipe, and again whenever an input or the recipe is saved.")});
    for (const std::string& profile : recipe.recipe().profiles) {
        menu.add({.menu = {"Profile"},
                  .label = profile,
                  .run = [&recipe, profile] { recipe.set_profile(profile); },
                  .checked = profile == recipe.profile()});
    }
    for (std::size_t index = 0; index < recipe.steps().size(); ++index) {
        const BatchRequest& step = recipe.steps()[index];
        menu.add({.menu = {"Steps"},
                  .label = step.title(),
                  .run = [&recipe, title = step.title()] { recipe.build_step(title); },
                  .enabled = step.is_enabled(),
                  .help = recipe.step_commands()[index]});
    }
    if (!to.project.has_sample()) return;
    menu.new_section();
    menu.add({.label = "Run the sample batch",
              .run = [&] { to.project.open_sample(true); },
              .help = "Opens the sample project, and starts a batch on it to watch and cancel."});
}

void add_scripts_menu(Menu menu, const MenuTargets& to) {
    using Kind = ScriptEntry::Kind;
    ScriptControl& scripts = to.workspace.scripts;
    if (scripts.scripts() == nullptr) return;
    for (const auto& [kind, help] :
         {std::pair(Kind::tool, "Makes files from files, as a batch."),
          {Kind::command, "Works on the selection or the project, and can change its files."},
          {Kind::panel, "A tab with widgets of your own."}}) {
        menu.add({.menu = {"New script"},
                  .label = capitalised(to_string(kind)),
                  .run = [&scripts, kind] { scripts.create(kind); },
                  .help = help});
    }
    menu.add(
        {.label = "Show all scripts", .run = std::bind_front(to.go_to, Tab::scripts), .shortcut = ctrl | ImGuiKey_8});
    menu.new_section();
    menu.add({.label = "Trust this project",
              .run = [&scripts] { scripts.set_trusted(!scripts.is_trusted()); },
              .enabled = !to.workspace.paths.project().empty(),
              .checked = scripts.is_trusted(),
              .help = "Lets the scripts in its editor-scripts folder run."});
    menu.add({.label = "Reload scripts",
              .run = [&scripts] { scripts.scripts()->reload(); },
              .help = "A script also reloads whenever you save it."});
    menu.add({.label = "Set up code completion",
              .run = [&scripts] { scripts.set_up_completion(); },
              .help = "Puts a copy of the tickwork package beside the scripts, for your text editor. Git ignores it."});
}

void add_jobs_menu(Menu menu, const MenuTargets& to) {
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

void add_view_menu(Menu menu, const MenuTargets& to) {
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
              .enabled = to.form.is_open()});
    menu.add({.label = "Recipe",
              .run = std::bind_front(to.go_to, Tab::recipe),
              .shortcut = ctrl | ImGuiKey_9,
              .enabled = !workspace.paths.project().empty()});
    menu.add(
        {.label = "Asset", .run = std::bind_front(to.go_to, Tab::asset), .enabled = !workspace.recipe.steps().empty()});
    menu.new_section();
    for (MenuEntry& entry : to.panels.menu_entries(to.go_to)) menu.add(std::move(entry));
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

void add_help_menu(Menu menu, const MenuTargets& to) {
    menu.add(
        {.label = "Manual", .run = [&] { to.workspace.navigation.show(Tab::manual); }, .shortcut = ctrl | ImGuiKey_F1});
    menu.add({.label = "Keys",
              .run = [&] { to.workspace.navigation.show(Tab::keys); },
              .shortcut = ImGuiMod_Shift | ImGuiKey_F1});
    menu.add({.label = "Coroutine tour", .run = std::bind_front(to.go_to, Tab::tour), .shortcut = ImGuiKey_F1});
    menu.add({.label = "Show log folder",
              .run = [&] { to.workspace.jobs.show_folder(to.workspace.host.desktop.log_folder); }});
}

}  // namespace

std::vector<MenuEntry> list_menu_entries(const MenuTargets& targets) {
    std::vector<MenuEntry> entries;
    add_file_menu({entries, "File"}, targets);
    add_edit_menu({entries, "Edit"}, targets);
    add_tools_menu({entries, "Tools"}, targets);
    add_scripts_menu({entries, "Scripts"}, targets);
    add_jobs_menu({entries, "Jobs"}, targets);
    add_view_menu({entries, "View"}, targets);
    add_help_menu({entries, "Help"}, targets);
    give_out_shortcuts(entries);
    return entries;
}

std::string shortcut_problem(const Command& command, std::span<const MenuEntry> entries) {
    const std::string& text = command.info.shortcut;
    if (text.empty()) return {};
    const ImGuiKeyChord keys = parse_shortcut(text);
    if (keys == 0) return std::format("'{}' is no shortcut; write one like Ctrl+Shift+M", text);
    const auto owner = std::ranges::find(entries, keys, &MenuEntry::shortcut);
    if (owner == entries.end()) return text + " is one of the editor's own keys";
    return owner->command == &command ? "" : std::format("{} belongs to {}", text, owner->label);
}

}  // namespace tw::ui
