#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/host/host.hpp>
#include <tickwork/script/scripts.hpp>

namespace tw {

class Screen;

/// A host's tools and commands, with those of scripts as they come and go.
struct Catalogs {
    /// `python` is the user's setting.
    Catalogs(const Host& host, Runner& runner, std::string python, std::function<void(JobId, std::string_view)> log);
    /// For a terminal, which trusts the project that it is told to run. With an empty one, it has no scripts.
    Catalogs(const Host& host, Runner& runner, const std::filesystem::path& project, Screen& screen);

    /// For `EngineOptions::load_tools`.
    [[nodiscard]] std::function<Task<>(std::vector<std::string>)> loader();

    Registry tools;
    Commands commands;
    std::optional<Scripts> scripts;  ///< None if the host has no scripts.
};

/// What a project's scripts declare, to check a command line or a recipe by. They can't be run from here.
struct ScriptsAtStart {
    Registry tools;  ///< The host's own too, as are the commands.
    Commands commands;
    std::vector<ScriptFile> files;
    std::string python_problem;
};

/// As `Scripts::load`, but it blocks.
[[nodiscard]] ScriptsAtStart load_scripts_at_start(const Host& host, const std::filesystem::path& project,
                                                   const std::vector<std::string>& names, Screen& screen);

}  // namespace tw
