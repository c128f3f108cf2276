#include <tickwork/tool/input_count.hpp>

#include <algorithm>

#include <tickwork/platform/files.hpp>

#include "plan/plan.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct Inputs {
    InputCount count;
    fs::path first;
};

Inputs find_inputs(const BatchRequest& request, std::vector<Name> only, std::vector<Override> overrides, Work& work) {
    Inputs found;
    // The batch's own plan finds the files, for a stand-in that takes the same ones and makes no items of them.
    const auto counter = std::make_shared<Tool>();
    counter->info = {.name = request.tool->info.name, .extensions = request.tool->info.extensions, .libraries = "none"};
    counter->writes = request.tool->writes && !request.output.empty();
    counter->make_options = [](const Values&) { return std::any(); };
    counter->plan = [&](const std::any&, std::span<const std::string> inputs) {
        // Only the first call has them all.
        if (found.first.empty()) found = {{inputs.size()}, path_of(Name(std::ranges::min(inputs)))};
        return std::vector<PlannedItem>();
    };
    BatchRequest stand_in{.tool = counter.get(),
                          .input = request.input,
                          .output = request.output,
                          .include = request.include,
                          .exclude = request.exclude,
                          .only = std::move(only),
                          .working_folder = request.working_folder,
                          .overrides = std::move(overrides)};
    Plan plan({.enabled = {std::move(stand_in)}}, {.run = {.dry_run = true}, .may_run = {false}});
    plan.make(work);
    PlanStep& step = plan.steps().front();
    if (step.error) std::rethrow_exception(step.error);
    found.count.notes = std::move(step.notes);
    if (!found.first.empty()) found.first = step.paths.is_one_file() ? request.input : request.input / found.first;
    return found;
}

/// The overrides that turn some files on or off, with no other key.
std::vector<Override> switches_of(const BatchRequest& request) {
    std::vector<Override> switches;
    for (const Override& each : request.overrides) {
        const auto enabled = each.keys.find("enabled");
        if (enabled != each.keys.end() && !each.files.empty())
            switches.push_back({.files = each.files, .keys = {*enabled}, .line = each.line});
    }
    return switches;
}

}  // namespace

InputCount count_inputs(const BatchRequest& request, Work& work) {
    return find_inputs(request, request.only, {}, work).count;
}

fs::path choose_input(const BatchRequest& request, const fs::path& preferred, Work& work) {
    const std::vector<Override> switches = switches_of(request);
    const std::optional<Name> name = name_of(preferred).relative_to(name_of(tidy(request.input)));
    const auto holds_it = [&](const Name& selected) { return name->is_within(selected); };
    if (name && !name->empty() && (request.only.empty() || std::ranges::any_of(request.only, holds_it))) {
        // As a selection of one, it needs no scan of the other folders.
        if (!find_inputs(request, {*name}, switches, work).first.empty()) return preferred;
    }
    return find_inputs(request, request.only, switches, work).first;
}

}  // namespace tw
