#pragma once

// A recipe as its file has it. docs/recipes.md has the format. Nothing here runs anything that a recipe names.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/request.hpp>

namespace tw {

inline constexpr std::string_view recipe_name = "tickwork.toml";
/// In a recipe's paths and texts, this stands for the profile's name.
inline constexpr std::string_view profile_mark = "{profile}";

struct RecipeStep {
    ToolRef tool;
    std::string title;  ///< No other step has it.
    Values keys;        ///< All but `tool` and `override`, as they are written.
    std::vector<Override> overrides;
    std::uint32_t line = 0;

    [[nodiscard]] bool operator==(const RecipeStep&) const = default;
};

struct Recipe {
    std::filesystem::path file;
    std::vector<std::string> profiles;  ///< The first is the default.
    std::vector<RecipeStep> steps;

    [[nodiscard]] bool operator==(const Recipe&) const = default;
    /// The file's folder, in full.
    [[nodiscard]] std::filesystem::path folder() const;
    /// The profile that a name stands for, where an empty name is the default. Throws `UsageError`.
    [[nodiscard]] std::string profile_named(std::string_view name) const;
    /// A step as that profile builds it, with full paths. Throws `UsageError`.
    [[nodiscard]] BatchRequest request_for(const RecipeStep& step, std::string_view profile = {}) const;
    /// The same for every step, the disabled ones too.
    [[nodiscard]] std::vector<BatchRequest> requests(std::string_view profile = {}) const;
};

[[nodiscard]] bool is_for(const Override& given, std::string_view profile);
/// The keys with the profile's name in place of each mark. An empty name leaves them as they are.
[[nodiscard]] Values with_profile(Values keys, std::string_view profile);

/// Reads the text of that file, and validates it in every profile.
/// Throws `UsageError` for a mistake: "tickwork.toml:12: what is wrong".
[[nodiscard]] Recipe parse_recipe(std::string_view text, const std::filesystem::path& file, const Registry& tools);

// These three use the disk, so call them on a worker.

/// As `parse_recipe`. It also throws `UsageError` for a file that can't be read.
[[nodiscard]] Recipe load_recipe(const std::filesystem::path& file, const Registry& tools);

/// The tools that its steps name, and that `tools` lacks or has from scripts. For a recipe that can't be read, none.
[[nodiscard]] std::vector<std::string> script_tools_in(const std::filesystem::path& file, const Registry& tools);

/// The tool's options for one of a request's files, given in full, with its overrides applied and each path in full.
/// Throws `UsageError`.
[[nodiscard]] Values values_for(const BatchRequest& request, const std::filesystem::path& file);

/// A glob that matches this file or folder of a step's input, and no other of that name further down.
[[nodiscard]] std::string glob_for(const Name& name);

}  // namespace tw
