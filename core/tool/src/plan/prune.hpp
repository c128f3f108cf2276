#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace tw {

struct StaleOutput {
    Name folder;  ///< Its output folder.
    Name name;
    std::string tool;
    bool is_edited = false;  ///< So it was kept.
};

enum class PruneScope {
    in_the_way,  ///< Before the steps run: only files that hold the name of a new output, or of its folder.
    all,         ///< Once they have ended.
};

/// Removes the build's unedited stale outputs, or in a dry run doesn't, and adds each to `found` as it goes.
/// No step may be running, and all must be planned. It is for a worker.
void prune(Plan& plan, PruneScope scope, std::vector<StaleOutput>& found, Work& work);

}  // namespace tw
