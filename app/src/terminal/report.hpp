#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <tickwork/tool/batch.hpp>
#include <tickwork/tool/command_result.hpp>

namespace tw {

/// Writes the JSON report of a run that ended in `state`, whole. It blocks, and throws `FileError`.
/// `pruned` has the files that were removed from folders which no step writes to any more. `command` may be null.
void write_report(const std::filesystem::path& file, State state, std::string_view profile,
                  std::span<const std::shared_ptr<Batch>> batches, const std::vector<std::string>& pruned,
                  const CommandResult* command);

/// Throws `UsageError` unless a report or a trace may take the place of whatever has this name. Without `overwrite`
/// that is only an earlier one, or an empty file. The recipe and the inputs never give way. It blocks.
void check_report_file(const std::filesystem::path& file, std::span<const BatchRequest> steps,
                       const std::filesystem::path& recipe, bool overwrite);

}  // namespace tw
