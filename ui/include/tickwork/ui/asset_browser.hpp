#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/batch.hpp>
#include <tickwork/tool/command.hpp>
#include <tickwork/ui/settings.hpp>

namespace tw {

class Engine;
class Previews;

struct AssetSelection {
    std::filesystem::path folder;  ///< The folder on show, or empty if no project is open.
    std::size_t count = 0;         ///< How many of its files and folders are selected.
    std::filesystem::path file;    ///< The file in the preview, or empty.
};

/// What the browser asks of the shell. It is called from inside a runner update.
struct AssetCommands {
    /// Opens the form of `request.tool`, with `input` and `only` filled in.
    std::function<void(BatchRequest request)> open_form;
    /// The right-click menu offers those that take its files, and then calls `choose_command`.
    const Commands* commands = nullptr;
    std::function<void(const Command& command, std::vector<Name> selection)> choose_command;
    /// These two take full names in the project, and give the job that makes the edit. Without them, it offers neither.
    std::function<AnyJob(Name file, std::string new_name)> rename;
    std::function<AnyJob(std::vector<Name> files)> remove;
    /// Opens a file or a folder in the user's own program for it.
    std::function<void(const std::filesystem::path& path)> open_outside;
};

struct FoundFile {
    std::string path;        ///< From the project.
    bool is_output = false;  ///< A tool made it.
};

/// The Assets pane with its preview and its before-and-after view, and a form's live preview.
/// No member touches the disk: that is left to `JobKind::internal` jobs.
/// What the constructor is given must outlive the browser.
class AssetBrowser {
public:
    AssetBrowser(Runner& runner, Engine& engine, const Registry& tools, Previews& previews, AssetCommands commands);
    ~AssetBrowser();

    /// Shows a project, given as an absolute path. An empty path closes it.
    void open(const std::filesystem::path& project);
    /// Goes to a file's folder and selects it, or goes to a folder. It need not be in the project.
    /// With a line, counted from 1, the file then fills the pane, with that line marked if it is text.
    void reveal(const std::filesystem::path& path, std::uint64_t line = 0);
    /// Fills the pane with a result beside its source, until the user goes back.
    void compare(const std::filesystem::path& source, const std::filesystem::path& result);
    /// Gives the pane the keyboard.
    void focus();

    /// Fills what is left of the current ImGui window.
    void draw();

    /// Whether `draw_tool_preview` has anything to show: the tool makes one file of each image, and may run unasked.
    [[nodiscard]] bool can_preview(const Tool& tool) const;
    /// Shows, at the full width and about this height, what valid settings make of one file: the one in the preview if
    /// the request covers it, else the request's first. It restarts whenever the request's input or values change.
    void draw_tool_preview(const BatchRequest& request, float height);

    /// A button with a file's thumbnail, `side` pixels square. Returns whether it was pressed.
    bool draw_thumbnail(const std::string& file, const Stamp& stamp, float side);

    /// Call it once in each frame, after drawing. It cancels and frees whatever was not drawn.
    void end_frame();

    /// Whether one file, or a before and after, fills the pane.
    [[nodiscard]] bool is_viewing() const;
    [[nodiscard]] AssetSelection selection() const;
    /// The full names of the selected files and folders.
    [[nodiscard]] std::vector<Name> selected_names() const;
    /// Gathers the selected folders and the files that the tool takes, or else the folder on show, and then calls
    /// `open_form`.
    void open_form_on_selection(const Tool& tool);

    /// The project's files that best match every word of the query, best first, and sources before outputs.
    /// Call it in each frame: it gives the last answer until a worker has found the new one.
    [[nodiscard]] const std::vector<FoundFile>& find_files(std::string_view query);

    [[nodiscard]] ui::AssetLayout& layout();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tw
