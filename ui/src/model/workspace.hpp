#pragma once

#include "model/command_control.hpp"
#include "model/job_control.hpp"
#include "model/navigation.hpp"
#include "model/recipe_status.hpp"
#include "model/script_control.hpp"
#include "model/toasts.hpp"
#include "model/typed_paths.hpp"

namespace tw::ui {

/// The parts of the editor's model, put together. The panels show them and send them commands.
struct Workspace {
    Workspace(Runner& runner, const Registry& registry, LogBook& log_book, ShellOptions options)
        : tools(registry),
          log(log_book),
          host(std::move(options)),
          jobs(runner, tools, host, log, toasts, navigation) {}

    const Registry& tools;
    LogBook& log;
    const ShellOptions host;
    Settings settings = host.settings.values;
    TypedPaths paths{host.desktop};
    Toasts toasts{log};
    Navigation navigation;
    JobControl jobs;
    CommandControl commands{host.commands, jobs, paths, toasts, navigation};
    ScriptControl scripts{host, settings, jobs, paths, toasts};
    RecipeControl recipe{tools, host, settings, jobs, commands, scripts, paths, toasts};
    RecipeStatus status{jobs, recipe};
};

}  // namespace tw::ui
