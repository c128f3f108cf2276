#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include <tickwork/host/host.hpp>

namespace tw {

class Screen;

/// What a command line asks for.
struct Invocation {
    enum class Action { print, edit, run_tool, run_command, list_scripts, build, demo };

    Action action = Action::print;
    std::string text;                ///< For `print`: help, the version or the list of tools.
    std::filesystem::path path;      ///< The folder to open or to fill, or the recipe.
    BatchRequest request;            ///< For `run_tool`. Its `run` also holds the flags of `build` and `demo`.
    CommandRequest command;          ///< For `run_command`.
    std::vector<std::string> steps;  ///< For `build`: if not empty, only those with these names run.
    std::string profile;             ///< For `build` and `demo`. If empty, the recipe's first.

    std::filesystem::path scripts_of;  ///< For `script`: the project whose scripts it loads.

    std::size_t jobs = 1;
    bool watch = false;
    bool window = false;
    std::filesystem::path report;
    std::filesystem::path trace;
};

/// `words` are those after the program's name. Throws `UsageError`.
[[nodiscard]] Invocation parse_arguments(const Host& host, std::span<const std::string> words, Screen& screen);

}  // namespace tw
