#pragma once

// Finds the script files. Every function blocks.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <tickwork/script/scripts.hpp>

namespace tw::script {

/// The copy of our package that `add_completion` makes.
inline constexpr std::string_view package_name = "tickwork";

struct FoundScript {
    std::filesystem::path file;
    std::string text;  ///< Empty if it can't be read.
};

/// All in one folder of scripts.
struct ScriptFolder {
    std::vector<FoundScript> scripts;  ///< By name.
    std::vector<Name> folders;         ///< It, even if it is missing, and those in it.
    std::string module_names;          ///< A digest of the names of all its Python files.
    std::string module_stamps;         ///< Changes when any of them is saved.
};

/// A script is a Python file whose name starts with no underscore and, in a subfolder, that mentions our package.
[[nodiscard]] ScriptFolder find_scripts(const std::filesystem::path& folder, Work& work);

/// Whether the text may declare a function by one of these names.
[[nodiscard]] bool mentions(std::string_view text, std::span<const std::string> names);

}  // namespace tw::script
