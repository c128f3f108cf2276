#include "model/project.hpp"

#include <system_error>

#include <tickwork/tool/edit.hpp>
#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/recipe_text.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw::ui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_recent_projects = 8;

fs::path folder_of(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw FileError(path, error.message());
    return fs::is_directory(status) ? path : path.parent_path();
}

}  // namespace

void Project::open(const fs::path& path) {
    opening_.cancel();
    const fs::path full = workspace_.paths.in_full(path);
    opening_ = workspace_.jobs.chore("Open a project", "Can't open the project", [this, full]() -> Task<> {
        const fs::path folder = co_await on_worker([&] { return folder_of(full); });
        enter(folder);
        if (folder != full) workspace_.navigation.reveal(full);
    });
}

void Project::close() {
    enter({});
    workspace_.navigation.show({AssetRequest::Kind::project});
}

void Project::enter(const fs::path& folder) {
    workspace_.navigation.show(Tab::assets);
    if (folder != workspace_.paths.project()) {
        watcher_.cancel();
        reading_.cancel();
        steps_.clear();
        recipe_error_.clear();
        workspace_.paths.set_project(folder);
        workspace_.scripts.update();
        workspace_.navigation.show({AssetRequest::Kind::project, folder});
    }
    if (folder.empty()) return;
    std::vector<std::string>& recent = workspace_.settings.recent_projects;
    std::erase(recent, folder.string());
    recent.insert(recent.begin(), folder.string());
    recent.resize(std::min(recent.size(), most_recent_projects));
    refresh_recipe();
}

void Project::open_sample(bool run_batch) {
    workspace_.jobs.start({.name = "Create the sample project"}, [this, run_batch] { return start_sample(run_batch); });
}

Task<> Project::start_sample(bool run_batch) {
    const ShellOptions& host = workspace_.host;
    co_await host.create_sample(host.desktop.sample_folder);
    enter(host.desktop.sample_folder);
    workspace_.scripts.set_trusted(true);
    if (!run_batch) co_return;
    const BatchRequest request = host.sample_batch(workspace_.tools, host.desktop.sample_folder);
    (co_await this_job()).set_name(request.title());
    workspace_.navigation.reveal(request.input);
    co_await workspace_.jobs.engine().run(request);
}

fs::path Project::recipe_file() const { return workspace_.paths.project() / recipe_name; }

void Project::refresh_recipe() {
    if (workspace_.paths.project().empty()) return;
    reading_.cancel();
    reading_ =
        workspace_.jobs.chore("Read the recipe", "Can't read the recipe", [this, file = recipe_file()]() -> Task<> {
            try {
                std::vector<std::string> scripted =
                    co_await on_worker([&file, tools = workspace_.tools] { return script_tools_in(file, tools); });
                if (Scripts* scripts = workspace_.scripts.scripts(); scripts != nullptr && !scripted.empty())
                    co_await scripts->load(std::move(scripted));
                steps_ = co_await on_worker([&file, tools = workspace_.tools] {
                    std::error_code error;
                    return fs::exists(file, error) ? load_recipe(file, tools).requests() : std::vector<BatchRequest>();
                });
                recipe_error_.clear();
                step_commands_.clear();
                for (const BatchRequest& step : steps_)
                    step_commands_.push_back(command_line(step, workspace_.host.program));
            } catch (const UsageError& mistake) {
                steps_.clear();
                if (std::exchange(recipe_error_, mistake.what()) != mistake.what()) throw;
            }
        });
}

void Project::save_step(const BatchRequest& request) {
    workspace_.jobs.chore("Save a step", "Can't save the step", [this, request, file = recipe_file()]() -> Task<> {
        co_await with_work([&](Work& work) {
            Edit edit(file.parent_path(), "Add " + request.title());
            RecipeText text(fs::exists(file) ? edit.read_text(file) : "");
            RecipeText::Keys keys{{"tool", request.tool->info.name}};
            keys.emplace_back("input", path_text(request.input.lexically_proximate(file.parent_path())));
            if (request.tool->writes)
                keys.emplace_back("output", path_text(request.output.lexically_proximate(file.parent_path())));
            if (!request.include.empty()) keys.emplace_back("include", request.include);
            if (!request.exclude.empty()) keys.emplace_back("exclude", request.exclude);
            keys.insert(keys.end(), request.values.begin(), request.values.end());
            text.add_step(keys);
            edit.write_text(file, text.text());
            edit.apply(work);
        });
        workspace_.toasts.tell(LogLevel::info, "Saved as a step",
                               request.title() + " is now in " + std::string(recipe_name));
        refresh_recipe();
    });
}

void Project::build_all() { workspace_.jobs.build("Build all", {{.recipe = recipe_file()}}); }

void Project::build_step(const std::string& title) {
    workspace_.jobs.build(title, {{.recipe = recipe_file(), .chosen = {{title}}}});
}

void Project::set_watching(bool on) {
    watcher_.cancel();
    if (!on) return;
    watcher_ = workspace_.jobs.start({.name = "Watch", .kind = JobKind::watcher}, [this, file = recipe_file()] {
        return workspace_.jobs.engine().watch({.recipe = file});
    });
}

}  // namespace tw::ui
