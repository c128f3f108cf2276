#pragma once

#include <vector>

#include "plan/steps.hpp"

namespace tw {

struct StepItems {
    std::vector<PlanItem> items;
    std::vector<Name> kept_outputs;
    std::vector<Name> unknown_outputs;
};

/// Makes a step's items from its sorted inputs, with a failing one for each part of IN that can't be read.
/// It adds to the step's notes.
[[nodiscard]] StepItems make_items(PlanStep& step, std::vector<Name> names, Work& work);

/// Whether a scan would take a file of this name, were it there.
[[nodiscard]] bool is_taken(const Selection& selection, const Name& file, Selection::Tally& tally);

}  // namespace tw
