#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// Opens a folder as the workspace's project, and runs its recipe. Nothing in a recipe runs until a command says so.
class Project {
public:
    explicit Project(Workspace& workspace) : workspace_(workspace) {}

    /// Given a file, it opens the file's folder and selects the file.
    void open(const std::filesystem::path& path);
    void close();
    [[nodiscard]] bool is_opening() const { return !opening_.is_finished(); }

    [[nodiscard]] bool has_sample() const { return static_cast<bool>(workspace_.host.create_sample); }
    /// Creates the sample project where it is missing, opens it, and with `run_batch` starts its batch.
    void open_sample(bool run_batch);

    /// Reads the recipe again, for `steps` and `recipe_error`.
    void refresh_recipe();
    [[nodiscard]] const std::vector<BatchRequest>& steps() const { return steps_; }
    /// What each step runs, as a command line.
    [[nodiscard]] const std::vector<std::string>& step_commands() const { return step_commands_; }
    [[nodiscard]] const std::string& recipe_error() const { return recipe_error_; }
    void save_step(const BatchRequest& request);

    void build_all();
    /// It is still planned with the whole recipe.
    void build_step(const std::string& title);
    [[nodiscard]] bool is_watching() const { return !watcher_.is_finished() && watcher_.state() != State::cancelling; }
    /// An empty handle while it is not watching.
    [[nodiscard]] AnyJob watcher() const { return is_watching() ? watcher_ : AnyJob(); }
    void set_watching(bool on);

private:
    Task<> start_sample(bool run_batch);
    void enter(const std::filesystem::path& folder);
    [[nodiscard]] std::filesystem::path recipe_file() const;

    Workspace& workspace_;
    std::vector<BatchRequest> steps_;
    std::vector<std::string> step_commands_;
    std::string recipe_error_;
    AnyJob opening_;
    AnyJob reading_;
    AnyJob watcher_;
};

}  // namespace tw::ui
