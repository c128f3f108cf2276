#include <tickwork/host/host.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <format>
#include <stdexcept>
#include <system_error>

#include <tickwork/platform/crash.hpp>
#include <tickwork/platform/terminal.hpp>
#include <tickwork/platform/user.hpp>

#include "editor/editor.hpp"
#include "exit_status.hpp"
#include "terminal/requested_run.hpp"
#include "terminal/script_list.hpp"

namespace tw {
namespace {

using Action = Invocation::Action;

int run_in_window(const Host& host, const Invocation& invocation, RequestedRun& run) {
    if (window_system() == WindowSystem::none) {
        const std::string instead = invocation.window ? "leave out --window"
                                    : host.sample     ? std::format("try `{} demo`", host.name)
                                                      : std::format("see `{} --help`", host.name);
        throw UsageError("there is no display to open the editor on; to work in the terminal, " + instead);
    }
    EditorLaunch launch{.workers = invocation.jobs, .trace = run.trace(), .finish = [&] { return run.finish(); }};
    if (invocation.action == Action::edit) {
        launch.folder = invocation.path;
    } else {
        launch.start = std::bind_front(&RequestedRun::start, &run);
        launch.scripts_of = run.scripts_of();
        launch.listeners = run.listeners();
    }
    return run_editor(host, launch);
}

/// `host` has its name and its title.
int run_named(const Host& host, int argc, const char* const* argv) {
    survive_failed_writes();
    report_crashes(host.name);
    const auto screen = std::make_shared<Screen>();
    try {
        for (const Command& command : host.commands.all()) {
            if (host.tools.find(command.info.name) == nullptr) continue;
            throw std::logic_error("a tool and a command are both named '" + command.info.name + "'");
        }
        const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
        const Invocation invocation = parse_arguments(host, words, *screen);
        if (invocation.action == Action::print) {
            if (std::fputs(invocation.text.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
                throw std::system_error(errno, std::generic_category(), "can't write to the standard output");
            }
            return exit_ok;
        }
        if (invocation.action == Action::list_scripts) return list_scripts(host, invocation.scripts_of, *screen);
        RequestedRun run(host, invocation, *screen);
        if (invocation.action == Action::edit || invocation.window) return run_in_window(host, invocation, run);
        log_to(screen);
        return run.run_in_terminal();
    } catch (const UsageError& error) {
        screen->print_error(host.name + ": " + error.what());
        return exit_wrong_call;
    } catch (const std::exception& error) {
        screen->print_error(host.name + ": " + error.what());
        return exit_failed;
    }
}

}  // namespace

int Host::run(int argc, const char* const* argv) const {
    Host named = *this;
    if (name.empty()) named.name = argc > 0 ? name_of(argv[0]).leaf() : "tickwork";
    if (title.empty()) named.title = named.name;
    return run_named(named, argc, argv);
}

}  // namespace tw
