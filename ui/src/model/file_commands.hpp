#pragma once

// The commands behind Rename and Delete in the Assets pane. Each works on its request's selection, as one edit, and
// takes side files along. Its `info.help` is that edit's title.

#include <span>
#include <string>
#include <string_view>

#include <tickwork/tool/command.hpp>

namespace tw::ui {

/// Why a file or a folder should not be given this name, or empty if it may.
[[nodiscard]] std::string_view problem_with_name(std::string_view name);

[[nodiscard]] CommandRef rename_command(const Name& file, std::string new_name);
[[nodiscard]] CommandRef delete_command(std::span<const Name> files);

}  // namespace tw::ui
