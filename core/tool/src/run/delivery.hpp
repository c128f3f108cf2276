#pragma once

#include <optional>
#include <string>

#include "plan/plan.hpp"
#include "run/item_context.hpp"

// Both functions block, and workers may call them side by side.

namespace tw {

/// Records the item and moves its outputs into place. If one would replace a file that isn't its own to replace, it
/// changes nothing and says why, unless `overwrite` is set. Throws if the item can't have one of its outputs at all.
[[nodiscard]] std::optional<std::string> deliver(Plan& plan, ItemId id, Delivery& delivery, bool overwrite, Work& work);

/// Records that the item's tool skipped it, which makes its earlier outputs stale.
void record_skip(Plan& plan, ItemId id);

}  // namespace tw
