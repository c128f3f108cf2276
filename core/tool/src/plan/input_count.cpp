#include <tickwork/tool/input_count.hpp>

#include "plan/plan.hpp"

namespace tw {

InputCount count_inputs(const BatchRequest& request, Work& work) {
    InputCount count;
    // The batch's own plan finds the files, for a stand-in that takes the same ones and makes no items of them.
    const auto counter = std::make_shared<Tool>();
    counter->info = {.name = request.tool->info.name, .extensions = request.tool->info.extensions, .libraries = "none"};
    counter->writes = request.tool->writes && !request.output.empty();
    counter->make_options = [](const Values&) { return std::any(); };
    counter->plan = [&](const std::any&, std::span<const std::string> inputs) {
        count.files = inputs.size();
        return std::vector<PlannedItem>();
    };
    const BatchRequest stand_in{.tool = counter.get(),
                                .input = request.input,
                                .output = request.output,
                                .include = request.include,
                                .exclude = request.exclude,
                                .only = request.only,
                                .working_folder = request.working_folder};
    Plan plan({.enabled = {stand_in}}, {.run = {.dry_run = true}, .may_run = {false}});
    plan.make(work);
    PlanStep& step = plan.steps().front();
    if (step.error) std::rethrow_exception(step.error);
    count.notes = std::move(step.notes);
    return count;
}

}  // namespace tw
