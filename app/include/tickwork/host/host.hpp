#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/coro/coro.hpp>
#include <tickwork/tool/command_context.hpp>
#include <tickwork/tool/engine.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {

/// What a panel or an update callback may use. It lives as long as the window.
struct EditorContext {
    Runner& runner;
    Engine& engine;
    const Registry& tools;
    const std::filesystem::path& project;  ///< The open folder, or empty.
    /// The files and folders that are selected in Assets, in full.
    std::function<std::vector<std::filesystem::path>()> selection;
    /// Selects a file or a folder in Assets.
    std::function<void(const std::filesystem::path& path)> reveal;
    /// Starts one of the host's commands on the selection, without its form. Throws `UsageError` for an unknown name.
    std::function<void(const std::string& command, Values values)> start;
};

/// A tab of the tool author's own, drawn with Dear ImGui.
struct Panel {
    std::string title;
    std::function<void(EditorContext&)> draw;
    /// Whether it starts beside Assets, rather than as a tab in its place. The user can move it.
    bool is_beside_assets = false;
};

/// A project to try the tools on, which the first start offers and `demo` builds.
struct Sample {
    /// Fills a folder, `tickwork.toml` included. It keeps any file that is already there.
    std::function<Task<>(std::filesystem::path folder)> create;
    /// A batch on that folder which lasts long enough to watch and cancel.
    std::function<BatchRequest(const Registry& tools, const std::filesystem::path& folder)> batch;
    /// If given, `demo` calls it first. It throws `UsageError` for a folder that holds some other project.
    std::function<void(const std::filesystem::path& folder)> check;
};

/// A program's tools, commands and panels. Fill it in `main`, and return `run(argc, argv)`.
struct Host {
    Registry tools;
    std::vector<Panel> panels;
    /// Called in every update of the editor, like Unity's `EditorApplication.update`.
    std::vector<std::function<void(EditorContext&)>> updates;
    std::optional<Sample> sample;
    Commands commands;
    /// Whether it runs editor scripts in Python: the project's, the user's and the standard ones.
    bool has_scripts = false;
    std::string name;   ///< For `--help` and messages. If empty, that of the program's file.
    std::string title;  ///< For the window. If empty, the name.

    /// Does what the command line says, in the window or in the terminal, and returns the exit status.
    [[nodiscard]] int run(int argc, const char* const* argv) const;
};

/// Adds Tickwork's own tools. It is in the library `tickwork::tools`.
void add_builtin_tools(Host& host);

}  // namespace tw
