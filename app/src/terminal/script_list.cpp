#include "terminal/script_list.hpp"

#include <algorithm>
#include <format>

#include "catalogs.hpp"
#include "exit_status.hpp"

namespace tw {
namespace {

std::string help_of(const ScriptEntry& entry, const ScriptsAtStart& scripts) {
    if (entry.is_overridden) return "Another script has this name, and goes first.";
    if (entry.kind == ScriptEntry::Kind::tool) return scripts.tools.find(entry.name)->info.help;
    if (entry.kind == ScriptEntry::Kind::command) return scripts.commands.find(entry.name)->info.help;
    return std::format("In the editor: View > {}.", entry.menu);
}

}  // namespace

int list_scripts(const Host& host, const std::filesystem::path& project, Screen& screen) {
    using Owner = ScriptFile::Owner;
    const ScriptsAtStart scripts = load_scripts_at_start(host, project, {}, screen);
    std::size_t width = 0;
    for (const ScriptFile& file : scripts.files) {
        for (const ScriptEntry& entry : file.entries) width = std::max(width, entry.name.size());
    }
    for (const auto& [owner, heading] : {std::pair(Owner::project, "This project's scripts:"),
                                         {Owner::user, "Your own scripts:"},
                                         {Owner::standard, "Standard scripts:"}}) {
        bool is_first = true;
        for (const ScriptFile& file : scripts.files) {
            for (const ScriptEntry& entry : file.entries) {
                if (file.owner != owner) continue;
                if (std::exchange(is_first, false)) screen.print(heading);
                screen.print(std::format("  {:{}}  {:7}  {}", entry.name, width, to_string(entry.kind),
                                         help_of(entry, scripts)));
            }
        }
    }
    int status = exit_ok;
    const auto complain = [&](const std::string& message) {
        screen.print_error(labelled("error", message));
        status = exit_failed;
    };
    for (const ScriptFile& file : scripts.files) {
        for (const ScriptMistake& mistake : file.mistakes) complain(mistake.message);
    }
    if (!scripts.python_problem.empty()) complain(scripts.python_problem);
    screen.flush();
    return status;
}

}  // namespace tw
