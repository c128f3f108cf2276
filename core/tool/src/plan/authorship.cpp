#include "plan/authorship.hpp"

#include <algorithm>

namespace tw {
namespace {

bool has_lost_its_inputs(const PlanStep& step, const Record& record) {
    const auto has_gone = [&](const InputRecord& input) {
        const auto hides_it = [&](const Gap& gap) { return input.name.is_within(gap.name); };
        return step.selection->takes(input.name) && std::ranges::none_of(step.scan.gaps, hides_it) &&
               status_of(step.paths.input_folder / input.name).kind == FileKind::absent;
    };
    return !step.paths.is_one_file() && std::ranges::all_of(record.inputs, has_gone);
}

}  // namespace

Authorship::Authorship(const std::filesystem::path& recipe, std::span<const PlanStep> steps)
    : recipe_(recipe.empty() ? recipe : real_path(recipe)), steps_(steps) {}

const std::string& Authorship::name_in(const OutputFolder& folder) const {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = names_.try_emplace(&folder);
    if (is_new && !recipe_.empty()) entry->second = name_of(recipe_.lexically_relative(folder.files().path())).text();
    return entry->second;
}

bool Authorship::sign(const OutputFolder& folder, Record& record) const {
    if (recipe_.empty()) return false;
    if (!record.recipes) record.recipes.emplace();
    if (std::ranges::count(*record.recipes, name_in(folder)) > 0) return false;
    record.recipes->push_back(name_in(folder));
    return true;
}

bool Authorship::leave_to_others(const OutputFolder& folder, Record& record) const {
    return has_other_recipe(folder, record) && std::erase(*record.recipes, name_in(folder)) > 0;
}

bool Authorship::has_other_recipe(const OutputFolder& folder, const Record& record) const {
    return record.recipes && std::ranges::any_of(*record.recipes, [&](const std::string& name) {
               return name != name_in(folder) && folder.files().status(name).kind != FileKind::absent;
           });
}

bool Authorship::is_the_recipes(OutputFolder& folder, const Record& record) const {
    const Setup* setup = folder.records().setup(record.setup);
    if (recipe_.empty() || setup == nullptr || has_other_recipe(folder, record)) return false;
    if (record.recipes && std::ranges::count(*record.recipes, name_in(folder)) > 0) return true;
    return std::ranges::any_of(steps_, [&](const PlanStep& step) {
        if (step.output.get() != &folder) return false;
        // Format 1 doesn't say who ran the tool, so a step stands for every earlier run of its tool on its folders.
        if (!record.recipes) return step.origin().has_origin_of(*setup);
        // Its recipe has another name now, or this folder has moved. Outside the project, it may be another project's.
        return !record.recipes->empty() && step.origin().tool == setup->tool &&
               is_within(folder.files().path(), recipe_.parent_path());
    });
}

bool Authorship::is_the_builds(OutputFolder& folder, const Record& record) const {
    const Setup* setup = folder.records().setup(record.setup);
    if (setup == nullptr) return false;
    return is_the_recipes(folder, record) || std::ranges::any_of(steps_, [&](const PlanStep& step) {
               return step.output.get() == &folder && step.origin().has_origin_of(*setup) &&
                      (record.is_left_behind() ? !has_other_recipe(folder, record) : has_lost_its_inputs(step, record));
           });
}

}  // namespace tw
