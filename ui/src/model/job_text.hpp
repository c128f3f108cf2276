#pragma once

// How the editor words and colours a job, the same in every panel.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <imgui.h>

#include <tickwork/tool/batch.hpp>
#include <tickwork/ui/log_book.hpp>

namespace tw::ui {

using Batches = std::span<const std::shared_ptr<Batch>>;

/// A state is always a word as well as a colour.
struct StateLook {
    std::string word;
    ImU32 colour = 0;
};

/// A job that ran to its end with failed items shows as failed.
[[nodiscard]] StateLook look_of(const JobView& job, Batches batches);
[[nodiscard]] StateLook look_of(ItemStatus status);
[[nodiscard]] ImU32 colour_of(LogLevel level);

/// One line on how far it is, or on how it ended: "212 of 480 files, 2 failed".
[[nodiscard]] std::string summary_of(const JobView& job, Batches batches);
/// "30 s left" while that is known, and how long it took once it has finished.
[[nodiscard]] std::string time_of(const JobView& job);
/// From 0 to 1, or negative if it is unknown.
[[nodiscard]] double fraction_of(const JobView& job);

[[nodiscard]] std::string time_text(Duration duration);
[[nodiscard]] std::string capitalised(std::string_view words);

}  // namespace tw::ui
