#include "model/recipe_control.hpp"

#include <algorithm>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/tool/edit.hpp>
#include <tickwork/tool/folder_watch.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw::ui {
namespace {

namespace fs = std::filesystem;

bool is_missing(const fs::path& file) { return status_of(name_of(file)).kind == FileKind::absent; }

/// A build refuses a file with no key, but here it is a recipe that is yet to be written.
Recipe read_or_start(const fs::path& file, const Registry& tools, Work& work) {
    try {
        return is_missing(file) ? Recipe{file} : load_recipe(file, tools);
    } catch (const UsageError&) {
        if (status_of(name_of(file)).kind != FileKind::file || !RecipeText::is_blank(to_text(read_file(file, work))))
            throw;
        return {file};
    }
}

std::string without_folder(const std::string& message, const fs::path& file) {
    return replace_all(message, file.string(), recipe_name);
}

}  // namespace

void RecipeControl::update() {
    if (project_ != paths_.project()) {
        watcher_.cancel();
        follower_.cancel();
        project_ = paths_.project();
        mistake_.clear();
        profile_.clear();
        take({});
        is_read_ = false;
        if (!project_.empty())
            follower_ = jobs_.chore("Follow the recipe", "Can't read the recipe", [this] { return follow(); });
    }
    const auto is_known = [](const Tool& tool, const Tool* known) { return &tool == known; };
    if (std::ranges::equal(tools_.all(), known_tools_, is_known)) return;
    known_tools_.clear();
    for (const Tool& tool : tools_.all()) known_tools_.emplace_back(&tool);
    refresh();
}

Task<> RecipeControl::follow() {
    FolderWatch watch(jobs_.runner().workers(), std::chrono::milliseconds(50));
    co_await with_work([&watch, recipe_file = file()](Work& work) {
        try {
            watch.follow(recipe_file, FolderWatch::Depth::itself, work);
        } catch (const FileError&) {
            return;  // At the system's limit on watches, `refresh` still works.
        }
    });
    for (;;) {
        const Event<> news = news_ = Event<>();
        co_await read();
        co_await when_any(watch.changes(), news);
    }
}

Task<> RecipeControl::read() {
    const Permit turn = co_await turn_.acquire();
    const fs::path recipe_file = file();
    try {
        std::vector<std::string> scripted =
            co_await on_worker([&, tools = tools_] { return script_tools_in(recipe_file, tools); });
        if (Scripts* scripts = scripts_.scripts(); scripts != nullptr && !scripted.empty())
            co_await scripts->load(std::move(scripted));
        take(co_await with_work([&, tools = tools_](Work& work) { return read_or_start(recipe_file, tools, work); }));
        mistake_.clear();
    } catch (const std::runtime_error& error) {
        take({});
        const std::string mistake = without_folder(error.what(), recipe_file);
        if (std::exchange(mistake_, mistake) == mistake) co_return;
        toasts_.tell(LogLevel::error, "Can't read the recipe", mistake);
        toasts_.all().back().tab = Tab::recipe;
    }
}

void RecipeControl::take(Recipe recipe) {
    const bool is_changed = recipe != recipe_;
    // Where another name has taken the place of the chosen one, that profile was renamed.
    const auto place = std::ranges::find(recipe_.profiles, profile_);
    if (place != recipe_.profiles.end() && recipe.profiles.size() == recipe_.profiles.size() &&
        std::ranges::count(recipe.profiles, profile_) == 0) {
        settings_.profiles[project_.string()] = recipe.profiles[place - recipe_.profiles.begin()];
    }
    recipe_ = std::move(recipe);
    is_read_ = true;
    const auto chosen = settings_.profiles.find(project_.string());
    const bool is_there =
        chosen != settings_.profiles.end() && std::ranges::count(recipe_.profiles, chosen->second) > 0;
    const std::string profile = is_there ? chosen->second : recipe_.profile_named("");
    std::vector<BatchRequest> steps = recipe_.requests(profile);
    // A mistake holds a watch, which goes on with its profile once that is mended.
    const bool has_other_profile = !recipe_.file.empty() && std::exchange(profile_, profile) != profile;
    if (has_other_profile || is_changed) ++revision_;
    steps_ = std::move(steps);
    step_commands_.clear();
    for (const BatchRequest& step : steps_)
        step_commands_.push_back(step.is_enabled() ? command_line(step, host_.program) : "It is disabled.");
    if (has_other_profile && is_watching()) set_watching(true);
}

void RecipeControl::set_profile(const std::string& name) {
    settings_.profiles[project_.string()] = name;
    take(recipe_);
}

void RecipeControl::change(RecipeChange change, std::function<void(RecipeTable)> then) {
    ++changes_under_way_;
    jobs_.chore("Change the recipe", "Can't change the recipe",
                [this, change = std::move(change), recipe_file = file(), then = std::move(then)] {
                    return apply(change, recipe_file, then);
                });
}

Task<> RecipeControl::apply(RecipeChange change, fs::path recipe_file, std::function<void(RecipeTable)> then) {
    const Permit turn = co_await turn_.acquire();
    std::optional<RecipeText::Place> subject;
    Recipe changed;
    const auto make = [&, tools = tools_](Work& work) {
        Edit edit(recipe_file.parent_path(), change.title);
        const std::string before = is_missing(recipe_file) ? "" : edit.read_text(recipe_file);
        if (!RecipeText::is_blank(before)) std::ignore = parse_recipe(before, recipe_file, tools);
        RecipeDraft draft{RecipeText(before), recipe_file, tools};
        change.make(draft);
        changed = draft.read();
        subject = draft.subject;
        edit.write_text(recipe_file, draft.text.text());
        edit.apply(work);
    };
    std::string failure;
    try {
        co_await with_work(make);
    } catch (const std::exception& error) {
        failure = without_folder(error.what(), recipe_file);
    }
    --changes_under_way_;
    if (!failure.empty()) throw UsageError(failure);
    if (recipe_file != file()) co_return;
    take(std::move(changed));
    mistake_.clear();
    commands_.refresh_history();
    if (then && subject) then({recipe_.steps[subject->step], subject->override_index});
}

std::string RecipeControl::with_profile_name(const std::string& title) const {
    return profile_.empty() ? title : title + " (" + profile_ + ")";
}

void RecipeControl::build_all() { jobs_.build(with_profile_name("Build all"), {request()}); }

void RecipeControl::build_and_prune() {
    BuildRequest build = request();
    build.run.prune = true;
    jobs_.build(with_profile_name("Build and prune"), {build});
}

void RecipeControl::build_step(const std::string& title, std::vector<Name> items) {
    BuildRequest build = request();
    build.chosen.push_back({title, std::move(items)});
    jobs_.build(with_profile_name(title), {build});
}

void RecipeControl::set_watching(bool on) {
    watcher_.cancel();
    if (!on) return;
    watcher_ = jobs_.start({.name = with_profile_name("Watch"), .kind = JobKind::watcher},
                           [this, build = request()] { return jobs_.engine().watch(build); });
}

}  // namespace tw::ui
