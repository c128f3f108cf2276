#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/request.hpp>

// These functions use the disk, so call them on a worker. None runs anything that the recipe names.

namespace tw {

inline constexpr std::string_view recipe_name = "tickwork.toml";

/// The recipe's steps, validated, with full paths and each with a `name` that no other has.
/// Throws `UsageError` for a file that can't be read, and for a mistake: "tickwork.toml:12: what is wrong".
[[nodiscard]] std::vector<BatchRequest> load_recipe(const std::filesystem::path& file, const Registry& tools);

/// The tools that its steps name, and that `tools` lacks or has from scripts. For a recipe that can't be read, none.
[[nodiscard]] std::vector<std::string> script_tools_in(const std::filesystem::path& file, const Registry& tools);

/// Adds the request as the last step, creating the file if need be. All that the file held stays as it was.
/// `only` and `run` are not saved. Throws `UsageError` if the result would not load, and `FileError`.
void append_step(const std::filesystem::path& file, const BatchRequest& request, const Registry& tools);

}  // namespace tw
