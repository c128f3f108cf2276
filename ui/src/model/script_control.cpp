#include "model/script_control.hpp"

#include <algorithm>

namespace tw::ui {

namespace fs = std::filesystem;

void ScriptControl::start() {
    if (scripts() == nullptr || std::exchange(has_started_, true)) return;
    jobs_.chore("Follow the scripts", "Scripts are no longer reloaded", [this] { return scripts()->follow(); });
}

void ScriptControl::update() {
    if (scripts() == nullptr) return;
    if (paths_.project() != project_ || is_trusted() != was_trusted_) {
        project_ = paths_.project();
        was_trusted_ = is_trusted();
        scripts()->set_project(project_, was_trusted_);
    }
    tell_of_mistakes();
}

void ScriptControl::tell_of_mistakes() {
    std::set<std::string> present;
    const auto tell = [&](const char* title, const std::string& message) {
        if (!present.insert(message).second || mistakes_told_.contains(message)) return;
        toasts_.tell(LogLevel::error, title, message);
        toasts_.all().back().tab = Tab::scripts;
    };
    for (const ScriptFile& file : scripts()->files()) {
        if (!file.mistakes.empty()) tell("A script has a mistake", file.mistakes.front().message);
    }
    if (!scripts()->python_problem().empty()) tell("Scripts can't run", scripts()->python_problem());
    mistakes_told_ = std::move(present);
}

bool ScriptControl::is_trusted() const {
    return std::ranges::count(settings_.trusted_projects, paths_.project().string()) != 0;
}

void ScriptControl::set_trusted(bool trusted) {
    if (paths_.project().empty()) return;
    std::erase(settings_.trusted_projects, paths_.project().string());
    if (trusted) settings_.trusted_projects.push_back(paths_.project().string());
    update();
}

std::size_t ScriptControl::untrusted_count() const {
    return std::ranges::count(scripts()->files(), false, &ScriptFile::is_trusted);
}

fs::path ScriptControl::folder() const {
    return paths_.project().empty() ? scripts()->user_folder() : paths_.project() / scripts_folder_name;
}

void ScriptControl::create(ScriptEntry::Kind kind) {
    jobs_.chore("Create a script", "Can't create the script",
                [this, kind, in = folder(), project = paths_.project()]() -> Task<> {
                    bool is_first = false;
                    const fs::path file = co_await on_worker([&] {
                        is_first = !fs::exists(fs::symlink_status(in));
                        fs::path made = create_script(in, kind);
                        add_completion(in);
                        return made;
                    });
                    // The folder holds no script but the user's own.
                    if (is_first && project == paths_.project()) set_trusted(true);
                    toasts_.tell(
                        LogLevel::info, "Created " + file.filename().string(),
                        kind == ScriptEntry::Kind::panel ? "It is in the View menu." : "It is in the Tools menu.");
                    open(file, 0);
                });
}

void ScriptControl::set_up_completion() {
    jobs_.chore("Set up completion", "Can't set up completion", [this, in = folder()]() -> Task<> {
        co_await on_worker([&] { add_completion(in); });
        toasts_.tell(LogLevel::info, "Completion is set up", "Your text editor now finds the tickwork package.");
    });
}

void ScriptControl::open(const fs::path& file, std::uint32_t line) {
    jobs_.chore("Open a script", "Can't open the script",
                [this, file, line] { return host_.desktop.edit_text(file, line, settings_.text_editor); });
}

}  // namespace tw::ui
