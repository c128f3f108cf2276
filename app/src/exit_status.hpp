#pragma once

namespace tw {

enum ExitStatus : int { exit_ok = 0, exit_failed = 1, exit_wrong_call = 2, exit_cancelled = 130 };

}  // namespace tw
