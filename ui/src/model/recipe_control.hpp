#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/command_control.hpp"
#include "model/recipe_changes.hpp"
#include "model/script_control.hpp"

namespace tw::ui {

/// The open project's recipe: keeps it read, changes it, and runs it. Nothing in it runs until a command says so.
class RecipeControl {
public:
    RecipeControl(const Registry& tools, const ShellOptions& host, Settings& settings, JobControl& jobs,
                  CommandControl& commands, ScriptControl& scripts, const TypedPaths& paths, Toasts& toasts)
        : tools_(tools),
          host_(host),
          settings_(settings),
          jobs_(jobs),
          commands_(commands),
          scripts_(scripts),
          paths_(paths),
          toasts_(toasts) {}

    /// Follows the project and the tools. Call it after each update.
    void update();
    /// Reads the file again, as it does by itself after a save, except on another machine.
    void refresh() { news_.set(); }

    [[nodiscard]] std::filesystem::path file() const { return project_ / recipe_name; }
    /// It is empty while the file is missing or has a mistake.
    [[nodiscard]] const Recipe& recipe() const { return recipe_; }
    /// "tickwork.toml:12: what is wrong", or empty.
    [[nodiscard]] const std::string& mistake() const { return mistake_; }
    [[nodiscard]] bool is_read() const { return is_read_; }
    /// The recipe's steps in the chosen profile, the disabled ones too.
    [[nodiscard]] const std::vector<BatchRequest>& steps() const { return steps_; }
    /// What each one runs, as a command line.
    [[nodiscard]] const std::vector<std::string>& step_commands() const { return step_commands_; }
    /// It rises whenever the recipe or the profile changes.
    [[nodiscard]] std::size_t revision() const { return revision_; }

    /// Empty if the recipe has none.
    [[nodiscard]] const std::string& profile() const { return profile_; }
    void set_profile(const std::string& name);

    /// Makes it as an edit, which Undo takes back. `then` gets the table that it was about, if it succeeds.
    void change(RecipeChange change, std::function<void(RecipeTable)> then = {});
    [[nodiscard]] bool is_changing() const { return changes_under_way_ != 0; }
    /// Opens the file in the user's text editor.
    void open_text(std::uint32_t line) { scripts_.open(file(), line); }

    [[nodiscard]] BuildRequest request() const { return {.recipe = file(), .profile = profile_}; }
    void build_all();
    void build_and_prune();
    /// It is still planned with the whole recipe. If any `items` are given, only those are built.
    void build_step(const std::string& title, std::vector<Name> items = {});
    [[nodiscard]] bool is_watching() const { return !watcher_.is_finished() && watcher_.state() != State::cancelling; }
    /// An empty handle while it is not watching.
    [[nodiscard]] AnyJob watcher() const { return is_watching() ? watcher_ : AnyJob(); }
    void set_watching(bool on);

private:
    Task<> follow();
    Task<> read();
    Task<> apply(RecipeChange change, std::filesystem::path recipe_file, std::function<void(RecipeTable)> then);
    void take(Recipe recipe);
    [[nodiscard]] std::string with_profile_name(const std::string& title) const;

    const Registry& tools_;
    const ShellOptions& host_;
    Settings& settings_;
    JobControl& jobs_;
    CommandControl& commands_;
    ScriptControl& scripts_;
    const TypedPaths& paths_;
    Toasts& toasts_;

    std::filesystem::path project_;
    std::vector<ToolRef> known_tools_;
    Recipe recipe_;
    std::string mistake_;
    bool is_read_ = false;
    std::string profile_;
    std::vector<BatchRequest> steps_;
    std::vector<std::string> step_commands_;
    std::size_t revision_ = 0;
    std::size_t changes_under_way_ = 0;
    Semaphore turn_{1, {.name = "its turn at the recipe"}};
    Event<> news_;
    AnyJob follower_;
    AnyJob watcher_;
};

}  // namespace tw::ui
