#include <tickwork/tool/command.hpp>

#include <algorithm>
#include <array>

#include <tickwork/tool/tool.hpp>

#include "declare/declared.hpp"

namespace tw {

void Command::add(Parameter parameter) {
    constexpr auto host_flags =
        std::to_array<std::string_view>({"yes", "dry-run", "project", "jobs", "report", "trace", "window", "help"});
    const bool is_taken = std::ranges::count(host_flags, parameter.name) > 0;
    add_parameter(parameters, std::move(parameter), is_taken, info.name);
}

bool Command::takes_name(std::string_view name) const { return has_extension(name, info.extensions); }

std::string_view Command::title() const { return title_of(info.menu, info.name); }

bool Command::is_reserved(std::string_view name) {
    return Tool::is_reserved(name) || name == "undo" || name == "script";
}

void validate(const CommandRequest& request) {
    if (request.command == nullptr) throw UsageError("no command is chosen");
    const Command& command = *request.command;
    if (request.project.empty()) throw UsageError(command.info.name + " needs an open project");
    if (request.selection.empty() && command.info.selection == SelectionUse::required) {
        throw UsageError(command.info.name + " works on chosen files, and there are none");
    }
    command.make_options(with_full_paths(command.parameters, request.values, request.project));
}

}  // namespace tw
