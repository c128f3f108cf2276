#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/script/scripts.hpp>

#include "call.hpp"

namespace tw::script {

/// A tool, a command or a panel, as its decorator has it.
struct Declared {
    ScriptEntry entry;
    std::string help;
    std::vector<std::string> facts;  ///< As python/tickwork/_declare.py orders them for its kind.
    std::vector<Parameter> parameters;
};

/// A script, and all that its listing depends on besides files.
struct ScriptPlace {
    std::filesystem::path file;
    std::filesystem::path root;     ///< The folder of scripts that it is in.
    std::filesystem::path project;  ///< Empty for a standard script, whose listing serves every project.
    std::string surroundings;       ///< Changes with the interpreter, and with the names of the modules beside it.

    [[nodiscard]] bool operator==(const ScriptPlace&) const = default;
};

/// What running a script's top level has shown.
struct Listing {
    ScriptPlace place;
    std::shared_ptr<const Code> code;  ///< Null if it failed.
    std::vector<Declared> declared;
    std::vector<ScriptMistake> mistakes;
    std::map<Name, Digest> files;  ///< The script, its modules, and what its top level read.
    std::vector<Name> package_folders;
    std::string packages;  ///< The name and version of each that is installed.
    std::string version;   ///< For `ToolInfo::libraries`.

    /// Whether running it again would show the same. It blocks.
    [[nodiscard]] bool is_current(Work& work) const;
};

/// Runs the script's top level in a process, and keeps what that shows in `cache`, a folder.
/// A failure of the script's becomes a mistake. Throws `NoPython`.
Task<std::shared_ptr<const Listing>> list_script(std::shared_ptr<Pool> pool, ScriptPlace place,
                                                 std::filesystem::path cache);

/// Null unless the cache has a listing that is current. It blocks.
[[nodiscard]] std::shared_ptr<const Listing> cached_listing(const ScriptPlace& place,
                                                            const std::filesystem::path& cache, Work& work);

/// As in a listing. It blocks.
[[nodiscard]] std::string installed_packages(const std::vector<Name>& folders);

}  // namespace tw::script
