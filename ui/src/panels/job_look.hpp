#pragma once

// How the editor colours a job, the same in every panel.

#include <string>

#include <imgui.h>

#include <tickwork/tool/command_result.hpp>
#include <tickwork/ui/log_book.hpp>

#include "model/job_text.hpp"

namespace tw::ui {

/// A state is always a word as well as a colour.
struct StateLook {
    std::string word;
    ImU32 colour = 0;
};

/// A job that ran to its end with failed items shows as failed.
[[nodiscard]] StateLook look_of(const JobView& job, Batches batches);
[[nodiscard]] StateLook look_of(ItemStatus status);
[[nodiscard]] StateLook look_of(FileChange::Kind kind);
[[nodiscard]] ImU32 colour_of(LogLevel level);

}  // namespace tw::ui
