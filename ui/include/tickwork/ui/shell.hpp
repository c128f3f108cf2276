#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <tickwork/script/scripts.hpp>
#include <tickwork/tool/command.hpp>
#include <tickwork/tool/engine.hpp>
#include <tickwork/ui/log_book.hpp>
#include <tickwork/ui/previews.hpp>
#include <tickwork/ui/settings.hpp>

namespace tw::ui {

/// What the shell needs of the machine that it runs on.
struct Desktop {
    std::filesystem::path home;
    std::filesystem::path working_folder;  ///< Where relative paths start while no project is open.
    std::filesystem::path sample_folder;
    std::filesystem::path log_folder;
    /// Opens a folder in the file manager, or a file in the user's own program for it.
    std::function<Task<>(std::filesystem::path path)> open_outside;
    /// Writes the recent frames, steps and worker calls as a trace.
    std::function<Task<>(std::filesystem::path file)> export_trace;
    /// As `open_in_text_editor`.
    std::function<Task<>(std::filesystem::path file, std::uint32_t line, std::vector<std::string> editor)> edit_text;
};

/// A tab that the host adds.
struct ExtraPanel {
    std::string title;
    std::function<void()> draw;
    bool is_beside_assets = false;  ///< Until the user moves it.
};

struct ShellOptions {
    Desktop desktop;
    StoredSettings settings;
    std::vector<ExtraPanel> panels;
    /// Without these two, no sample project is offered.
    std::function<Task<>(std::filesystem::path folder)> create_sample;
    std::function<BatchRequest(const Registry& tools, const std::filesystem::path& folder)> sample_batch;
    /// Its `on_batch`, `on_notice` and `on_command` hear of the editor's work too.
    EngineOptions listeners;
    const Commands* commands = nullptr;  ///< These two must outlive the shell, and may be null.
    Scripts* scripts = nullptr;
    std::string program = "tickwork";  ///< For command lines.
    std::string title = "Tickwork";
};

/// All that is inside the editor's window: menus, panes, dialogs, and the model behind them.
/// It never touches the disk but through jobs. What the constructor is given must outlive it.
class Shell {
public:
    Shell(Runner& runner, const Registry& tools, Previews& previews, LogBook& log, ShellOptions options);
    /// Cancels every job of the runner.
    ~Shell();

    /// Keeps the model current, drawn or not: call it after updating the runner.
    /// Returns whether anything has happened since the last call that a frame may show.
    bool update();
    /// Fills the display. Call it inside a frame of the current `Context`.
    void draw();

    void open_project(const std::filesystem::path& folder);
    /// Takes a path that was dropped on the window, at the pointer.
    void drop(std::filesystem::path path);
    /// Gives a job a row of its own, even if it is a watcher, and selects it.
    void show_job(const AnyJob& job);

    /// As in `EditorContext`.
    [[nodiscard]] std::vector<std::filesystem::path> selection() const;
    void reveal(const std::filesystem::path& path);
    void start_command(const std::string& name, Values values);

    /// Quits at once, or asks first if jobs are running.
    void request_quit();
    [[nodiscard]] bool should_quit() const;

    /// For the window: the progress of the running jobs, and the project.
    [[nodiscard]] std::string title() const;
    [[nodiscard]] Duration budget() const;
    /// Empty if none is open.
    [[nodiscard]] const std::filesystem::path& project() const;
    [[nodiscard]] Engine& engine();
    /// A change is saved soon afterwards, by a job.
    [[nodiscard]] Settings& settings();
    /// Saves a change that no job has saved yet. It blocks, so it is for when the window has closed.
    void flush_settings();

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tw::ui
