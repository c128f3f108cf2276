#pragma once

// How the editor words a job, the same in every panel.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <tickwork/tool/batch.hpp>
#include <tickwork/tool/command.hpp>

namespace tw::ui {

using Batches = std::span<const std::shared_ptr<Batch>>;

/// Why a finished job that didn't fail may still not have done what was meant, or else empty.
[[nodiscard]] std::string warning_of(Batches batches);
/// The batch's title and a colon, to put before what is said of it, unless the job has that name too.
[[nodiscard]] std::string step_prefix(const JobView& job, const Batch& batch);
/// One line on how far it is, or on how it ended: "212 of 480 files, 2 failed".
[[nodiscard]] std::string summary_of(const JobView& job, Batches batches);
/// "30 s left" while that is known, and how long it took once it has finished.
[[nodiscard]] std::string time_of(const JobView& job);
/// From 0 to 1, or negative if it is unknown.
[[nodiscard]] double fraction_of(const JobView& job);

/// A failed job's name and message, with a script's traceback or else the await stack.
[[nodiscard]] std::string failure_text(const JobView& job);
/// For a menu: its title, with an ellipsis if a form comes first.
[[nodiscard]] std::string label_of(const Command& command);

[[nodiscard]] std::string time_text(Duration duration);
[[nodiscard]] std::string capitalised(std::string_view words);

}  // namespace tw::ui
