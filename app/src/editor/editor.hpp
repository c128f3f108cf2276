#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>

#include <tickwork/host/host.hpp>

namespace tw {

class Trace;
struct Catalogs;

struct EditorLaunch {
    std::filesystem::path folder;  ///< The project to open, or empty.
    std::size_t workers = 1;
    Trace* trace = nullptr;  ///< If given, it observes the runner and gets a span for each drawn frame.
    /// For `--window`: starts the run once the window is up. The editor quits when that job has finished.
    std::function<AnyJob(Runner&, Engine&, Catalogs&)> start;
    std::filesystem::path scripts_of;  ///< The project whose scripts that run needs, or empty.
    /// Its `on_batch`, `on_notice` and `on_command` hear of the editor's work too.
    EngineOptions listeners;
    /// Called once the window has closed, to write the report and the trace. It returns the exit status.
    /// If a cancelled job is still stuck by then, the process exits with that status and `run_editor` never returns.
    std::function<int()> finish;
};

/// Opens the window and runs the frame loop until the user quits, or SIGINT or SIGTERM arrives.
[[nodiscard]] int run_editor(const Host& host, const EditorLaunch& launch);

}  // namespace tw
