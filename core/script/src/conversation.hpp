#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "call.hpp"

namespace tw::script {

/// A call may print this much. Beyond it, it fails as a flood.
inline constexpr std::size_t most_printed_lines = 500'000;
inline constexpr std::size_t most_printed_bytes = 32'000'000;

using Log = std::function<void(JobId root, std::string_view lines)>;

/// Makes the call in the process, and serves it to its end. Gives the fields of its result.
/// Throws `ScriptError`, or `Stopped` for a cancel. If the process is then in no state for another call, it is killed
/// and `process` is null.
[[nodiscard]] Message converse(Call& call, std::unique_ptr<Process>& process, const Doorbell& bell, const Log& log);

/// The answer that makes a script's request raise this.
[[nodiscard]] Message refusal(const std::exception& error);

}  // namespace tw::script
