#include "watch/due_steps.hpp"

#include <algorithm>
#include <ranges>

namespace tw {
namespace {

using Depth = FolderWatch::Depth;

/// Checking more items than this would delay a saved file noticeably, so such a step checks only what was saved.
constexpr std::size_t large_step = 10'000;

Name full_name_of(const std::filesystem::path& path) { return name_of(tidy(std::filesystem::absolute(path))); }

bool overlap(const Name& one, const Name& other) {
    return !one.empty() && !other.empty() && (one.is_within(other) || other.is_within(one));
}

std::unordered_multimap<std::string, Name> inputs_by_leaf(const PlanStep& step) {
    std::unordered_multimap<std::string, Name> inputs(step.items.size());
    for (const PlanItem& item : step.items) {
        for (const Name& input : item.inputs) inputs.emplace(fold_case(input.leaf()), input);
    }
    return inputs;
}

}  // namespace

std::vector<Name> DueSteps::Step::inputs_of(const Change& change) const {
    if (!selection) return {};
    std::vector<Name> names = area.names_of(change.name);
    std::erase_if(names, [&](const Name& name) {
        return !name.empty() && !selection->takes(name) && !(change.is_folder && selection->enters(name));
    });
    return names;
}

SurveyReach DueSteps::Step::reach_in_survey(const Change& change) const {
    const bool is_entry = surveyed.contains(change.name.parent());
    if (change.is_folder && (is_entry || surveyed.contains(change.name))) {
        return area.is_left_out(change.name) ? SurveyReach::none : SurveyReach::all;
    }
    return is_entry ? reach_of(change.name.leaf()) : SurveyReach::none;
}

std::vector<Name> DueSteps::Step::surveyed_inputs_of(const Change& change) const {
    const SurveyReach reach = reach_in_survey(change);
    if (reach == SurveyReach::none) return {};
    const bool is_for_folder = reach == SurveyReach::its_folder;
    if (reach == SurveyReach::all || (is_for_folder && change.name.parent() == input_folder)) return {Name()};
    std::vector<Name> names = is_for_folder ? area.names_of(change.name.parent()) : std::vector<Name>();
    for (auto [entry, end] = by_leaf.equal_range(fold_case(change.name.leaf())); entry != end; ++entry) {
        names.push_back(entry->second);
    }
    return names;
}

bool DueSteps::Known::concerns(const Change& change) const {
    const bool is_module = change.name.extension() == ".py" && definitions.contains(change.name.parent());
    return is_module || definitions.contains(change.name) || std::ranges::any_of(steps, [&](const Step& step) {
               return step.follows(change.name) || !step.inputs_of(change).empty() ||
                      !step.surveyed_inputs_of(change).empty();
           });
}

void DueSteps::set_steps(std::span<const BatchRequest> steps, const Name& recipe, const Work& work) {
    definitions_ = {recipe};
    known_.reset();
    followed_.assign(steps.size(), {});
    read_folders_.assign(steps.size(), {});
    surveyed_.assign(steps.size(), {});
    watch_.set_filter({});
    for (std::size_t index = 0; index < steps.size(); ++index) {
        work.check();
        follow(index, full_name_of(steps[index].input), Depth::tree);
        if (!steps[index].tool->info.script) continue;
        for (const Name& source : steps[index].tool->info.script->sources) {
            if (definitions_.insert(source).second) watch_.follow(path_of(source), Depth::folder, work);
        }
    }
}

void DueSteps::follow(std::size_t step, const Name& name, Depth depth) {
    if (const std::scoped_lock lock(mutex_); !followed_[step].insert(name).second) return;
    watch_.follow(path_of(name), depth, Work());
}

void DueSteps::on_folder(const Name& real) { watch_.add_branch(real); }

void DueSteps::on_link(std::size_t step, const Name& link, bool is_file) {
    if (const std::scoped_lock lock(mutex_);
        is_file && !followed_[step].contains(link) && ++file_links_ > most_file_links)
        return;
    follow(step, link, is_file ? Depth::itself : Depth::tree);
}

void DueSteps::on_dependency(std::size_t step, const Name& file) {
    follow(step, file, Depth::itself);
    if (status_of(file).kind != FileKind::folder) return;
    if (const std::scoped_lock lock(mutex_); !read_folders_[step].insert(file).second) return;
    watch_.follow(path_of(file), Depth::folder, Work());
}

void DueSteps::on_surveyed(std::size_t step, const Name& folder) {
    if (const std::scoped_lock lock(mutex_); !surveyed_[step].insert(folder).second) return;
    watch_.follow(path_of(folder), Depth::folder, Work());
}

void DueSteps::learn(Plan& plan) {
    list_own_changes(plan);
    auto known = std::make_shared<Known>(definitions_);
    for (PlanStep& step : plan.steps()) {
        const Tool& tool = *step.request.tool;
        known->steps.push_back(
            {.title = step.request.title(),
             .input_folder = step.paths.input_folder,
             .output = step.paths.output,
             .area = std::move(step.scan.area),
             .selection = std::move(step.selection),
             .followed = followed_[known->steps.size()],
             .read_folders = read_folders_[known->steps.size()],
             .surveyed = surveyed_[known->steps.size()],
             .reach_of = tool.survey.reach_of,
             .is_large = step.items.size() > large_step && !tool.plan && !step.has_planned_items && !tool.conclude});
        if (!known->steps.back().surveyed.empty()) known->steps.back().by_leaf = inputs_by_leaf(step);
    }
    known_ = known;
    // A round may come to new folders, through a link. What lies outside every known one is judged after that round.
    watch_.set_filter([known = known_](const Change& change) {
        const auto holds_it = [&](const Step& step) {
            return step.area.is_left_out(change.name) || !step.area.names_of(change.name).empty() ||
                   step.surveyed.contains(change.name.parent());
        };
        return known->concerns(change) || std::ranges::none_of(known->steps, holds_it);
    });
}

/// Only those are kept that a step could hear of.
void DueSteps::list_own_changes(Plan& plan) {
    const auto note = [&](Name name) {
        while (name.has_parent() && unstamped_.insert(name).second) name = name.parent();
    };
    const auto is_heard = [&](const Name& folder) {
        const auto is_inside = [&](const Name& name) { return name.is_within(folder); };
        return std::ranges::any_of(plan.steps(), [&](const PlanStep& step) {
            const std::size_t index = &step - plan.steps().data();
            return !step.scan.area.parts_of(folder).empty() || std::ranges::any_of(followed_[index], is_inside) ||
                   surveyed_[index].contains(folder) || surveyed_[index].contains(folder.parent());
        });
    };
    for (const auto& folder : plan.folders().all()) {
        note(folder->name());
        if (is_heard(folder->name())) {
            for (const Name& name : folder->removed()) note(folder->name() / name);
        }
    }
    for (const PlanStep& step : plan.steps()) {
        if (!step.output || !is_heard(step.paths.output)) continue;
        for (const Outcome& outcome : step.outcomes) {
            for (const Name& output : outcome.outputs) note(step.paths.output / output);
        }
    }
}

void DueSteps::stamp_own_changes() {
    for (const Name& name : std::exchange(unstamped_, {})) own_changes_[name] = status_of(name);
    // What is followed through a link is heard of under that name.
    for (const Name& name : followed_ | std::views::join) {
        const FileStatus status = status_of(name);
        if (status.kind != FileKind::folder && status.kind != FileKind::absent) continue;
        if (own_changes_.contains(name_of(real_path(path_of(name))))) own_changes_[name] = status;
    }
}

void DueSteps::keep_relevant(std::vector<Change>& changes) const {
    std::erase_if(changes, [&](const Change& change) {
        if (known_ && !known_->concerns(change)) return true;
        if (standard_stream_at(path_of(change.name))) return true;
        const FileStatus status = status_of(change.name);
        const auto follows_it = [&](const std::set<Name>& names) { return names.contains(change.name); };
        // An item may depend on another step's output without reading that step's folder.
        if (status.kind == FileKind::file && std::ranges::any_of(followed_, follows_it)) return false;
        const auto own = own_changes_.find(change.name);
        return own != own_changes_.end() && own->second == status;
    });
}

std::vector<StepChoice> DueSteps::choose(std::span<const Change> changes) const {
    if (!known_) return {};
    struct Due {
        bool is_whole = false;
        std::vector<Name> saved;
    };
    const std::vector<Step>& steps = known_->steps;
    std::vector<Due> due(steps.size());
    for (const Change& change : changes) {
        for (std::size_t index = 0; index < steps.size(); ++index) {
            const Step& step = steps[index];
            const bool is_followed = step.follows(change.name);
            std::vector<Name> inputs = step.inputs_of(change);
            for (Name& folder : step.surveyed_inputs_of(change)) {
                due[index].is_whole |= folder.empty() || !step.is_large;
                due[index].saved.push_back(std::move(folder));
            }
            if (!is_followed && inputs.empty()) continue;
            const bool is_save = !is_followed && status_of(change.name).kind == FileKind::file;
            due[index].is_whole |= !is_save || !step.is_large;
            std::ranges::move(inputs, std::back_inserter(due[index].saved));
            // A file that comes or goes may change who owns an output, and an output that was changed is built again.
            for (std::size_t other = 0; other < steps.size(); ++other) {
                const bool is_rival = overlap(steps[other].output, step.output) && (!is_save || !steps[other].is_large);
                due[other].is_whole |= other != index && (is_rival || overlap(steps[other].output, change.name));
            }
        }
    }
    std::vector<StepChoice> chosen;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (due[index].is_whole) due[index].saved.clear();
        if (due[index].is_whole || !due[index].saved.empty())
            chosen.push_back({steps[index].title, std::move(due[index].saved)});
    }
    return chosen;
}

}  // namespace tw
