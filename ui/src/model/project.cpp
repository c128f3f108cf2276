#include "model/project.hpp"

#include <system_error>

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
        workspace_.paths.set_project(folder);
        workspace_.scripts.update();
        workspace_.recipe.update();
        workspace_.navigation.show({AssetRequest::Kind::project, folder});
    }
    if (folder.empty()) return;
    std::vector<std::string>& recent = workspace_.settings.recent_projects;
    std::erase(recent, folder.string());
    recent.insert(recent.begin(), folder.string());
    recent.resize(std::min(recent.size(), most_recent_projects));
    workspace_.recipe.refresh();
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

}  // namespace tw::ui
