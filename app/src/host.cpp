#include <tickwork/host/host.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <tickwork/platform/terminal.hpp>
#include <tickwork/platform/user.hpp>

#include "editor/editor.hpp"
#include "exit_status.hpp"
#include "terminal/command_run.hpp"

namespace tw {
namespace {

using Action = Invocation::Action;

int run_in_window(const Host& host, const Invocation& invocation, CommandRun& run) {
    if (window_system() == WindowSystem::none) {
        const char* instead = invocation.window ? "leave out --window"
                              : host.sample     ? "try `tickwork demo`"
                                                : "see `tickwork --help`";
        throw UsageError(std::string("there is no display to open the editor on; to work in the terminal, ") + instead);
    }
    EditorLaunch launch{.workers = invocation.jobs, .trace = run.trace(), .finish = [&] { return run.finish(); }};
    if (invocation.action == Action::edit) {
        launch.folder = invocation.path;
    } else {
        launch.start = [&](Runner& runner, Engine& engine) { return run.start(runner, engine); };
        launch.on_batch = [&](const AnyJob& job, const std::shared_ptr<Batch>& batch) { run.on_batch(job, batch); };
        launch.on_notice = [&](const AnyJob& job, const BuildNotice& notice) { run.on_notice(job, notice); };
    }
    return run_editor(host, launch);
}

}  // namespace

int Host::run(int argc, const char* const* argv) const {
    survive_failed_writes();
    const auto screen = std::make_shared<Screen>();
    try {
        const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
        const Invocation invocation = parse_arguments(*this, words);
        if (invocation.action == Action::print) {
            if (std::fputs(invocation.text.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
                throw std::system_error(errno, std::generic_category(), "can't write to the standard output");
            }
            return exit_ok;
        }
        CommandRun run(*this, invocation, *screen);
        if (invocation.action == Action::edit || invocation.window) return run_in_window(*this, invocation, run);
        log_to(screen);
        return run.run_in_terminal();
    } catch (const UsageError& error) {
        screen->print_error(std::string("tickwork: ") + error.what());
        return exit_wrong_call;
    } catch (const std::exception& error) {
        screen->print_error(std::string("tickwork: ") + error.what());
        return exit_failed;
    }
}

}  // namespace tw
