#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <tickwork/tool/batch.hpp>

namespace tw {

/// Writes the JSON report of a run that ended in `state`, whole. It blocks, and throws `FileError`.
void write_report(const std::filesystem::path& file, State state, std::span<const std::shared_ptr<Batch>> batches);

}  // namespace tw
