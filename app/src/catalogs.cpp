#include "catalogs.hpp"

#include <tickwork/platform/user.hpp>
#include <tickwork/ui/settings.hpp>

#include "terminal/screen.hpp"

namespace tw {
namespace {

ScriptOptions script_options(std::string python, std::function<void(JobId, std::string_view)> log) {
    const UserFolders folders = user_folders();
    return {folders.config / scripts_folder_name, folders.cache / "scripts", std::move(python), std::move(log)};
}

}  // namespace

Catalogs::Catalogs(const Host& host, Runner& runner, std::string python,
                   std::function<void(JobId, std::string_view)> log)
    : tools(host.tools), commands(host.commands) {
    if (host.has_scripts) scripts.emplace(runner, tools, commands, script_options(std::move(python), std::move(log)));
}

Catalogs::Catalogs(const Host& host, Runner& runner, const std::filesystem::path& project, Screen& screen)
    : tools(host.tools), commands(host.commands) {
    if (!host.has_scripts || project.empty()) return;
    const auto print = [&screen](JobId /*root*/, std::string_view lines) { screen.print_lines(lines); };
    scripts.emplace(runner, tools, commands,
                    script_options(ui::peek_settings(user_folders().config / "settings.json").python, print));
    scripts->set_project(project, true);
}

std::function<Task<>(std::vector<std::string>)> Catalogs::loader() {
    if (!scripts) return {};
    return std::bind_front(&Scripts::load, &*scripts);
}

ScriptsAtStart load_scripts_at_start(const Host& host, const std::filesystem::path& project,
                                     const std::vector<std::string>& names, Screen& screen) {
    Runner runner({.report_failure = [](const JobView&) {}});
    Catalogs catalogs(host, runner, project, screen);
    const AnyJob job = runner.start("Load the scripts", catalogs.scripts->load(names));
    while (!job.is_finished()) {
        const UpdateResult result = runner.update(std::chrono::milliseconds(10));
        if (!job.is_finished()) runner.sleep(result);
    }
    if (job.error()) std::rethrow_exception(job.error());
    ScriptsAtStart found{catalogs.tools, catalogs.commands, catalogs.scripts->files(),
                         catalogs.scripts->python_problem()};
    for (ScriptFile& file : found.files) file.loading = {};
    return found;
}

}  // namespace tw
