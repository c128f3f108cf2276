#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/edit_history.hpp>

namespace tw {

/// The command behind Edit > Undo and `tickwork undo`. Without a `yes` in its request, it asks first.
/// If `expected` is given, it fails rather than take back any other edit.
[[nodiscard]] CommandRef undo_command(std::optional<PastEdit> expected = std::nullopt);

/// Settles any edit that was cut off in a project that is, or holds, one of these paths, so that no work starts on
/// half of it. Gives what to tell the user. It blocks.
[[nodiscard]] std::vector<std::string> settle_edits_around(const std::vector<std::filesystem::path>& paths, Work& work);

}  // namespace tw
